import type { AutoScalingGroup } from '@aws-sdk/client-auto-scaling';
import type { Owner } from '../../fix/change.js';
import type { View } from '../../inventory/view.js';
import { scalingGroups } from '../kinds/compute.js';
import { ownerOf } from '../owners.js';

export function findGroup({ inventory }: View, name: string): AutoScalingGroup | undefined {
  return inventory.find(scalingGroups, undefined, name);
}

/** For drift that the owner does not see, and that is therefore mended directly. */
export function unawareOwner({ group }: { group: string }, view: View): Owner | undefined {
  const owner = ownerOf({ id: group, name: group, tags: findGroup(view, group)?.Tags });
  return owner && { ...owner, format: 'cli' };
}

/** The Classic Load Balancers and the target groups that a group registers its instances with. */
export function attachmentsOf(group: AutoScalingGroup | undefined): { classic: string[]; targetGroups: string[] } {
  const withSources = (listed: string[] = [], type: string): string[] => [
    ...new Set([
      ...listed,
      ...(group?.TrafficSources ?? []).flatMap(({ Type, Identifier = '' }) => (Type === type ? Identifier : [])),
    ]),
  ];
  return {
    classic: withSources(group?.LoadBalancerNames, 'elb'),
    targetGroups: withSources(group?.TargetGroupARNs, 'elbv2'),
  };
}
