import { type Addresses, addresses } from '../../../net/addresses.js';
import { listOf } from '../../../text/words.js';
import type { Firewall } from '../../kinds/firewalls.js';
import { type Machine, runsAs } from '../machine.js';
import { type Direction, type FirewallRule, parsedOnce, portsFor } from './rule.js';

export const IMPLIED: Record<Direction, FirewallRule> = {
  INGRESS: { name: 'the implied deny', action: 'deny', priority: 65535, match: {}, targets: () => true },
  EGRESS: { name: 'the implied egress rule', action: 'allow', priority: 65535, match: {}, targets: () => true },
};

/** A VPC rule's sources are a union, so its ranges and its tags or service accounts are a rule each. */
export const vpcRules = parsedOnce((firewall: Firewall, protocol): FirewallRule[] => {
  const { name, priority = 1000, disabled, sourceTags = [], sourceServiceAccounts = [] } = firewall;
  const action = firewall.denied?.length ? 'deny' : 'allow';
  const entries = (action === 'deny' ? firewall.denied : firewall.allowed) ?? [];
  const ports = portsFor(
    protocol,
    entries.map((entry) => ({ protocol: entry.IPProtocol, ports: entry.ports })),
  );
  if (ports.isEmpty) return [];

  const match = { ports, destinations: anyUnless(firewall.destinationRanges) };
  const targets = (machine: Machine): boolean | undefined =>
    isAmong(machine, firewall.targetTags ?? [], firewall.targetServiceAccounts ?? []);
  const rule = { name, action, priority, disabled, firewall, targets } as const;
  const byRange = { ...rule, match: { ...match, sources: anyUnless(firewall.sourceRanges) } };
  if (sourceTags.length + sourceServiceAccounts.length === 0) return [byRange];

  const byIdentity: FirewallRule = {
    ...rule,
    match,
    peers:
      sourceTags.length > 0 ? `VMs with tag ${listOf(sourceTags)}` : `VMs that run as ${listOf(sourceServiceAccounts)}`,
    // Only a VM's primary address in the same network carries its identity: a pod's does not.
    senders(sender, receiver) {
      if (!sender.machine) return sender.mayBeVm() ? undefined : false;
      const carries = sender.role === 'primary' && sender.machine.network === receiver.network;
      return carries && isAmong(sender.machine, sourceTags, sourceServiceAccounts);
    },
  };
  return byRange.match.sources ? [byRange, byIdentity] : [byIdentity];
});

/** No ranges match any address, while IPv6 ranges alone match none. */
export function anyUnless(ranges: string[] | undefined): Addresses | undefined {
  return ranges?.length ? addresses(ranges) : undefined;
}

function isAmong(machine: Machine, tags: string[], accounts: string[]): boolean | undefined {
  if (accounts.length > 0) return runsAs(machine, accounts);
  return tags.length === 0 || tags.some((tag) => machine.tags.includes(tag));
}
