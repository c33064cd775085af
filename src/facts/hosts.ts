import { type Addresses, familyOf, PUBLIC, showAddresses } from '../net/addresses.js';
import type { Protocol } from '../net/ports.js';
import type { Finding } from '../trace/finding.js';
import { type Hop, type Target, unknown } from '../trace/path.js';
import { directTarget, type World } from './world.js';

/** A server by its name. netdoctor looks no name up, since the client's resolver may answer otherwise. */
export interface Host {
  name: string;
  protocol: Protocol;
  port: number;
}

const PRIVATE_NAME = /^[^.]+$|\.(internal|local|svc|corp|lan|intranet|private)$|\.(rds|cache)\.amazonaws\.com$/;
const BY_ADDRESS = /^(security-group|network-acl|firewall|network-policy)/;

/**
 * A host on the internet whose address is not known. `standIn` takes the way that any public address would. A filter
 * that drops it is to blame only if it drops every public address.
 */
export function internetTarget(world: World, { name, protocol, port }: Host, standIn: Addresses): Target {
  const at = (addresses: Addresses): Target => directTarget(world, { label: name, addresses }, protocol, port);
  const shown = showAddresses(standIn);
  return {
    ...at(standIn),
    reach: (from) =>
      at(standIn)
        .reach(from)
        .map((path) => {
          const isFilter = ({ findings }: Hop): boolean => findings?.some(({ code }) => BY_ADDRESS.test(code)) === true;
          const everywhere = path.hops.some(isFilter)
            ? at(PUBLIC)
                .reach(from)
                .flatMap(({ hops }) => hops)
            : [];
          // A namesake that lets everything through is another filter on the way, such as the NAT gateway's ACL.
          const isTotal = (hop: Hop): boolean =>
            everywhere.every((other) => other.name !== hop.name || ['denied', 'allowed'].includes(other.status));
          const hops = path.hops.map((hop) =>
            !isFilter(hop) || isTotal(hop) ? renamed(hop, shown, name) : dependsOnAddress(hop, name, port),
          );
          return { ...path, hops };
        }),
  };
}

/** The same for a name that may just as well be private, so that an open way to the internet proves nothing. */
export function strangeTarget(world: World, host: Host, standIn: Addresses): Target {
  const target = internetTarget(world, host, standIn);
  const doubt = unknown('name', {
    what: `${host.name} is taken to be on the internet, since netdoctor does not know its address.`,
    settle: `Look it up from the client with \`getent hosts ${host.name}\`, and give: --set destination=ADDRESS:${host.port}`,
  });
  const isPrivate = !mayBePublic(host.name);
  return {
    ...target,
    reach: (from) =>
      isPrivate
        ? [
            {
              from: from.label,
              to: host.name,
              protocol: host.protocol,
              port: host.port,
              hops: [{ ...doubt, detail: 'not looked up' }],
            },
          ]
        : target.reach(from).map((path) => ({ ...path, hops: [doubt, ...path.hops] })),
  };
}

/** Whether this is a name, and not one that only a private resolver knows. */
export function mayBePublic(name: string): boolean {
  return familyOf(name) === 0 && !PRIVATE_NAME.test(name);
}

function dependsOnAddress({ name: filter }: Hop, host: string, port: number): Hop {
  return unknown(filter, {
    what: `The ${filter} lets only some public addresses through on port ${port}, and those of ${host} are not known.`,
    settle: `Look it up, and run: netdoctor --playbook egress-timeout --set destination=ADDRESS:${port}`,
  });
}

// The stand-in must show in no sentence, and above all in no fix.
function renamed(hop: Hop, standIn: string, name: string): Hop {
  const mend = (text: string): string => text.replaceAll(`${standIn}/32`, name).replaceAll(standIn, name);
  const findings = hop.findings?.map(
    (finding): Finding => ({
      ...finding,
      summary: mend(finding.summary),
      evidence: finding.evidence.map(mend),
      propose() {
        const proposal = finding.propose?.() ?? {};
        if (!JSON.stringify(proposal).includes(standIn)) return proposal;
        return {
          advice: `Let ${name} through ${finding.resource}. For the exact rule, run again with its address as the destination.`,
        };
      },
    }),
  );
  return { ...hop, detail: mend(hop.detail), findings };
}
