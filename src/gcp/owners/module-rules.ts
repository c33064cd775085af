import { ifKnown } from '../../inventory/unknown.js';
import type { View } from '../../inventory/view.js';
import { gkeOf } from '../clusters.js';
import { type Firewall, firewallRules, globalFirewalls, inRegion, regionalFirewalls } from '../kinds/firewalls.js';
import { regionOf } from '../links.js';
import { moduleTag } from './terraform.js';

/** The rules that the Terraform GKE module has made for the chosen cluster. */
export function moduleRules(view: View, network: string): Firewall[] {
  const tag = moduleTag(gkeOf(view));
  return rulesOf(view, network).filter(
    ({ description = '', targetTags }) =>
      /^managed by terraform gke module/i.test(description) && targetTags?.includes(tag),
  );
}

export function rulesOf(view: View, network: string): Firewall[] {
  const { inventory } = view;
  const effective =
    ifKnown(() => inventory.list(regionalFirewalls, inRegion(network, regionOf(gkeOf(view).location)))) ??
    ifKnown(() => inventory.list(globalFirewalls, network));
  return effective?.flatMap(({ firewalls = [] }) => firewalls) ?? inventory.list(firewallRules, network);
}
