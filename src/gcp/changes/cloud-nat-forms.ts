import { groupBy, uniq } from 'es-toolkit';
import type { RenderContext } from '../../fix/change.js';
import { ifKnown } from '../../inventory/unknown.js';
import { HclBlock, HclReference, hclName } from '../../text/hcl.js';
import type { Nat } from '../kinds/network.js';
import { nameOf, pathOf, projectOf } from '../links.js';
import { existingResource, gcloudLine, MARK, newResource } from './forms.js';
import { EVERY_RANGE, gatewayOf, routerOf, routerPath, serving } from './gateways.js';
import type { CloudNatChange } from './types.js';

interface Outcome {
  /** The first of the changes to this gateway. */
  change: CloudNatChange;
  /** After all of them. */
  nat: Nat;
  exists: boolean;
}

export function natCommands(changes: CloudNatChange[], context: RenderContext): string {
  const lines = outcomesOf(changes, context).flatMap(({ change, nat, exists }) => {
    const { network, region, router, createsRouter } = change;
    const routerFlags = { region, network: nameOf(network), description: MARK };
    return [
      ...(createsRouter ? [gcloudLine(network, ['compute', 'routers', 'create', router], routerFlags)] : []),
      gcloudLine(network, ['compute', 'routers', 'nats', exists ? 'update' : 'create', nat.name], {
        region,
        router,
        'auto-allocate-nat-external-ips': !exists,
        'nat-all-subnet-ip-ranges': nat.sourceSubnetworkIpRangesToNat === EVERY_RANGE,
        'nat-custom-subnet-ip-ranges': rangesOf(nat),
      }),
    ];
  });
  return uniq(lines).join('\n');
}

export function natResources(changes: CloudNatChange[], context: RenderContext): string {
  const blocks = outcomesOf(changes, context).flatMap(({ change, nat, exists }) => {
    const { network, region, router, name, createsRouter } = change;
    const place = { project: projectOf(network), region };
    const body = {
      name,
      ...place,
      router: createsRouter ? new HclReference(`google_compute_router.${hclName(router)}.name`) : router,
      nat_ip_allocate_option: exists ? undefined : nat.natIpAllocateOption,
      source_subnetwork_ip_ranges_to_nat: nat.sourceSubnetworkIpRangesToNat,
      subnetwork: new HclBlock(
        ...(nat.subnetworks ?? []).map((entry) => ({
          name: pathOf(entry.name),
          source_ip_ranges_to_nat: entry.sourceIpRangesToNat,
          secondary_ip_range_names: entry.secondaryIpRangeNames,
        })),
      ),
    };
    const type = 'google_compute_router_nat';
    if (exists) return existingResource(type, body, context.managed(`${place.project}/${region}/${router}/${name}`));
    if (!createsRouter) return newResource(type, body, context.managed(routerPath(change)));
    const routerBody = { name: router, ...place, network: nameOf(network) };
    return [newResource('google_compute_router', routerBody, context.managed(network)), newResource(type, body)];
  });
  return uniq(blocks).join('\n\n');
}

// Both tools take a gateway's whole list of subnets.
function outcomesOf(changes: CloudNatChange[], { view }: RenderContext): Outcome[] {
  return Object.values(groupBy(changes, (change) => `${routerPath(change)}/${change.name}`)).map((group) => {
    const change = group[0] as CloudNatChange;
    const current = ifKnown(() => gatewayOf(change, routerOf(change, view)));
    const nat = group.reduce((gateway, next) => serving(next, gateway), serving(change, current));
    return { change, nat, exists: current !== undefined };
  });
}

function rangesOf({ subnetworks = [] }: Nat): string[] {
  return subnetworks.flatMap(({ name, sourceIpRangesToNat: kinds = [], secondaryIpRangeNames = [] }) => [
    ...(kinds.includes('ALL_IP_RANGES') ? [`${nameOf(name)}:ALL`] : []),
    ...(kinds.includes('PRIMARY_IP_RANGE') ? [nameOf(name)] : []),
    ...secondaryIpRangeNames.map((range) => `${nameOf(name)}:${range}`),
  ]);
}
