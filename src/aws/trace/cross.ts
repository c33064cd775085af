import { mapTogether } from '../../inventory/pending.js';
import { ifKnown, Unknown } from '../../inventory/unknown.js';
import { derived, type View } from '../../inventory/view.js';
import { type Addresses, ANYWHERE, addresses, familyOf, PUBLIC, showAddresses } from '../../net/addresses.js';
import { RangeSet } from '../../net/range-set.js';
import { shell } from '../../text/shell.js';
import { type Endpoint, type Flow, onSameNode } from '../../trace/endpoint.js';
import { allowed, amended, blames, denied, type Hop } from '../../trace/path.js';
import { machineAddresses } from '../cluster/machines.js';
import { dnsSupport } from '../kinds/network.js';
import { cniSetting } from './cni.js';
import { holderAt } from './holders.js';
import { alongside, type Leg, legOf } from './leg.js';
import { placesOf, vpcsFor } from './locate.js';
import { betweenNodes, isOffVpc, nodePlaces, POD_NETWORK, unreachableOverlay, usesRoutes } from './overlay.js';
import { narrowed, type Place, sitePlaces } from './place.js';
import { blocksOfVpc, hasCluster, homeVpc, rangeOfVpc } from './vpc.js';

const EXTERNAL_SNAT = 'AWS_VPC_K8S_CNI_EXTERNALSNAT';
const LINK_LOCAL = addresses('169.254.0.0/16');
const LINK_LOCAL_RESOLVER = addresses('169.254.169.253');

/** The hops of a flow through AWS, with pod addresses masqueraded or tunnelled as the cluster does. */
export function cross(view: View, flow: Flow): Leg {
  const { from, to } = flow;
  if (isOnOneNode(view, flow))
    return { hops: [allowed(POD_NETWORK, 'on the same node, so it meets no interface')], seen: [] };
  if (isOffVpc(view, to)) {
    const isReached = from.node ?? (machineAddresses(view).covers(from.addresses) || usesRoutes(view));
    return { hops: isReached ? betweenNodes(view, flow) : [unreachableOverlay(flow)], seen: [] };
  }
  const vpcIds = vpcsOf(view, flow);
  const unfiltered = unfilteredHop(view, flow, vpcIds[0]);
  if (unfiltered) return { hops: [unfiltered], seen: [] };

  const ways = placesOf(view, to, 'destination', vpcIds).flatMap((destination) =>
    sourcesFor(view, from, destination, vpcIds)
      .filter(
        ({ zonal, subnet }) =>
          !zonal || !destination.subnet || subnet?.AvailabilityZone === destination.subnet.AvailabilityZone,
      )
      .map((source) => ({ ...flow, from: source, to: destination })),
  );
  if (ways.length === 0)
    throw new Unknown({
      what: `No way leads from ${from.label} to ${to.label} that netdoctor can follow.`,
      settle: 'Trace the two addresses with VPC Reachability Analyzer.',
    });
  const { hops, seen } = alongside(mapTogether(ways, (trip) => legOf(view, trip)));
  return { hops: from.pod ? hops.map((hop) => withSnatSetting(view, hop)) : hops, seen };
}

/** Equal where the same groups, ACL and routes apply, to the endpoint and to its node. */
export function classOf(view: View, { addresses: own, pod, node }: Endpoint): string {
  if (!hasCluster(view)) return '';
  return `${keyAt(view, own)}|${pod && node ? nodeKey(view, node.address) : ''}|${pod?.hostNetwork}`;
}

const keyAt = (view: View, at: Addresses): string | undefined => holderAt(view, homeVpc(view), at.first ?? -1)?.key;
const nodeKey = derived((view: View, address: string) => keyAt(view, addresses(address)));

function vpcsOf(view: View, { from, to }: Flow): string[] {
  const isOfCluster = [from, to].some((end) => end.pod ?? sitePlaces(end));
  return isOfCluster && hasCluster(view) ? [homeVpc(view)] : vpcsFor(view, [from.addresses, to.addresses]);
}

function isOnOneNode(view: View, flow: Flow): boolean {
  const { from, to } = flow;
  const isSame =
    onSameNode(flow) || (from.node?.address && from.node.address === to.node?.address && !from.spread && !to.spread);
  return Boolean(isSame) && ![from, to].some((end) => hasStrictGroups(view, end));
}

// Security groups for pods: in strict mode, all of a pod's traffic passes its own interface.
function hasStrictGroups(view: View, { pod, addresses: own }: Endpoint): boolean {
  const isBranch = pod !== undefined && holderAt(view, homeVpc(view), own.first ?? -1)?.role === 'branch';
  return isBranch && cniSetting(view, 'POD_SECURITY_GROUP_ENFORCING_MODE') !== 'standard';
}

// Groups and ACLs see neither the VPC's resolver nor link-local addresses.
function unfilteredHop(view: View, { from, to, port }: Flow, vpcId: string | undefined): Hop | undefined {
  if (!vpcId || to.pod || !(from.pod || rangeOfVpc(view, vpcId).covers(from.addresses))) return undefined;
  const bases = blocksOfVpc(view, vpcId).map((block) => (addresses(block).first ?? 0) + 2);
  const resolvers = RangeSet.union([LINK_LOCAL_RESOLVER, RangeSet.of(bases.map((base) => [base, base]))]);
  if (port !== 53 || !resolvers.covers(to.addresses))
    return LINK_LOCAL.covers(to.addresses) ? allowed('route', 'link-local, which no group or ACL filters') : undefined;
  if (view.inventory.list(dnsSupport, vpcId)[0]?.Value !== false)
    return allowed('resolver', "the VPC's resolver, which no group or ACL filters");
  return denied('resolver', `enableDnsSupport is off in ${vpcId}`, {
    code: 'vpc-dns',
    resource: vpcId,
    summary: `${vpcId} has enableDnsSupport off, so its resolver ${showAddresses(to.addresses)} does not answer.`,
    evidence: [],
    propose: () => ({
      advice: 'Turn DNS resolution on for the VPC.',
      formats: {
        cli: shell('aws', 'ec2', 'modify-vpc-attribute', '--vpc-id', vpcId, '--enable-dns-support', '{"Value":true}'),
      },
    }),
  });
}

function sourcesFor(view: View, from: Endpoint, to: Place, vpcIds: string[]): Place[] {
  if (isMasqueraded(view, from, to)) return nodePlaces(view, from);
  // "Anywhere" means the internet, and so does a range with a public part for something that is dialled there.
  const isPublic = from.addresses.equals(ANYWHERE) || (to.behind && !from.site && from.addresses.overlaps(PUBLIC));
  const places = placesOf(view, from, 'source', vpcIds);
  const outer = places.filter((place) => !place.subnet && place.addresses.overlaps(PUBLIC));
  return isPublic && outer.length > 0 ? outer.map((place) => narrowed(place, PUBLIC)) : places;
}

// The VPC CNI keeps a pod's address inside the VPC, and gives it the node's for anything else.
function isMasqueraded(view: View, from: Endpoint, to: Place): boolean {
  const { pod, node } = from;
  if (!pod || pod.hostNetwork || !node) return false;
  if (isOffVpc(view, from)) return true;
  // A Fargate pod is its own node.
  if (to.subnet?.VpcId === homeVpc(view) || from.addresses.overlaps(addresses(node.address))) return false;
  if (hasStrictGroups(view, from) || cniSetting(view, EXTERNAL_SNAT) === 'true') return false;
  const excluded = cniSetting(view, 'AWS_VPC_K8S_CNI_EXCLUDE_SNAT_CIDRS')?.match(/[\d.]+\/\d+/g) ?? [];
  return !addresses(excluded.filter(familyOf)).covers(to.addresses);
}

// The node's public address would serve, if the pod were given it.
function withSnatSetting(view: View, hop: Hop): Hop {
  if (!blames(hop, 'no-public-address')) return hop;
  if (ifKnown(() => cniSetting(view, EXTERNAL_SNAT)) !== 'true') return hop;
  const why = `aws-node has ${EXTERNAL_SNAT}=true, so pods keep their own address and need a route to a NAT gateway.`;
  const advice = `Run the nodes in a subnet that routes to a NAT gateway. If they have public addresses, setting ${EXTERNAL_SNAT}=false works too.`;
  return amended(hop, ({ evidence }) => ({ evidence: [why, ...evidence], propose: () => ({ advice }) }));
}
