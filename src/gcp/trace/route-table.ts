import { sortBy } from 'es-toolkit';
import { mapTogether, together } from '../../inventory/pending.js';
import { Unknown } from '../../inventory/unknown.js';
import { derived, type View } from '../../inventory/view.js';
import { type Addresses, addresses, prefixLength, showAddresses } from '../../net/addresses.js';
import { shell } from '../../text/shell.js';
import { listOf } from '../../text/words.js';
import { onNetwork } from '../kinds/define.js';
import { networks, type Peering, type Route, type Router, routerStatus, routers, routes } from '../kinds/network.js';
import { nameOf, pathOf, placeOf, projectOf } from '../links.js';
import type { Vantage } from './machine.js';

export type Entry = Omit<Route, 'selfLink' | 'network'> & { range: Addresses };

/** The route that some of the destinations take; none if they have none. */
export interface Way {
  route?: Entry;
  destinations: Addresses;
}

/** The longest prefix wins, then the lowest priority, among the routes for these tags. */
export function waysTo(view: View, vantage: Vantage, destinations: Addresses): Way[] {
  const ways: Way[] = [];
  let open = destinations;
  for (const route of tableOf(view, vantage)) {
    if (!route.range.overlaps(open) || !appliesTo(route, vantage)) continue;
    ways.push({ route, destinations: open.intersect(route.range) });
    open = open.subtract(route.range);
  }
  return open.isEmpty ? ways : [...ways, { destinations: open }];
}

/** Routes to the destinations that are for other tags. */
export function routeMisses(view: View, vantage: Vantage, destinations: Addresses): string[] {
  return tableOf(view, vantage)
    .filter((route) => route.range.overlaps(destinations) && !appliesTo(route, vantage))
    .map(
      ({ name, destRange, tags = [] }) =>
        `Route ${name} to ${destRange} applies only to VMs with the tag ${listOf(tags)}.`,
    );
}

/** Throws `Unknown` if the network may have a route to the destinations that the table does not show. */
export function checkTableIsWhole(view: View, vantage: Vantage, destinations: Addresses): void {
  const { network, region } = vantage;
  const [peerings, local, { items: everywhere }] = together(
    () => peeringsOf(view, network),
    () => routersOf(view, vantage),
    () => view.inventory.listing(routers, onNetwork(network)),
  );
  const importing = peerings.find((peering) => peering.importCustomRoutes && peering.state === 'ACTIVE');
  const remote = everywhere.find(
    (router) =>
      pathOf(router.network) === network && speaksBgp(router) && !placeOf(router.selfLink).endsWith(`/${region}`),
  );
  for (const router of local.filter(speaksBgp)) view.inventory.list(routerStatus, routers.id(router));
  const other = importing ?? remote;
  if (!other) return;
  const flags = [
    `--network=${nameOf(network)}`,
    `--region=${region}`,
    '--direction=INCOMING',
    `--project=${projectOf(network)}`,
  ];
  const command =
    remote && !importing
      ? routerStatus.command(routers.id(remote))
      : ['gcloud', 'compute', 'networks', 'peerings', 'list-routes', other.name, ...flags];
  throw new Unknown({
    what: `Network ${nameOf(network)} lists no route to ${showAddresses(destinations)}, but may learn one from ${importing ? 'peering' : 'Cloud Router'} ${other.name}.`,
    settle: `Look for it in: ${shell(command)}`,
  });
}

export function peeringsOf(view: View, network: string): Peering[] {
  return view.inventory.get(networks, network, network).peerings ?? [];
}

/** The network's Cloud Routers in the region. */
export function routersOf(view: View, { network, region }: Omit<Vantage, 'tags'>): Router[] {
  return view.inventory
    .list(routers, onNetwork(network, region))
    .filter((router) => pathOf(router.network) === network);
}

const tables = derived((_view: View) => new Map<string, Entry[]>());

function tableOf(view: View, { network, region }: Vantage): Entry[] {
  const key = `${network} ${region}`;
  const table = tables(view).get(key) ?? readTable(view, network, region);
  tables(view).set(key, table);
  return table;
}

function readTable({ inventory }: View, network: string, region: string): Entry[] {
  const [listed, { items: nearby }] = together(
    () => inventory.list(routes, network).filter((route) => pathOf(route.network) === network),
    () => inventory.listing(routers, onNetwork(network, region)),
  );
  // What BGP has taught the network shows only in a router's status.
  const learned = mapTogether(
    nearby.filter((router) => pathOf(router.network) === network && speaksBgp(router)),
    (router) =>
      (inventory.listing(routerStatus, routers.id(router)).items[0]?.bestRoutes ?? []).map((route) => ({
        ...route,
        name: `${route.destRange} (learned by ${router.name})`,
      })),
  );
  const entries = [...listed, ...learned.flat()].map((route) => ({ ...route, range: addresses(route.destRange) }));
  return sortBy(entries, [(route) => -prefixLength(route.destRange), (route) => route.priority ?? 1000]);
}

function appliesTo({ tags = [] }: Entry, vantage: Vantage): boolean {
  return tags.length === 0 || tags.some((tag) => vantage.tags.includes(tag));
}

function speaksBgp({ bgpPeers = [] }: Router): boolean {
  return bgpPeers.length > 0;
}
