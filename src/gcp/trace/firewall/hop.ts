import type { View } from '../../../inventory/view.js';
import { type Addresses, addresses, PRIVATE, showAddresses, toCidrs } from '../../../net/addresses.js';
import type { Packets } from '../../../net/packets.js';
import { type Protocol, portRange } from '../../../net/ports.js';
import { capitalise } from '../../../text/words.js';
import { hopOf, judge } from '../../../trace/filter.js';
import type { Finding } from '../../../trace/finding.js';
import type { Hop } from '../../../trace/path.js';
import { onNetwork } from '../../kinds/define.js';
import { subnetworks } from '../../kinds/network.js';
import { nameOf } from '../../links.js';
import { visibleSubnets } from '../../ranges.js';
import type { Machine } from '../machine.js';
import { describe, type Party } from '../party.js';
import { proposeRule } from './fix.js';
import { forSender, guardOf } from './layers.js';
import { missesOf } from './misses.js';
import { policyName } from './policy-rules.js';
import type { Direction, FirewallRule, Sender } from './rule.js';

/** A flow between two parties, with the addresses that it has on the wire. */
export interface Leg {
  from: Party;
  to: Party;
  protocol: Protocol;
  port: number;
}

/** What one rule drops of a leg, at one of its ends. */
export interface Block extends Leg {
  machine: Machine;
  direction: Direction;
  rule: FirewallRule;
  blocked: Packets;
}

/** The verdict of the firewall of the machine at one end. Replies are tracked, so they need none. */
export function firewallHop(view: View, leg: Leg, machine: Machine, direction: Direction): Hop {
  const { from, to, protocol, port } = leg;
  const guard = guardOf(view, machine, direction, protocol);
  const sender: Sender = { ...from, mayBeVm: () => mayBeVm(view, from, machine) };
  const layers = guard.layers.map((layer) => forSender(layer, sender, machine));
  const packets = { sources: from.addresses, destinations: to.addresses, ports: portRange(port) };
  const name = direction === 'INGRESS' ? 'firewall' : 'egress firewall';
  const hop = hopOf(name, judge(packets, ...layers), (rule, blocked) => {
    const block = { ...leg, machine, direction, rule, blocked };
    const isImplied = !rule.firewall && !rule.policy;
    return {
      detail: `${isImplied ? 'no rule admits' : `${rule.name} denies`} ${protocol}/${port}${shareOf(block)}`,
      finding: {
        ...blame(block),
        evidence: missesOf(view, block, guard, layers.flat()),
        propose: () => proposeRule(view, block),
      },
    };
  });
  if (!guard.gap) return { ...hop, notCovered: guard.notCovered };
  return { ...hop, status: hop.status === 'allowed' ? 'unknown' : hop.status, gaps: [...(hop.gaps ?? []), guard.gap] };
}

function blame(block: Block): Pick<Finding, 'code' | 'resource' | 'summary'> {
  const { from, to, protocol, port, rule, direction, machine } = block;
  const share = shareOf(block);
  const flow = `${protocol}/${port} from ${describe(from)} to ${direction === 'EGRESS' ? describe(to) : to.label}`;
  const rest = share && ` It is dropped${share}.`;
  if (rule.policy) {
    const summary = `${capitalise(`firewall ${rule.name}`)} denies ${direction.toLowerCase()} on ${flow}.${rest}`;
    return { code: 'firewall-policy', resource: `${policyName(rule.policy)}/${rule.priority}`, summary };
  }
  const code = direction === 'INGRESS' ? 'firewall-ingress' : 'firewall-egress';
  const network = nameOf(machine.network);
  return rule.firewall
    ? {
        code,
        resource: rule.name,
        summary: `Firewall rule ${rule.name} (priority ${rule.priority}) denies ${flow}.${rest}`,
      }
    : {
        code,
        resource: `${network}/implied-deny`,
        summary: `No firewall rule in network ${network} admits ${flow}.${rest}`,
      };
}

// Empty when the rule drops all of the flow.
function shareOf({ from, to, blocked }: Block): string {
  const share = (word: string, all: Addresses, dropped: Addresses): string => {
    const spared = all.subtract(dropped);
    if (spared.isEmpty) return '';
    const isShorter = toCidrs(spared).length < toCidrs(dropped).length;
    return isShorter ? ` except ${word} ${showAddresses(spared)}` : ` ${word} ${showAddresses(dropped)}`;
  };
  return share('from', from.addresses, blocked.sources) + share('to', to.addresses, blocked.destinations);
}

// A VM of another project on a Shared VPC is in no listing, so any address of a subnet may be one.
function mayBeVm(view: View, sender: Party, { network, region }: Machine): boolean {
  if (sender.role !== 'unplaced' || !PRIVATE.overlaps(sender.addresses)) return false;
  const ranges = visibleSubnets(view, network).map((subnet) => subnet.ipCidrRange);
  return (
    addresses(ranges).overlaps(sender.addresses) ||
    Boolean(view.inventory.listing(subnetworks, onNetwork(network, region)).gap)
  );
}
