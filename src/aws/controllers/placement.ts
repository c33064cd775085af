import { sortBy, uniqBy } from 'es-toolkit';
import type { View } from '../../inventory/view.js';
import { type Subnet, vpcSubnets } from '../subnets/subnet.js';
import {
  clusterNameOf,
  type Discovery,
  discover,
  FREE_ADDRESSES,
  foreignTags,
  isTaggedFor,
  type Rejection,
} from './discovery.js';
import type { Plan } from './plan.js';

/** A discovery, and what keeps it from giving a load balancer. Each list is empty unless it is such an obstacle. */
export interface Placement extends Discovery {
  zonesNeeded: number;
  /** The zones that it would have with `foreign` and `full` mended. */
  zonesInReach: number;
  /** Whether the routes of any subnet suit the scheme. */
  anySuits: boolean;
  /** They would do, but for another cluster's tag. */
  foreign: Subnet[];
  /** They would do, or were picked, but AWS needs more free addresses. */
  full: Subnet[];
  /** The best subnet of each further zone whose routes suit the scheme, and that lacks the role tag. */
  untagged: Subnet[];
  /** Named in the annotation beside another of their zone, which the controllers refuse. */
  doubled: Subnet[];
}

export function placementOf(view: View, plan: Plan): Placement {
  const discovery = discover(view, plan);
  const { chosen, rejected } = discovery;
  const zonesNeeded =
    plan.type === 'application' && !plan.controller?.gate('ALBSingleSubnet', false) && !chosen[0]?.onOutpost ? 2 : 1;
  const failed = (test: Rejection['test']): Subnet[] =>
    rejected.filter((rejection) => rejection.test === test).map(({ subnet }) => subnet);
  const outside = (taken: Subnet[]) => (subnet: Subnet) => !taken.some(({ zone }) => zone === subnet.zone);
  const wanted = (test: Rejection['test']): Subnet[] =>
    chosen.length < zonesNeeded ? failed(test).filter(outside(chosen)).filter(suits) : [];

  // An internal load balancer works in a public subnet too, but that is a last resort.
  const suits = (subnet: Subnet): boolean =>
    plan.scheme === 'internet-facing'
      ? subnet.isPublic
      : !subnet.isPublic || vpcSubnets(view).every(({ isPublic }) => isPublic);
  const mendable = (test: Rejection['test']): Subnet[] =>
    chosen.length < zonesNeeded
      ? failed(test).filter((subnet) => outside(chosen)(subnet) && (plan.scheme === 'internal' || subnet.isPublic))
      : [];
  const [foreign, full] = [mendable('other-cluster'), mendable('full')];
  const inReach = uniqBy([...chosen, ...foreign, ...full], ({ zone }) => zone);

  const name = clusterNameOf(view, plan);
  const ranked = sortBy(
    inReach.length < zonesNeeded && !plan.subnetTags ? wanted('role-tag').filter(outside(inReach)) : [],
    [
      ({ free }) => free < FREE_ADDRESSES,
      (subnet) => foreignTags(subnet, name).length > 0,
      (subnet) => !isTaggedFor(subnet, name),
      ({ exit }) => exit === undefined,
      ({ free }) => -free,
    ],
  );
  return {
    ...discovery,
    zonesNeeded,
    zonesInReach: inReach.length,
    get anySuits() {
      return vpcSubnets(view).some(suits);
    },
    foreign,
    full: [...full, ...chosen.filter(({ free }) => free < FREE_ADDRESSES)],
    untagged: uniqBy(ranked, ({ zone }) => zone),
    doubled: plan.namedSubnets ? failed('zone-taken') : [],
  };
}
