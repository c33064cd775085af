import type { RouteTable, Subnet } from '@aws-sdk/client-ec2';
import { derived, type View } from '../../inventory/view.js';
import { nodes } from '../../kubernetes/kinds/workloads.js';
import { addresses, showAddresses } from '../../net/addresses.js';
import { shell } from '../../text/shell.js';
import { type Endpoint, type Flow, ipv4 } from '../../trace/endpoint.js';
import { allowed, denied, type Hop } from '../../trace/path.js';
import { networkInterfaces, routeTables } from '../kinds/network.js';
import { tunnelOf, vpcCni } from './cni.js';
import { holdersOf } from './holders.js';
import { filtered, legOf } from './leg.js';
import { sourceCheckHop } from './links.js';
import { placesOf } from './locate.js';
import { sideBySide, unlessDoubted } from './merge.js';
import { type Place, showService } from './place.js';
import { deadEnd } from './route-fix.js';
import { exitsOf, showExit, tableOf } from './routes.js';
import { homeVpc, rangeOfVpc } from './vpc.js';

export const POD_NETWORK = 'pod network';

/** Whether it is a pod whose address the VPC does not know. */
export function isOffVpc(view: View, { pod, addresses: own }: Endpoint): boolean {
  if (!pod || pod.hostNetwork) return false;
  const vpcId = homeVpc(view);
  if (!rangeOfVpc(view, vpcId).overlaps(own)) return true;
  // An overlay's range may overlap the VPC's.
  return holdersOf(view, vpcId, own).held.length === 0 && !vpcCni(view) && tunnelOf(view) !== undefined;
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
    resource: `${to.pod?.namespace}/${to.pod?.name}`,
    summary: `The address of ${to.label}, ${address}, is in an overlay network that only nodes are part of, so ${from.label} cannot reach it on ${protocol}/${port}. No security group rule can help.`,
    evidence: [],
    propose: () => ({
      advice: `Run the pod with hostNetwork: true and dnsPolicy: ClusterFirstWithHostNet, on a port that is free on the nodes (not 10250), and admit that port in their security group. A load balancer can use instance targets instead.`,
    }),
  });
}

type Pair = { from: Place; to: Place };

function tunnelled(view: View, { from, to }: Pair): Hop[] {
  const { plugin = 'The network plugin', protocol = 'any', port = 0 } = tunnelOf(view) ?? {};
  const trip = { from, to, protocol, port, oneWay: protocol !== 'tcp' };
  const back = trip.oneWay ? legOf(view, { ...trip, from: to, to: from }).hops : [];
  const hops = [...legOf(view, trip).hops, ...back.filter(({ status }) => status !== 'allowed')];
  if (protocol !== 'any')
    return [allowed(POD_NETWORK, `${plugin} carries it between nodes on ${showService(trip)}`), ...hops];
  return unlessDoubted(
    [allowed(POD_NETWORK, 'carried between nodes, which allow each other everything'), ...hops],
    POD_NETWORK,
    {
      what: 'The nodes do not allow each other every protocol, and it is not known which one carries the pod network.',
      settle: `Find its encapsulation, and check that the nodes admit it from each other: ${shell('kubectl', 'get', 'daemonsets', '-A')}`,
    },
  );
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
  return { ...hop, findings: hop.findings?.map((finding) => ({ ...finding, propose: () => ({ advice }) })) };
}

function interfaceAt(view: View, node: Place): string {
  const all = view.inventory.list(networkInterfaces, homeVpc(view));
  return `${all.find(({ PrivateIpAddress }) => node.addresses.overlaps(addresses(PrivateIpAddress)))?.NetworkInterfaceId}`;
}
