import type { NatGateway, RouteTable } from '@aws-sdk/client-ec2';
import type { Proposal } from '../../fix/change.js';
import { clusterOf, type View } from '../../inventory/view.js';
import { addresses, showAddresses } from '../../net/addresses.js';
import { allowed, denied, type Hop } from '../../trace/path.js';
import { natGateways, routeTables } from '../kinds/network.js';
import { EPHEMERAL, outside, type Place, SOMEWHERE_PUBLIC } from './place.js';
import { type Departure, proposeRoute } from './route-fix.js';
import { showExit, tableOf } from './routes.js';
import { hasCluster, subnetOf } from './vpc.js';

const GATEWAY = 'internet gateway';

export function lacksPublicAddress({ shownAs }: Place): boolean {
  return shownAs?.isEmpty === true;
}

/** The gateway serves only addresses that have a public one, in subnets where Block Public Access lets it. */
export function gatewayHop({ near, far, exit, isReply }: Departure): Hop {
  const { SubnetId = '' } = near.subnet ?? {};
  if (lacksPublicAddress(near)) {
    return denied(GATEWAY, `no public address on ${near.label}`, {
      code: 'no-public-address',
      resource: isReply ? near.label : SubnetId,
      summary: isReply
        ? `There is no public address on ${near.label}, so nothing gets there from the internet, where ${far.label} is.`
        : `In ${SubnetId} there is no public address on ${near.label}, and so no way to ${far.label}.`,
      evidence: exit.via === 'igw' ? [`${showExit(exit)}, which serves only interfaces with a public address.`] : [],
      propose: () => ({
        advice: isReply
          ? 'Connect from inside the VPC or through a VPN, and give that address as the client; or put an internet-facing load balancer in front.'
          : 'Run it in a subnet that routes to a NAT gateway, or launch it with a public address.',
      }),
    });
  }
  const [from, to] = isReply ? [far, near] : [near, far];
  const detail = isReply || !near.shownAs ? exit.target : `${exit.target}, as ${showAddresses(near.shownAs)}`;
  return publicAccessHop(near, `${from.label} cannot reach ${to.label}`) ?? allowed(GATEWAY, detail);
}

/** Undefined where VPC Block Public Access lets this place use the internet gateway. */
export function publicAccessHop({ subnet, isNat }: Place, effect: string): Hop | undefined {
  const mode = subnet?.BlockPublicAccessStates?.InternetGatewayBlockMode;
  if (mode !== 'block-bidirectional' && (mode !== 'block-ingress' || isNat)) return undefined;
  return denied(GATEWAY, `Block Public Access is ${mode}`, {
    code: 'route',
    resource: `${subnet?.VpcId}`,
    summary: `VPC Block Public Access is ${mode} for ${subnet?.SubnetId}, so ${effect}.`,
    evidence: [],
    propose: () => ({
      advice:
        'It overrides every route and rule. Ask whoever set it to exclude the public subnets (aws ec2 create-vpc-block-public-access-exclusion).',
    }),
  });
}

/** A place as the internet sees it. */
export function seenOutside({ label, shownAs = SOMEWHERE_PUBLIC, ephemeral, isNat }: Place): Place {
  const seen = shownAs === SOMEWHERE_PUBLIC ? label : `${label} (seen as ${showAddresses(shownAs)})`;
  return { ...outside(seen, shownAs, ephemeral), leftBy: isNat ? 'nat' : 'own' };
}

/** The NAT gateway as the source of the next leg, or the hop at which it fails. A regional one has a table and no subnet. */
export function natOf(view: View, departure: Departure): { place: Place; table?: RouteTable } | { hop: Hop } {
  const { near, far, exit } = departure;
  const { VpcId, OwnerId } = exit.table;
  // Those who only share a VPC do not see its owner's gateways.
  const isShared = hasCluster(view) && OwnerId !== undefined && OwnerId !== (clusterOf(view).account || OwnerId);
  const nat = view.inventory[isShared ? 'get' : 'find'](natGateways, VpcId, exit.target);
  if (nat?.State !== 'available') {
    const state = nat?.State ?? 'gone';
    const summary = `Route table ${showExit(exit)}, a NAT gateway that is ${state}, so ${near.label} cannot reach ${far.label}.`;
    const propose = (): Proposal =>
      state === 'pending' ? { advice: 'Wait until it is available.' } : proposeRoute(view, departure, true);
    return { hop: natFault(exit.target, `is ${state}`, summary, propose) };
  }
  const place = natPlace(view, nat, near);
  const table = place.subnet
    ? tableOf(view, place.subnet)
    : view.inventory.find(routeTables, VpcId, `${nat.RouteTableId}`);
  return { place, table };
}

/** A NAT gateway that cannot reach the internet itself, given where its own subnet sends the packets. */
export function strandedNat(view: View, natId: string, first: Departure, { near, exit }: Departure): Hop | undefined {
  const isPrivate = exit.via === 'igw' && lacksPublicAddress(near);
  if (!isPrivate && !/^(nat|none)$/.test(exit.via)) return undefined;
  const fault = isPrivate
    ? 'is private, and has no public address'
    : `${near.subnet ? `stands in ${near.subnet.SubnetId}, whose table` : 'is regional, and its table'} ${exit.table.RouteTableId} has no route to an internet gateway`;
  const summary = `NAT gateway ${natId} ${fault}, so ${first.near.label} cannot reach ${first.far.label}.`;
  return natFault(natId, fault, summary, () => {
    const own = isPrivate ? {} : proposeRoute(view, { near, far: first.far, exit });
    return own.changes || (!isPrivate && !near.subnet) ? own : proposeRoute(view, first, true);
  });
}

function natFault(natId: string, fault: string, summary: string, propose: () => Proposal): Hop {
  return denied('NAT', `${natId} ${fault}`, { code: 'nat', resource: natId, summary, evidence: [], propose });
}

function natPlace(view: View, nat: NatGateway, client: Place): Place {
  const { VpcId, SubnetId, ConnectivityType, NatGatewayAddresses = [] } = nat;
  const own = addresses(NatGatewayAddresses.map(({ PrivateIp }) => PrivateIp));
  return {
    ...outside(`${client.label} through NAT`, own, EPHEMERAL.translated),
    subnet: SubnetId ? subnetOf(view, `${VpcId}`, SubnetId) : undefined,
    shownAs: addresses(ConnectivityType === 'private' ? [] : NatGatewayAddresses.map(({ PublicIp }) => PublicIp)),
    isNat: true,
  };
}
