import type { NatGateway } from '@aws-sdk/client-ec2';
import type { Proposal } from '../../fix/change.js';
import { clusterOf, type View } from '../../inventory/view.js';
import { addresses, showAddresses } from '../../net/addresses.js';
import { capitalise } from '../../text/words.js';
import { allowed, denied, type Hop } from '../../trace/path.js';
import { natGateways } from '../kinds/network.js';
import { EPHEMERAL, outside, type Place, SOMEWHERE_PUBLIC } from './place.js';
import { type Departure, proposeRoute } from './route-fix.js';
import { showExit } from './routes.js';
import { hasCluster, subnetOf } from './vpc.js';

const GATEWAY = 'internet gateway';

export function lacksPublicAddress({ shownAs }: Place): boolean {
  return shownAs?.isEmpty === true;
}

/** The gateway serves only addresses that have a public one, in subnets where Block Public Access lets it. */
export function gatewayHop({ near, far, exit, isReply }: Departure): Hop {
  const { SubnetId = '', BlockPublicAccessStates: states } = near.subnet ?? {};
  const mode = states?.InternetGatewayBlockMode ?? 'off';
  const effect = isReply ? `${far.label} cannot reach it from the internet` : `it cannot reach ${far.label}`;
  if (lacksPublicAddress(near)) {
    return denied(GATEWAY, `${near.label} has no public address`, {
      code: 'no-public-address',
      resource: isReply ? near.label : SubnetId,
      summary: isReply
        ? `${capitalise(near.label)} has no public address, so ${effect}.`
        : `In ${SubnetId}, ${near.label} has no public address, so ${effect}.`,
      evidence: exit.via === 'igw' ? [`${showExit(exit)}, which serves only interfaces with a public address.`] : [],
      propose: () => ({
        advice: isReply
          ? 'Connect from inside the VPC or through a VPN, and give that address as the client; or put an internet-facing load balancer in front.'
          : 'Run it in a subnet that routes to a NAT gateway, or launch it with a public address.',
      }),
    });
  }
  if (mode === 'block-bidirectional' || (mode === 'block-ingress' && !near.isNat)) {
    return denied(GATEWAY, `Block Public Access is ${mode}`, {
      code: 'route',
      resource: `${near.subnet?.VpcId}`,
      summary: `VPC Block Public Access is ${mode} for ${SubnetId}, which holds ${near.label}, so ${effect}.`,
      evidence: [],
      propose: () => ({
        advice: `It overrides every route and rule. Ask whoever set it for an exclusion of ${SubnetId} (aws ec2 create-vpc-block-public-access-exclusion).`,
      }),
    });
  }
  return allowed(GATEWAY, isReply || !near.shownAs ? exit.target : `${exit.target}, as ${showAddresses(near.shownAs)}`);
}

/** A place as the internet sees it. */
export function seenOutside({ label, shownAs = SOMEWHERE_PUBLIC, ephemeral, isNat }: Place): Place {
  const seen = shownAs === SOMEWHERE_PUBLIC ? label : `${label} (seen as ${showAddresses(shownAs)})`;
  return { ...outside(seen, shownAs, ephemeral), leftBy: isNat ? 'nat' : 'own' };
}

/** The NAT gateway as the source of the next leg, or the hop at which it fails. A regional one has no subnet. */
export function natOf(view: View, departure: Departure): { place: Place } | { hop: Hop } {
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
  return { place: natPlace(view, nat, near) };
}

/** A NAT gateway that cannot reach the internet itself, given where its own subnet sends the packets. */
export function strandedNat(view: View, natId: string, first: Departure, { near, exit }: Departure): Hop | undefined {
  const isPrivate = exit.via === 'igw' && lacksPublicAddress(near);
  if (!isPrivate && !/^(nat|none)$/.test(exit.via)) return undefined;
  const fault = isPrivate
    ? 'is private, and has no public address'
    : `stands in ${near.subnet?.SubnetId}, whose table ${exit.table.RouteTableId} has no route to an internet gateway`;
  const summary = `NAT gateway ${natId} ${fault}, so ${first.near.label} cannot reach ${first.far.label}.`;
  return natFault(natId, fault, summary, () => {
    const own = isPrivate ? {} : proposeRoute(view, { near, far: first.far, exit });
    return own.changes ? own : proposeRoute(view, first, true);
  });
}

function natFault(natId: string, fault: string, summary: string, propose: () => Proposal): Hop {
  return denied('NAT', `${natId} ${fault}`, { code: 'nat', resource: natId, summary, evidence: [], propose });
}

function natPlace(view: View, { VpcId, SubnetId, NatGatewayAddresses = [] }: NatGateway, client: Place): Place {
  const own = addresses(NatGatewayAddresses.map(({ PrivateIp }) => PrivateIp));
  return {
    ...outside(`${client.label} through NAT`, own, EPHEMERAL.translated),
    subnet: SubnetId ? subnetOf(view, `${VpcId}`, SubnetId) : undefined,
    shownAs: addresses(NatGatewayAddresses.map(({ PublicIp }) => PublicIp)),
    isNat: true,
  };
}
