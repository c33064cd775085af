import type { World } from '../facts/world.js';
import type { Kind } from '../inventory/kind.js';
import { mapTogether, together } from '../inventory/pending.js';
import { ifKnown } from '../inventory/unknown.js';
import { SANDBOX_FAILURES } from './facts/nodes.js';
import { autoModeClassParams, ingressClassParams, targetGroupBindings } from './kinds/balancers.js';
import { CONFIG_MAPS } from './kinds/config-maps.js';
import { keyOf } from './kinds/define.js';
import * as extensions from './kinds/extensions.js';
import { networkPolicies } from './kinds/policies.js';
import { endpointSlices, eniConfigs, ingressClasses, ingresses, services } from './kinds/traffic.js';
import { configMaps, daemonSets, deployments, events, namespaces, nodes, pods } from './kinds/workloads.js';
import { installedPolicyKinds } from './policy/foreign.js';

export const EVENTS = [
  'involvedObject.kind=Service',
  'involvedObject.kind=Ingress',
  'involvedObject.kind=TargetGroupBinding',
  SANDBOX_FAILURES,
];

export function survey(world: World): void {
  const { inventory } = world;
  for (const kind of [
    namespaces,
    nodes,
    ingressClasses,
    eniConfigs,
    ingressClassParams,
    autoModeClassParams,
    ...Object.values(extensions),
  ] as Kind[])
    inventory.prefetch(kind);
  for (const scope of CONFIG_MAPS) inventory.prefetch(configMaps, scope);
  for (const scope of EVENTS) inventory.prefetch(events, scope);
  together(
    () =>
      mapTogether<Kind, void>(
        [pods, deployments, daemonSets, services, endpointSlices, ingresses, networkPolicies, targetGroupBindings],
        (kind) => readEverywhere(world, kind),
      ),
    () =>
      mapTogether(ifKnown(() => installedPolicyKinds(world)) ?? [], ({ kind, namespaced }) =>
        namespaced ? readEverywhere(world, kind) : inventory.prefetch(kind),
      ),
  );
}

/** All namespaces at once, or where that is refused, each by itself. */
function readEverywhere({ inventory }: World, kind: Kind): void {
  if (!inventory.listing(kind).gap) return;
  for (const name of ['kube-system', ...inventory.listing(namespaces).items.map(keyOf)]) inventory.prefetch(kind, name);
}
