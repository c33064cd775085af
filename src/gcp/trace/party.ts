import { uniq } from 'es-toolkit';
import { indexBy } from '../../inventory/index-by.js';
import type { Listing } from '../../inventory/inventory.js';
import { mapTogether } from '../../inventory/pending.js';
import { ifKnown, Unknown } from '../../inventory/unknown.js';
import { derived, type View } from '../../inventory/view.js';
import { type Addresses, addresses, PRIVATE, showAddresses } from '../../net/addresses.js';
import { RangeSet } from '../../net/range-set.js';
import { UsageError } from '../../text/usage-error.js';
import { didYouMean, listOf } from '../../text/words.js';
import type { Endpoint } from '../../trace/endpoint.js';
import { gkeOf } from '../clusters.js';
import { privateSideOf } from '../control-plane/range.js';
import { type Instance, instances } from '../kinds/compute.js';
import { nameOf, placeOf, projectOf } from '../links.js';
import { prefetchEverywhere } from '../prefetch.js';
import { isInPodRanges, rangesOf, visibleSubnets } from '../ranges.js';
import { isRunning, type Machine, machineEndpoint, machinesOf, type Site } from './machine.js';
import { machineOfNode, visibleNodes, workers } from './nodes.js';

/** One end of a flow as the VPC sees it. */
export interface Party {
  label: string;
  addresses: Addresses;
  machine?: Machine;
  /** What the addresses are: a machine's own, its pods', those of a balancer in front of it, or of no known machine. */
  role: 'primary' | 'external' | 'alias' | 'balancer' | 'control-plane' | 'unplaced';
}

/** Where an endpoint is. A bare range may hold machines of several classes, and addresses that none has. */
export function partiesOf(view: View, endpoint: Endpoint, side: 'from' | 'to'): Party[] {
  const { label, addresses: own } = endpoint;
  const machine = machineUnder(view, endpoint);
  if (machine) return [{ label, addresses: own, machine, role: roleOn(view, machine, endpoint) }];
  if (ifKnown(() => privateSideOf(gkeOf(view)))?.covers(own)) return [{ label, addresses: own, role: 'control-plane' }];

  const [isPrivate, isOfPods] = [PRIVATE.overlaps(own), isInPodRanges(view, own)];
  if (side === 'from' && !isPrivate && !isOfPods) return [{ label, addresses: own, role: 'unplaced' }];
  if (isPrivate && !isOfPods) prefetchEverywhere(view);

  const nodes = ifKnown(() => [...visibleNodes(view).values()]) ?? [];
  const amongNodes = partiesAmong(nodes, endpoint, side);
  if (RangeSet.union(amongNodes.map((party) => party.addresses)).covers(own)) return amongNodes;
  // Any node may come to hold any part of a pod range.
  if (isOfPods)
    return workers(view).map(({ site }) => ({ label, addresses: own, machine: (site as Site).machine, role: 'alias' }));

  const found = partiesAmong(allInstances(view).items.flatMap(machinesOf), endpoint, side);
  // Nothing answers at the unused addresses of the VMs' network. The rest of a range may lie beyond it.
  const networks = side === 'to' ? uniq(found.flatMap((party) => party.machine?.network ?? [])) : [];
  const inside = addresses(networks.flatMap((network) => visibleSubnets(view, network).flatMap(rangesOf)));
  const rest = own.subtract(RangeSet.union([inside, ...found.map((party) => party.addresses)]));
  return rest.isEmpty ? found : [...found, { label, addresses: rest, role: 'unplaced' }];
}

/** Equal for endpoints that rules and routes tell apart by address alone. */
export function classOf(view: View, endpoint: Endpoint): string {
  const machine = machineUnder(view, endpoint);
  return machine ? `${roleOn(view, machine, endpoint)} ${machine.class}` : showAddresses(endpoint.addresses);
}

/** For a sentence. Rules are written in addresses, so it has them. */
export function describe({ label, addresses: own }: Party): string {
  const shown = showAddresses(own);
  return label.includes(shown) || own.ranges.length > 2 ? label : `${label} (${shown})`;
}

/** A VM by its name, `ZONE/NAME` or id. */
export function instanceEndpoint(view: View, name: string): Endpoint {
  const { items, gap } = allInstances(view);
  const zoned = (vm: Instance): string => `${nameOf(placeOf(vm.selfLink))}/${vm.name}`;
  const fitting = items.filter((vm) => [vm.name, vm.id, zoned(vm)].includes(name));
  if (fitting.length > 1)
    throw new UsageError(
      `Several VMs are named ${name}.`,
      `Give one of ${listOf(fitting.map((vm) => `instance/${zoned(vm)}`))}.`,
    );
  const machine = fitting.flatMap(machinesOf)[0];
  if (machine) return machineEndpoint(machine, `instance ${machine.name}`);
  if (gap) throw new Unknown(gap);
  const names = items.map((vm) => vm.name);
  throw new UsageError(
    `There is no VM ${name}.${didYouMean(name, names)}`,
    'List them with: gcloud compute instances list',
  );
}

/** The VMs of the cluster's project and of its network's; with no cluster, those of the project in use. */
export const allInstances = derived((view: View): Listing<Instance> => {
  const { cluster } = view;
  const projects =
    cluster instanceof Unknown
      ? [view.settings.project ?? []].flat()
      : uniq([cluster.account, projectOf(cluster.network)]);
  const scopes = projects.length > 0 ? projects.map((project) => `projects/${project}`) : [undefined];
  const listings = mapTogether(scopes, (scope) => view.inventory.listing(instances, scope));
  return { items: listings.flatMap(({ items }) => items), gap: listings[0]?.gap };
});

function machineUnder(view: View, { site, node }: Endpoint): Machine | undefined {
  return (site as Site | undefined)?.machine ?? (node && machineOfNode(view, node));
}

function roleOn(view: View, machine: Machine, { pod, node, addresses: own }: Endpoint): Party['role'] {
  if (pod && !pod.hostNetwork) return 'alias';
  if (own.overlaps(machine.primary) || own.overlaps(addresses(node?.address))) return 'primary';
  if (machine.external?.overlaps(own)) return 'external';
  return own.overlaps(machine.aliases) || isInPodRanges(view, own) ? 'alias' : 'balancer';
}

function partiesAmong(machines: Machine[], { label, addresses: own }: Endpoint, side: 'from' | 'to'): Party[] {
  const sides = { primary: 'primary', alias: 'aliases', external: 'external' } as const;
  const roles = side === 'to' ? (['primary', 'alias', 'external'] as const) : (['primary', 'alias'] as const);
  return roles.flatMap((role) => {
    const held = (machine: Machine): Addresses => machine[sides[role]] ?? RangeSet.empty;
    const holders = machines.filter((machine) => held(machine).overlaps(own) && (own.size === 1 || isRunning(machine)));
    return [...indexBy(holders, (machine) => machine.class).values()].map((alike) => ({
      label,
      addresses: RangeSet.union(alike.map(held)).intersect(own),
      machine: alike[0],
      role,
    }));
  });
}
