import type { RouteTable, Subnet } from '@aws-sdk/client-ec2';
import { partition } from 'es-toolkit';
import { Unknown } from '../../inventory/unknown.js';
import { derived, type View } from '../../inventory/view.js';
import { nodes } from '../../kubernetes/kinds/workloads.js';
import { addresses, showAddresses } from '../../net/addresses.js';
import { shell } from '../../text/shell.js';
import { listOf } from '../../text/words.js';
import { type Endpoint, type Flow, ipv4 } from '../../trace/endpoint.js';
import { advising, allowed, denied, type Hop, statusOf } from '../../trace/path.js';
import { networkInterfaces, routeTables } from '../kinds/network.js';
import { COMMON_TUNNELS, type Tunnel, tunnelsOf, vpcCni } from './cni.js';
import { holdersOf } from './holders.js';
import { filtered, legOf } from './leg.js';
import { sourceCheckHop } from './links.js';
import { placesOf } from './locate.js';
import { sideBySide } from './merge.js';
import { type Place, showService } from './place.js';
import { deadEnd } from './route-fix.js';
import { exitsOf, showExit, tableOf } from './routes.js';
import { homeVpc, rangeOfVpc } from './vpc.js';

export const POD_NETWORK = 'pod network';

/** Whether it is a pod whose address the VPC does not know. */
export function isOffVpc(view: View, { pod, node, addresses: own }: Endpoint): boolean {
  if (!pod || pod.hostNetwork) return false;
  const vpcId = homeVpc(view);
  const range = rangeOfVpc(view, vpcId);
  // The pods of a node on premises are routed to like the node itself.
  if (!range.overlaps(own)) return !node?.address || range.overlaps(ipv4(node.address));
  // An overlay's range may overlap the VPC's.
  return holdersOf(view, vpcId, own).held.length === 0 && !vpcCni(view) && tunnelsOf(view).length > 0;
}

/** Where the node of a pod is, or the node itself. */
export function nodePlaces(view: View, endpoint: Endpoint): Place[] {
  const { pod, node, label } = endpoint;
  const at = pod && node ? { label: `the node of ${label}`, addresses: ipv4(node.address), node } : endpoint;
  return placesOf(view, at, 'source', [homeVpc(view)]);
}

/** From a node or one of its pods to a pod on another node, where the VPC does not know the pod's address. */
export function betweenNodes(view: View, flow: Flow): Hop[] {
  const pairs = nodePlaces(view, flow.from).flatMap((from) => nodePlaces(view, flow.to).map((to) => ({ from, to })));
  if (pairs.some(({ from }) => !from.subnet)) return [unreachableOverlay(flow)];
  return sideBySide(pairs.map((pair) => (usesRoutes(view) ? routed(view, flow, pair) : tunnelled(view, pair))));
}

/** Whether the VPC's route tables carry the nodes' pod ranges, as with kubenet. */
export const usesRoutes = derived((view: View): boolean => {
  const toMachines = ({ Routes = [] }: RouteTable): (string | undefined)[] =>
    Routes.filter((route) => route.InstanceId ?? route.NetworkInterfaceId).map((route) => route.DestinationCidrBlock);
  const routed = new Set(view.inventory.list(routeTables, homeVpc(view)).flatMap(toMachines));
  return routed.size > 0 && view.inventory.list(nodes).some(({ spec }) => spec?.podCIDR && routed.has(spec.podCIDR));
});

export function unreachableOverlay({ from, to, protocol, port }: Flow): Hop {
  const address = showAddresses(to.addresses);
  return denied(POD_NETWORK, `${address} exists only in the overlay network`, {
    code: 'overlay-unreachable',
    resource: workloadOf(to),
    summary: `The address of ${to.label}, ${address}, is in an overlay network that only nodes are part of, so ${from.label} cannot reach it on ${protocol}/${port}. No security group rule can help.`,
    evidence: [],
    propose: () => ({
      advice: `Run the pod with hostNetwork: true and dnsPolicy: ClusterFirstWithHostNet, on a port that is free on the nodes (not 10250), and admit that port in their security group. A load balancer can use instance targets instead.`,
    }),
  });
}

// Replicas are one cause. A ReplicaSet's pods have two generated suffixes, and other controllers' one.
function workloadOf({ pod }: Endpoint): string {
  const suffixes = pod?.ownerKind === 'ReplicaSet' ? /(-[^-]+){1,2}$/ : /-[^-]+$/;
  return `${pod?.namespace}/${pod?.ownerKind ? pod.name.replace(suffixes, '') : pod?.name}`;
}

const UNUSED_PORT = { protocol: 'udp', port: 4790 } as const;

type Pair = { from: Place; to: Place };

function tunnelled(view: View, pair: Pair): Hop[] {
  const known = tunnelsOf(view);
  const [only] = known;
  if (only && known.length === 1) {
    const detail = `${only.plugin} carries it between nodes on ${showService({ ...pair, ...only })}`;
    return [allowed(POD_NETWORK, detail), ...throughTunnel(view, pair, only)];
  }
  const tried = (only ? known : COMMON_TUNNELS).map((tunnel) => ({
    service: showService({ ...pair, ...tunnel }),
    hops: throughTunnel(view, pair, tunnel),
  }));
  const [open, closed] = partition(tried, ({ hops }) => statusOf(hops) === 'allowed');
  const services = (some: typeof tried): string => listOf(some.map(({ service }) => service));
  // A rule for one tunnel's port shows which is used. Rules for all of UDP show nothing.
  const isByChance =
    only && closed.length > 0 && statusOf(throughTunnel(view, pair, { ...only, ...UNUSED_PORT })) === 'allowed';
  if (!open[0] || isByChance) {
    throw new Unknown({
      what: `It is not known which tunnel carries the pod network, and ${services(closed)} may not get between the nodes.`,
      settle: `Find the network plugin's encapsulation: ${shell('kubectl', 'get', 'daemonsets', '-A')}`,
    });
  }
  const doubt =
    closed.length > 0
      ? [`Which tunnel the pod network uses: ${services(closed)} would not get between all nodes.`]
      : [];
  return [
    allowed(POD_NETWORK, `in a tunnel between nodes, which is open on ${services(open)}`, ...doubt),
    ...open[0].hops,
  ];
}

function throughTunnel(view: View, { from, to }: Pair, { protocol, port }: Tunnel): Hop[] {
  const trip = { from, to, protocol, port, oneWay: protocol !== 'tcp' };
  const back = trip.oneWay ? legOf(view, { ...trip, from: to, to: from }).hops : [];
  return [...legOf(view, trip).hops, ...back.filter(({ status }) => status !== 'allowed')];
}

// The packets keep the pods' addresses, and pass the nodes' interfaces.
function routed(view: View, flow: Flow, nodesOf: Pair): Hop[] {
  const as = (node: Place, { label, addresses: own }: Endpoint): Place => ({ ...node, label, addresses: own });
  const [from, to] = [as(nodesOf.from, flow.from), as(nodesOf.to, flow.to)];
  const routeHops = (near: Place, far: Place, node: Place, isReply: boolean): Hop[] => {
    if (rangeOfVpc(view, homeVpc(view)).covers(far.addresses)) return [];
    const exits = exitsOf(view, tableOf(view, near.subnet as Subnet), far.addresses);
    return sideBySide(
      exits.map((exit) => {
        const name = isReply ? 'reply route' : 'route';
        if (!/^(eni|i)$/.test(exit.via))
          return [withoutFix(deadEnd(view, { near, far, exit, isReply }, "not to the pod's node"))];
        return [
          node.holder?.checksSource
            ? sourceCheckHop(name, interfaceAt(view, node), showExit(exit), far.label)
            : allowed(name, showExit(exit)),
        ];
      }),
    );
  };
  const { protocol, port } = flow;
  return filtered(
    view,
    { from, to, protocol, port },
    routeHops(from, to, nodesOf.to, false),
    routeHops(to, from, nodesOf.from, true),
  ).hops;
}

// The cloud controller writes these routes, and would undo one made by hand.
function withoutFix(hop: Hop): Hop {
  const advice =
    "The cloud controller keeps one route for each node's pod range, in the one table tagged for the cluster. Read its log, and check the table's quota of routes.";
  return advising(hop, advice);
}

function interfaceAt(view: View, node: Place): string {
  const all = view.inventory.list(networkInterfaces, homeVpc(view));
  return `${all.find(({ PrivateIpAddress }) => node.addresses.overlaps(addresses(PrivateIpAddress)))?.NetworkInterfaceId}`;
}
