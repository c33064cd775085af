import type { World } from '../../facts/world.js';
import { listOf } from '../../text/words.js';
import type { Endpoint } from '../../trace/endpoint.js';
import { allowed, type Hop, type Target } from '../../trace/path.js';
import { gatewayHop } from '../trace/internet.js';
import { linkOf } from '../trace/links.js';
import { sideBySide } from '../trace/merge.js';
import { outside, SOMEWHERE_PUBLIC, sited } from '../trace/place.js';
import { deadEnd } from '../trace/route-fix.js';
import { exitsOf, showExit, tableOf } from '../trace/routes.js';
import { subnetOf } from '../trace/vpc.js';
import { nodesOf } from './ends.js';
import type { Balancer } from './model.js';

/** Whether an internet-facing load balancer stands where the internet can reach it at all, whoever it admits. */
export function exposureOf(world: World, balancer: Balancer, port: number): { from: Endpoint; to: Target } {
  const far = outside('the internet', SOMEWHERE_PUBLIC);
  const hops = (): Hop[] =>
    sideBySide(
      nodesOf(world, balancer).flatMap((node) => {
        const near = { ...node, label: balancer.label };
        const table = tableOf(world, subnetOf(world, balancer.vpcId, node.subnet?.SubnetId));
        return exitsOf(world, table, far.addresses).map((exit) => {
          const departure = { near, far, exit, isReply: true };
          if (exit.via === 'igw') return [gatewayHop(departure), allowed('reply route', showExit(exit))];
          if (/^(vpce|eni|i)$/.test(exit.via)) return linkOf(world, departure).hops;
          return [deadEnd(world, departure, 'not to an internet gateway')];
        });
      }),
    );
  const ends = { protocol: 'tcp', port } as const;
  const to = `${balancer.label} in ${listOf(balancer.subnetIds)}`;
  return {
    from: sited(far.label, [far]),
    to: { ...ends, label: balancer.label, reach: () => [{ ...ends, from: far.label, to, hops: hops() }] },
  };
}
