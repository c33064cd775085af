import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, request } from 'node:http';
import { type RequestOptions, request as secureRequest } from 'node:https';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Call {
  /** `ec2:DescribeVpcs` for AWS's query APIs, otherwise the method and the path: `GET /clusters`. */
  name: string;
  method: string;
  /** With its query. */
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
  /** Those of the query and of a form body. */
  parameters: URLSearchParams;
  start: number;
  end?: number;
  /** Of the answer's body. */
  bytes?: number;
}

export interface Answer {
  status?: number;
  headers?: IncomingHttpHeaders;
  /** An object is sent as JSON. */
  body?: string | Buffer | object;
}

/** Decides a call's answer. `forward` passes it on, changed if need be. To throw is to cut the connection. */
export type Handler = (call: Call, forward: (changed?: Partial<Call>) => Promise<Answer>) => Answer | Promise<Answer>;

export type Match = string | RegExp | ((call: Call) => boolean);

export type Proxy = Awaited<ReturnType<typeof startProxy>>;

/** A loopback proxy that records calls to a test server and can interfere with them. `tls` is for an https one. */
export async function startProxy(upstream: string, tls: RequestOptions = {}) {
  const calls: Call[] = [];
  let rules: { match: Match; handler: Handler; times: number }[] = [];
  let last: Handler = (_call, forward) => forward();

  const server = createServer(async (incoming, outgoing) => {
    try {
      const call = await callOf(incoming);
      calls.push(call);
      const matching = rules.filter((rule) => matches(rule.match, call) && rule.times-- > 0);
      const handlers = [...matching.map((rule) => rule.handler), last];
      const from = async (index: number, current: Call): Promise<Answer> =>
        handlers[index]?.(current, (changed) => from(index + 1, { ...current, ...changed })) ??
        send(upstream, current, tls);
      const { status = 200, headers, body = '' } = await from(0, call);
      const json = typeof body === 'object' && !Buffer.isBuffer(body);
      const data = json ? JSON.stringify(body) : body;
      Object.assign(call, { end: performance.now(), bytes: Buffer.byteLength(data) });
      outgoing
        .writeHead(status, { ...(json && { 'content-type': 'application/json' }), ...unframed(headers) })
        .end(data);
    } catch {
      incoming.socket.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    calls,
    /** Handles the calls that match, or the first `times` of them. An earlier handler forwards to a later one. */
    on(match: Match, handler: Handler, times = Number.POSITIVE_INFINITY) {
      rules.push({ match, handler, times });
    },
    /** The handler that every call meets last, and that `reset` keeps. */
    fallback(handler: Handler) {
      last = handler;
    },
    /** Forgets the calls and the handlers. */
    reset() {
      calls.length = 0;
      rules = [];
    },
    async stop() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}

export const delay =
  (milliseconds: number): Handler =>
  (_call, forward) =>
    sleep(milliseconds).then(() => forward());

export const hang: Handler = () => new Promise(() => {});

/** The server never sees the call. */
export const cut: Handler = () => Promise.reject(new Error('cut'));

/** The server carries the call out, and its answer is lost. */
export const cutAfter: Handler = (call, forward) => forward().then(() => cut(call, forward));

export const deny: Handler = (call) =>
  refusal(call, 403, { ec2: 'UnauthorizedOperation', eks: 'AccessDeniedException' }, 'AccessDenied');

export const throttle: Handler = (call) => {
  const status = { ec2: 503, eks: 429, '': 429 }[awsServiceOf(call)] ?? 400;
  return refusal(call, status, { ec2: 'RequestLimitExceeded', eks: 'TooManyRequestsException' }, 'Throttling');
};

export const breakDown: Handler = (call) => refusal(call, 500, { ec2: 'InternalError' }, 'InternalFailure');

/** An error in the form of the API that was called: one of AWS's, or else one that Google's and Kubernetes' clients read. */
export function errorAnswer(call: Call, status: number, code: string, message = code): Answer {
  const service = awsServiceOf(call);
  const error = `<Error><Code>${code}</Code><Message>${message}</Message></Error>`;
  if (service === 'ec2') return { status, body: `<Response><Errors>${error}</Errors></Response>` };
  if (service === 'eks') return { status, headers: { 'x-amzn-errortype': code }, body: { message } };
  if (service) return { status, body: `<ErrorResponse>${error}</ErrorResponse>` };
  return {
    status,
    body: { kind: 'Status', status: 'Failure', code: status, message, error: { code: status, message } },
  };
}

/** The longest chain of calls of which each began after the one before had ended. Delay every call to measure it. */
export function depthOf(calls: Call[]) {
  const depths = new Map<Call, number>();
  for (const call of calls) {
    const earlier = [...depths].filter(([other]) => other.end !== undefined && other.end <= call.start);
    depths.set(call, 1 + Math.max(0, ...earlier.map(([, depth]) => depth)));
  }
  return Math.max(0, ...depths.values());
}

function refusal(call: Call, status: number, codes: Record<string, string>, otherwise: string) {
  return errorAnswer(call, status, codes[awsServiceOf(call)] ?? otherwise);
}

function matches(match: Match, call: Call) {
  if (typeof match === 'function') return match(call);
  return typeof match === 'string' ? match === call.name : match.test(call.name);
}

async function callOf(incoming: IncomingMessage): Promise<Call> {
  const { method = 'GET', url: path = '/', headers } = incoming;
  const start = performance.now();
  const body = String(await buffer(incoming));
  const [pathname, query = ''] = path.split('?');
  const parameters = new URLSearchParams(headers['content-type']?.includes('urlencoded') ? `${query}&${body}` : query);
  const call = { method, path, headers, body, parameters, start };
  const action = parameters.get('Action');
  return { ...call, name: action ? `${awsServiceOf(call)}:${action}` : `${method} ${pathname}` };
}

// From the signature's scope. The two load balancing APIs share one, and differ in version.
function awsServiceOf({ headers, parameters }: Pick<Call, 'headers' | 'parameters'>) {
  const service = /\/(\w+)\/aws4_request/.exec(headers.authorization ?? '')?.[1] ?? '';
  if (service !== 'elasticloadbalancing') return service;
  return parameters.get('Version') === '2012-06-01' ? 'elb' : 'elbv2';
}

async function send(upstream: string, { method, path, headers, body }: Call, tls: RequestOptions): Promise<Answer> {
  const { host: _host, 'accept-encoding': _encoding, ...rest } = unframed(headers);
  const outgoing = (upstream.startsWith('https:') ? secureRequest : request)(upstream, {
    ...tls,
    method,
    path,
    headers: rest,
  });
  const [response] = (await once(outgoing.end(body), 'response')) as [IncomingMessage];
  return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
}

// A handler may change a body, so its length is worked out afresh.
function unframed(headers: IncomingHttpHeaders = {}) {
  const { 'content-length': _length, 'transfer-encoding': _chunked, connection: _connection, ...rest } = headers;
  return rest;
}
