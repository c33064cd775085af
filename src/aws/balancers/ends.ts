import type { Instance, NetworkInterface } from '@aws-sdk/client-ec2';
import type { World } from '../../facts/world.js';
import { indexBy } from '../../inventory/index-by.js';
import { type Gap, Unknown } from '../../inventory/unknown.js';
import { derived, type View } from '../../inventory/view.js';
import { mergeByClass } from '../../kubernetes/classes.js';
import { podEndpoint } from '../../kubernetes/endpoints.js';
import { pods } from '../../kubernetes/kinds/workloads.js';
import { podAt } from '../../kubernetes/members.js';
import { addresses } from '../../net/addresses.js';
import { RangeSet } from '../../net/range-set.js';
import { type Endpoint, endpointAt, mergeAlike } from '../../trace/endpoint.js';
import { machineEndpoint } from '../cluster/machines.js';
import { instances } from '../kinds/compute.js';
import { networkInterfaces, subnets } from '../kinds/network.js';
import { type Holder, holderAt } from '../trace/holders.js';
import { subnetPlace } from '../trace/locate.js';
import { EPHEMERAL, outside, type Place, SOMEWHERE_PUBLIC, sited } from '../trace/place.js';
import { homeVpc, rangeOfSubnet, subnetOf } from '../trace/vpc.js';
import type { Balancer, Member, Pool } from './model.js';

// The two ends of a load balancer as endpoints: its own nodes, and its targets.

const byDescription = (eni: NetworkInterface): string | undefined => eni.Description;

/** Its node in each subnet. Where its interfaces are not found, any address of the subnet may be the node's. */
export function nodesOf(view: View, balancer: Balancer): Place[] {
  const { vpcId, label, groups, internetFacing } = balancer;
  const own = indexBy(view.inventory.listing(networkInterfaces, vpcId).items, byDescription).get(balancer.description);
  return balancer.subnetIds.map((id): Place => {
    const place = { ...subnetPlace(view, label, subnetOf(view, vpcId, id), groups), ephemeral: EPHEMERAL.translated };
    const found = own?.filter(({ SubnetId }) => SubnetId === id) ?? [];
    const shown = addresses(found.map(({ Association }) => Association?.PublicIp));
    const shownAs = internetFacing && shown.isEmpty ? undefined : shown;
    if (found.length === 0) return { ...place, label: `${label} (anywhere in its subnets)`, shownAs };
    return { ...place, addresses: addresses(found.map((eni) => eni.PrivateIpAddress)), shownAs };
  });
}

/** The load balancer as clients dial it: by its public addresses if it faces the internet. */
export function frontEndpoint(view: View, balancer: Balancer): Endpoint {
  const { label, internetFacing } = balancer;
  const behind = nodesOf(view, balancer).map((node) => ({ ...node, label }));
  if (!internetFacing) return sited(label, behind);
  const shown = RangeSet.union(behind.flatMap(({ shownAs }) => shownAs ?? []));
  return sited(label, [{ ...outside(label, shown.isEmpty ? SOMEWHERE_PUBLIC : shown), behind }]);
}

/** A target with where it is. */
export interface Located extends Member {
  endpoint: Endpoint;
  zone?: string;
  /** It gets nothing, even with cross-zone on. */
  isInDisabledZone: boolean;
}

/** The targets that have not left or been stopped. */
export function locatedMembers(world: World, balancer: Balancer, pool: Pool): Located[] {
  const zones = balancer.subnetIds.map((id) => subnetOf(world, balancer.vpcId, id).AvailabilityZone);
  return pool
    .members()
    .filter(({ state, reason }) => !state.endsWith('draining') && !/InvalidState|NotRegistered/.test(`${reason}`))
    .flatMap((member) => {
      const found =
        pool.targetType === 'instance' ? instanceAt(world, balancer, member) : addressAt(world, balancer, pool, member);
      const isInDisabledZone = found?.zone !== undefined && !zones.includes(found.zone);
      // Spreading twice takes many times as long on Node 20, and a pool may have 5,000 targets.
      return found ? [Object.assign({ isInDisabledZone }, member, found)] : [];
    });
}

/** One endpoint for each port and class of target. */
export function mergeMembers(
  world: World,
  members: Located[],
  portOf: (member: Member) => number,
): { endpoint: Endpoint; port: number }[] {
  return [...indexBy(members, (member) => String(portOf(member)))].flatMap(([port, same]) => {
    const endpoints = same.map(({ endpoint }) => endpoint);
    // Machines behind the same groups are one line of a report. The trace still tells their subnets apart.
    const groupsAt = ({ addresses: own }: Endpoint): string =>
      groupKeyOf(world, holderAt(world, homeVpc(world), own.first ?? -1));
    const merged = endpoints.some(({ pod }) => pod) ? mergeByClass(world, endpoints) : mergeAlike(endpoints, groupsAt);
    return merged.map((endpoint) => ({ endpoint, port: Number(port) }));
  });
}

const groupKeyOf = derived((_view: View, holder: Holder | undefined): string => `${holder?.groups}`);

type Where = Pick<Located, 'endpoint' | 'zone'>;

function instanceAt(view: View, { vpcId }: Balancer, { id }: Member): Where | undefined {
  const instance: Instance | undefined = view.inventory.find(instances, vpcId, id);
  if (!instance?.PrivateIpAddress || /^(stop|shut|term)/.test(`${instance.State?.Name}`)) return undefined;
  return { endpoint: machineEndpoint(view, instance), zone: instance.Placement?.AvailabilityZone };
}

function addressAt(view: View, { vpcId }: Balancer, pool: Pool, { id }: Member): Where {
  if (pool.targetType !== 'ip') {
    throw new Unknown({
      what: `The targets of ${pool.label} are of type ${pool.targetType}, and are not traced.`,
      settle: `Check ${id} by itself.`,
    });
  }
  const pod = podAt(view, id);
  const endpoint = pod ? podEndpoint(view, pod) : endpointAt(id, 'target');
  const subnet = view.inventory
    .list(subnets, vpcId)
    .find((one) => rangeOfSubnet(view, one).overlaps(endpoint.addresses));
  return { endpoint, zone: subnet?.AvailabilityZone };
}

/** Set where address targets may be pods that could not be read, whose NetworkPolicies then count. */
export function podsGap({ inventory }: View, pool: Pool): Gap | undefined {
  return pool.targetType === 'ip' ? inventory.listing(pods).gap : undefined;
}
