import { type Addresses, showAddresses } from '../net/addresses.js';
import { type Packets, touches } from '../net/packets.js';
import { ALL_PORTS, showPorts } from '../net/ports.js';
import type { Rule } from './filter.js';

const MOST = 4;

/** Allowing rules that miss the blocked packets on one side only: what someone probably meant to write. */
export function nearMisses(
  blocked: Packets,
  rules: readonly (Rule & { /** The peers as written, where they are not addresses. */ peers?: string })[],
  peerSide: 'sources' | 'destinations',
): string[] {
  const [verb, peer] = peerSide === 'sources' ? ['admits', 'source'] : ['allows', 'destination'];
  const allowing = rules.filter(({ action, doubt, match }) => action === 'allow' && !doubt && !touches(blocked, match));
  const wrongPort = allowing
    .filter(({ match }) => touches(blocked, { ...match, ports: undefined }))
    .map(({ name, match }) => `${name} ${verb} this ${peer} on ${showPorts(match.ports ?? ALL_PORTS)} only.`);
  const wrongPeer = allowing
    .filter(({ match }) => touches(blocked, { ...match, [peerSide]: undefined }))
    // A rule written for this very port says more than one that opens all of them.
    .toSorted((a, b) => (a.match.ports ?? ALL_PORTS).size - (b.match.ports ?? ALL_PORTS).size)
    .map(
      ({ name, match, peers }) =>
        `${name} ${verb} this port for ${peers ?? showAddresses(match[peerSide] as Addresses)} only.`,
    );
  return [...new Set([...wrongPort.slice(0, MOST), ...wrongPeer.slice(0, MOST)])];
}
