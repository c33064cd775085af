import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { messageOf } from '../text/usage-error.js';

/** What real traffic met. */
export interface ProbeResult {
  outcome: 'passed' | 'no-address' | 'no-route' | 'timeout' | 'refused' | 'tls-failure' | 'unavailable' | 'not-run';
  detail: string;
}

export interface Dial {
  host: string;
  port: number;
  /** Set to shake hands too. Without `ca`, the system's authorities are trusted. */
  tls?: { ca?: string /** The name on the certificate, if it is not the host. */; name?: string };
}

const MOST_ADDRESSES = 6;
const DIAL_TIMEOUT = 5000;

/** DNS, then TCP and TLS to each address, from this machine. It sends no request and no credentials. */
export async function dial(target: Dial, timeout = DIAL_TIMEOUT): Promise<ProbeResult> {
  let found: string[];
  try {
    const expiry = once(AbortSignal.timeout(timeout), 'abort').then(() => Promise.reject(new Error('no answer')));
    found = (await Promise.race([lookup(target.host, { all: true }), expiry])).map(({ address }) => address);
  } catch (error) {
    return { outcome: 'no-address', detail: `The name does not resolve on this machine (${messageOf(error)}).` };
  }
  // The trace is of IPv4, and many machines have no route for the rest.
  const ipv4 = found.filter((address) => isIP(address) === 4);
  const addresses = (ipv4.length > 0 ? ipv4 : found).slice(0, MOST_ADDRESSES);
  const results = await Promise.all(addresses.map((address) => dialAddress(address, target, timeout)));
  const worst = results.find(({ outcome }) => outcome !== 'passed') ?? results[0];
  return { outcome: worst?.outcome ?? 'no-address', detail: results.map(({ detail }) => detail).join(' ') };
}

async function dialAddress(address: string, { host, port, tls }: Dial, timeout: number): Promise<ProbeResult> {
  const signal = AbortSignal.timeout(timeout);
  const at = `${address}:${port}`;
  const socket = connect({ host: address, port });
  let secured: Socket | undefined;
  try {
    await once(socket, 'connect', { signal });
    if (!tls) return { outcome: 'passed', detail: `${at} accepted the connection.` };
    const name = tls.name ?? host;
    secured = connectTls({ socket, host: name, ca: tls.ca, servername: isIP(name) ? undefined : name });
    await once(secured, 'secureConnect', { signal });
    return { outcome: 'passed', detail: `${at} accepted the connection, and its certificate is valid.` };
  } catch (error) {
    return failure(error as NodeJS.ErrnoException, at, { timedOut: signal.aborted, connected: secured !== undefined });
  } finally {
    for (const open of [secured, socket]) open?.on('error', () => {}).destroy();
  }
}

function failure(
  { code, message }: NodeJS.ErrnoException,
  at: string,
  { timedOut, connected }: Record<string, boolean>,
): ProbeResult {
  if (timedOut || code === 'ETIMEDOUT') {
    return {
      outcome: 'timeout',
      detail: connected
        ? `${at} accepted the connection, but the TLS handshake timed out.`
        : `${at} timed out: packets are dropped on the way.`,
    };
  }
  if (connected) return { outcome: 'tls-failure', detail: `${at} was reached, but TLS failed: ${message.trim()}.` };
  if (code === 'ECONNREFUSED')
    return { outcome: 'refused', detail: `${at} refused the connection: it was reached, and nothing listens there.` };
  return { outcome: 'no-route', detail: `This machine has no way to ${at} (${code}).` };
}
