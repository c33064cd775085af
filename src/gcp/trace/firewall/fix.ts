import { uniq } from 'es-toolkit';
import type { Proposal } from '../../../fix/change.js';
import { ifKnown } from '../../../inventory/unknown.js';
import type { View } from '../../../inventory/view.js';
import { addresses, toCidrs } from '../../../net/addresses.js';
import { portRange } from '../../../net/ports.js';
import { listOf } from '../../../text/words.js';
import type { FirewallRuleChange } from '../../changes/types.js';
import { gkeOf } from '../../clusters.js';
import { attachmentOf, controlPlaneRange, nodeSideAddress } from '../../control-plane/range.js';
import type { Policy } from '../../kinds/firewalls.js';
import { FRONT_END_RANGES, nodeRanges, podRanges } from '../../ranges.js';
import { nodeTagOf } from '../machine.js';
import { nameFor } from '../naming.js';
import { isOwnNode } from '../nodes.js';
import type { Block } from './hop.js';
import { asksPoliciesFirst } from './layers.js';
import { policyName } from './policy-rules.js';

type Opening = Pick<FirewallRuleChange, 'ranges' | 'allowed'>;
type Aim = Pick<FirewallRuleChange, 'targetTags' | 'targetServiceAccounts' | 'destinationRanges'>;

const DEFAULT_PRIORITY = 1000;
const LAST_PRIORITY = 65534;
const CLUSTER_PROTOCOLS = ['tcp', 'udp', 'icmp', 'sctp', 'esp', 'ah'];

/** A new rule that wins over the one that blocks. GKE reverts edits to its own rules, so none is changed. */
export function proposeRule(view: View, block: Block): Proposal {
  const { rule, machine, direction, protocol, port } = block;
  const advice = rule.policy && policyAdvice(view, rule.policy, block);
  if (rule.policy && !yieldsToVpcRules(view, rule.policy, machine.network)) return { advice };
  if (rule.firewall && rule.priority === 0) {
    return {
      advice: `No VPC rule can outrank a deny at priority 0. Narrow ${rule.name}, or give it a higher number and run again.`,
    };
  }
  const target = targetOf(block);
  if (!target) {
    return {
      advice: `Give ${machine.name} a network tag, so that a rule for ${protocol}/${port} can be aimed at it alone, and run again.`,
    };
  }
  const content = {
    network: machine.network,
    direction,
    // Just ahead of the deny, so that every other deny that outranks it still holds.
    priority: rule.firewall ? rule.priority - 1 : rule.policy ? LAST_PRIORITY : DEFAULT_PRIORITY,
    ...openingOf(view, block),
    ...target,
  };
  const purpose = `${direction.toLowerCase()}-${content.allowed[0]?.ports ? `${protocol}-${port}` : 'cluster'}`;
  const change: FirewallRuleChange = { type: 'gcp.firewall-rule', name: nameFor(purpose, content), ...content };
  return {
    changes: [change],
    advice:
      advice &&
      `VPC rules are asked before this policy, so this rule overrules it. To change the policy instead: ${advice}`,
  };
}

function yieldsToVpcRules(view: View, { type = '' }: Policy, network: string): boolean {
  return type.startsWith('NETWORK') && !asksPoliciesFirst(view, network);
}

function openingOf(view: View, block: Block): Opening {
  return block.direction === 'INGRESS' ? ingressOpening(view, block) : egressOpening(view, block);
}

function ingressOpening(view: View, block: Block): Opening {
  const { from, machine, rule, blocked } = block;
  if (isOwnNode(view, from.machine)) {
    const ranges = from.role === 'alias' ? podRanges(view) : nodeRanges(view);
    return { ranges, allowed: isOwnNode(view, machine) ? clusterTraffic(block) : onePort(block) };
  }
  const isFrontEnd = addresses(FRONT_END_RANGES).overlaps(from.addresses) && from.addresses.size < 2 ** 17;
  const peeringBlock = from.role === 'control-plane' ? [controlPlaneRange(view).range] : [];
  // An explicit deny is someone's intent, so it is overruled only for what was asked and it drops.
  const asked = toCidrs((rule.firewall ?? rule.policy) ? blocked.sources : from.addresses);
  return {
    ranges: toCidrs(addresses(asked, peeringBlock, isFrontEnd ? FRONT_END_RANGES : [])),
    allowed: onePort(block),
  };
}

// GKE makes no egress rules, so under a deny the cluster loses all of these at once. A Service's address never leaves the node.
function egressOpening(view: View, block: Block): Opening {
  const { machine, rule, blocked } = block;
  const needs = isOwnNode(view, machine)
    ? uniq([...podRanges(view), ...nodeRanges(view), controlPlaneBlock(view)])
    : [];
  if (!addresses(needs).covers(blocked.destinations))
    return { ranges: toCidrs(blocked.destinations), allowed: onePort(block) };
  const ranges = needs.filter((range) => rule.match.destinations?.overlaps(addresses(range)) ?? true);
  return { ranges, allowed: clusterTraffic(block) };
}

function controlPlaneBlock(view: View): string {
  const gke = gkeOf(view);
  return attachmentOf(gke) === 'public' ? `${nodeSideAddress(gke)}/32` : controlPlaneRange(view).range;
}

// A rule that closes whole protocols stops more of the cluster's own traffic than this one flow.
function clusterTraffic(block: Block): Opening['allowed'] {
  const { match, firewall } = block.rule;
  if (match.ports && !match.ports.covers(portRange(1, 65535))) return onePort(block);
  const denied = firewall?.denied?.map(({ IPProtocol }) => IPProtocol) ?? ['all'];
  const protocols = CLUSTER_PROTOCOLS.filter(
    (name) => name === block.protocol || denied.includes(name) || denied.includes('all'),
  );
  return protocols.map((protocol) => ({ protocol }));
}

function onePort({ protocol, port }: Block): Opening['allowed'] {
  return [{ protocol, ports: [`${port}`] }];
}

function targetOf({ machine, direction, to }: Block): Aim | undefined {
  const nodeTag = nodeTagOf(machine);
  const account = machine.accounts.find((email) => email.includes('@'));
  const tag = nodeTag ?? machine.tags[0];
  const aim = tag ? { targetTags: [tag] } : account ? { targetServiceAccounts: [account] } : undefined;
  if (direction === 'EGRESS') return aim;
  // Any other tag or account may be shared with VMs that were not asked about.
  const isExact = nodeTag && to.role !== 'balancer';
  return { ...aim, ...(!isExact && { destinationRanges: toCidrs(to.addresses) }) };
}

function policyAdvice(view: View, policy: Policy, block: Block): string {
  const { rule, direction, protocol, port, from, to } = block;
  const name = policyName(policy);
  if (policy.type?.startsWith('SYSTEM'))
    return `Policy ${name} is kept by a Google service and cannot be edited. Use another port, or ask Google Cloud support.`;
  const isNetwork = policy.type?.startsWith('NETWORK');
  const owner = isNetwork ? "the network's administrator" : 'the administrator of the organization or folder';
  const [side, peer] = direction === 'INGRESS' ? ['from', from] : ['to', to];
  const { ranges = toCidrs(peer.addresses), allowed = onePort(block) } = ifKnown(() => openingOf(view, block)) ?? {};
  const traffic = allowed[0]?.ports
    ? `${protocol}/${port}`
    : `all ports of ${listOf(
        allowed.map((own) => own.protocol),
        6,
      )}`;
  const place =
    rule.priority > 0
      ? `with a priority below ${rule.priority}`
      : 'ahead of rule 0, which must first be given a higher number';
  const ask = `Ask ${owner} for a rule in policy ${name}, ${place}, that allows ${direction.toLowerCase()} on ${traffic} ${side} ${listOf(ranges, 8)}.`;
  return isNetwork ? ask : `${ask} No VPC rule can undo this deny.`;
}
