import type { World } from '../../facts/world.js';
import { Unknown } from '../../inventory/unknown.js';
import { showAddresses } from '../../net/addresses.js';
import type { Protocol } from '../../net/ports.js';
import type { Endpoint } from '../../trace/endpoint.js';
import type { Target } from '../../trace/path.js';
import { networkInterfaces } from '../kinds/network.js';
import { hasCluster, homeVpc } from '../trace/vpc.js';
import { frontOf } from './front.js';
import { balancersOf } from './list.js';

/** The load balancer of the cluster's VPC that has this address, private or public. A connection does not end there. */
export function frontAt(world: World, to: Endpoint, protocol: Protocol, port: number): Target | undefined {
  if (to.node || to.pod || to.addresses.size !== 1 || !hasCluster(world)) return undefined;
  const address = showAddresses(to.addresses);
  const eni = world.inventory
    .listing(networkInterfaces, homeVpc(world))
    .items.find(({ PrivateIpAddress, Association }) => [PrivateIpAddress, Association?.PublicIp].includes(address));
  if (!eni?.Description?.startsWith('ELB ')) return undefined;
  const { items, gap } = balancersOf(world);
  const balancer = items.find(({ description }) => description === eni.Description);
  if (!balancer && gap) throw new Unknown(gap);
  // A client on a private network can dial even an internet-facing one by its private address.
  return (
    balancer && frontOf(world, { ...balancer, internetFacing: address !== eni.PrivateIpAddress }, port, { protocol })
  );
}
