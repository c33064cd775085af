import { uniq } from 'es-toolkit';
import type { View } from '../../../inventory/view.js';
import { ANYWHERE, PRIVATE, showAddresses } from '../../../net/addresses.js';
import { touches } from '../../../net/packets.js';
import { listOf } from '../../../text/words.js';
import { nearMisses } from '../../../trace/near-miss.js';
import type { Block } from './hop.js';
import { type Guard, guardOf } from './layers.js';
import type { FirewallRule } from './rule.js';

const MOST = 3;
const PEER_SIDE = { INGRESS: 'sources', EGRESS: 'destinations' } as const;

/** The allowing rules that someone may think let the flow through, each with why it does not. */
export function missesOf(view: View, block: Block, guard: Guard, inForce: FirewallRule[]): string[] {
  const { blocked, direction, from, rule: decider } = block;
  const wouldAllow = (rules: FirewallRule[]): FirewallRule[] =>
    rules.filter((rule) => rule.action === 'allow' && !rule.doubt && touches(blocked, rule.match));
  const outranked = wouldAllow(inForce).filter((rule) => rule.firewall ?? rule.policy);
  const forOthers = wouldAllow(guard.layers.flat()).filter((rule) => rule.peers && !inForce.includes(rule));
  const idle = wouldAllow(guard.idle).filter((rule) => !rule.senders);
  const telling = inForce.filter((rule) => isTelling(rule, block));
  const notPods = from.role === 'alias' ? ": that means a VM's own address, never a pod's" : '';
  return uniq([
    ...outranked.slice(0, MOST).map((rule) => `${rule.name} would allow it, but ${whyOutranked(rule, decider)}.`),
    ...idle.slice(0, MOST).map((rule) => `${rule.name} would allow it, but ${whyIdle(rule, block)}.`),
    ...forOthers.slice(0, MOST).map((rule) => `${rule.name} admits this port for ${rule.peers} only${notPods}.`),
    ...telling.flatMap((rule) => slipOf(rule, block) ?? []).slice(0, MOST),
    ...forOtherProtocol(view, block, outranked).slice(0, MOST),
    ...nearMisses(
      blocked,
      telling.filter(({ match }) => !match[PEER_SIDE[direction]]?.isEmpty),
      PEER_SIDE[direction],
    ),
  ]);
}

// A rule for the right port that is narrowed on the machine's own side, or whose peers are all IPv6.
function slipOf({ name, action, firewall, match }: FirewallRule, { blocked, direction }: Block): string | undefined {
  if (!firewall || action !== 'allow' || touches(blocked, match) || !touches(blocked, { ports: match.ports }))
    return undefined;
  if (match[PEER_SIDE[direction]]?.isEmpty) return `${name} would allow it, but has IPv6 ranges only.`;
  const side = direction === 'INGRESS' ? 'destinations' : 'sources';
  const own = match[side];
  return own && touches(blocked, { ...match, [side]: undefined })
    ? `${name} would allow it, but only for the ${side} ${showAddresses(own)}.`
    : undefined;
}

function forOtherProtocol(view: View, block: Block, outranked: FirewallRule[]): string[] {
  const { machine, direction, protocol, port, blocked } = block;
  const other = protocol === 'tcp' ? 'udp' : 'tcp';
  return guardOf(view, machine, direction, other)
    .layers.flat()
    .filter(
      ({ firewall, action, senders, match }) => firewall && action === 'allow' && !senders && touches(blocked, match),
    )
    .filter(({ name }) => !outranked.some((rule) => rule.name === name))
    .map(({ name }) => `${name} allows port ${port} for ${other} only, not ${protocol}.`);
}

// It is no news that GKE's rules for pods and nodes keep an outsider out, or that SSH is open to everyone.
function isTelling(rule: FirewallRule, { rule: decider, from, direction }: Block): boolean {
  if (decider.policy) return rule.policy === decider.policy;
  if (!rule.firewall || (!from.machine && /^gke-.*-(all|vms)$/.test(rule.name))) return false;
  return direction === 'EGRESS' || !PRIVATE.covers(from.addresses) || !rule.match.sources?.covers(ANYWHERE);
}

function whyOutranked(rule: FirewallRule, decider: FirewallRule): string {
  if (rule.policy !== decider.policy)
    return (decider.firewall ?? decider.policy) ? `${decider.name} is asked first` : 'its policy is left before it';
  if (rule.priority === decider.priority) return `a deny wins a tie at priority ${rule.priority}`;
  return `its priority ${rule.priority} comes after ${decider.priority}`;
}

function whyIdle({ disabled, firewall }: FirewallRule, { machine }: Block): string {
  if (disabled) return 'it is disabled';
  if (firewall?.targetTags?.length) {
    const own = machine.tags.length > 0 ? `only ${listOf(machine.tags)}` : 'no tags';
    return `it targets the tag ${listOf(firewall.targetTags)}, and ${machine.name} has ${own}`;
  }
  const accounts = firewall?.targetServiceAccounts;
  return accounts ? `it targets ${listOf(accounts)}, which ${machine.name} does not run as` : 'it targets other VMs';
}
