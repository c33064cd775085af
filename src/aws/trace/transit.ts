import type { TransitGatewayRoute, TransitGatewayVpcAttachment } from '@aws-sdk/client-ec2';
import { sortBy } from 'es-toolkit';
import { attempt, type Gap, Unknown } from '../../inventory/unknown.js';
import { derived, type View } from '../../inventory/view.js';
import { type Addresses, addresses, PUBLIC, prefixLength } from '../../net/addresses.js';
import { shell } from '../../text/shell.js';
import { allowed, denied, type Hop, unknown } from '../../trace/path.js';
import { awsCommand } from '../kinds/define.js';
import { transitAttachments, transitGateways, transitRoutes, transitVpcAttachments } from '../kinds/links.js';
import { prefixListEntries } from '../kinds/network.js';
import type { Link } from './links.js';
import { sideBySide } from './merge.js';
import { narrowed, type Place, showPart } from './place.js';
import { type Departure, routeHopName } from './route-fix.js';
import { longestMatches, showExit } from './routes.js';
import { rangeOfVpc, subnetOf } from './vpc.js';

const HOP = 'transit gateway';
// SearchTransitGatewayRoutes gives no more than this in one reply.
const MOST_ROUTES = 1000;

type Attached = NonNullable<TransitGatewayRoute['TransitGatewayAttachments']>[number];

/** Follows the gateway's route tables where they can be read. They often belong to another account. */
export function throughTransit(view: View, departure: Departure): Link {
  const { near, exit } = departure;
  view.inventory.prefetch(transitAttachments);
  const hops = [allowed(routeHopName(departure), showExit(exit))];
  const link = attempt(() => {
    const own = attachmentOf(view, `${exit.table.VpcId}`, exit.target);
    const zones = (own.SubnetIds ?? []).map((id) => subnetOf(view, `${own.VpcId}`, id).AvailabilityZone);
    if (!zones.includes(near.subnet?.AvailabilityZone)) hops.push(zoneHop(transitVpcAttachments.id(own), near));
    return follow(view, departure, own);
  });
  if (!(link instanceof Unknown)) return { ...link, hops: [...hops, ...link.hops] };
  const gap = { ...link.gap, what: `The path leaves by ${exit.target}, and is not traced further. ${link.gap.what}` };
  return { hops: [...hops, unknown(HOP, gap)], honours: () => gap };
}

function follow(view: View, departure: Departure, own: TransitGatewayVpcAttachment): Link {
  const { near, exit } = departure;
  const far = narrowed(departure.far, exit.addresses);
  const { hop, next } = lookUp(view, transitVpcAttachments.id(own), far);
  const hops = [{ ...hop, notCovered: [`The network ACLs of the subnets in which ${exit.target} is attached.`] }];
  if (!next) return { hops };

  const { ResourceType: type, ResourceId: id = '', TransitGatewayAttachmentId: nextId = '' } = next;
  if (type === 'vpc' && !PUBLIC.covers(far.addresses) && rangeOfVpc(view, id).covers(far.addresses))
    return {
      hops,
      vpcId: id,
      honours: (direction) => direction === 'ingress' && honoursReferences(view, exit.target, [`${own.VpcId}`, id]),
    };
  if (type !== 'vpn' && type !== 'direct-connect-gateway') {
    const what = `${exit.target} hands traffic for ${far.label} to ${id} to pass on, which is not traced further.`;
    return { hops: [...hops, unknown(HOP, { what, settle: 'Trace it with VPC Reachability Analyzer.' })] };
  }
  const opposite = {
    ...lookUp(view, nextId, near).hop,
    notCovered: [`Routes and firewalls on the far side of ${id}.`],
  };
  return { hops: [...hops, opposite] };
}

function attachmentOf({ inventory }: View, vpcId: string, gatewayId: string): TransitGatewayVpcAttachment {
  const attachment = inventory
    .list(transitVpcAttachments, vpcId)
    .find(
      ({ TransitGatewayId, State = '' }) => TransitGatewayId === gatewayId && /^(available|modifying)$/.test(State),
    );
  if (attachment) return attachment;
  throw new Unknown({
    what: `No available attachment of ${vpcId} to it is listed.`,
    settle: `As the VPC's owner, run: ${shell(transitVpcAttachments.command(vpcId))}`,
  });
}

// What the table of the attachment through which packets enter does with them.
function lookUp(view: View, attachmentId: string, to: Place): { hop: Hop; next?: Attached } {
  const tableId = view.inventory.get(transitAttachments, undefined, attachmentId).Association
    ?.TransitGatewayRouteTableId;
  if (!tableId) {
    const command = shell(transitAttachments.command(undefined));
    throw new Unknown({
      what: `${attachmentId} shows no route table.`,
      settle: `As the gateway's owner, run: ${command}`,
    });
  }
  const matches = longestMatches(entriesOf(view, tableId), to.addresses);
  const hops = matches.map(({ entry, addresses: part }) => {
    const next = entry?.route.TransitGatewayAttachments?.[0];
    if (entry?.route.State === 'active' && next)
      return allowed(HOP, `${tableId} sends ${entry.block} to ${next.ResourceId}`);
    const detail = `${tableId} has ${entry ? `a blackhole route, ${entry.block}, for` : 'no route to'} ${showPart(to, part)}`;
    return denied(HOP, detail, {
      code: 'route',
      resource: tableId,
      summary: `Transit gateway route table ${detail}.`,
      evidence: [`Traffic that enters through ${attachmentId} uses this table.`],
      propose: () => ({
        advice: `Have the gateway's owner route ${to.label} in ${tableId}, or enable propagation from its attachment.`,
      }),
    });
  });
  const ways = matches.flatMap(
    ({ entry }) => (entry?.route.State === 'active' && entry.route.TransitGatewayAttachments?.[0]) || [],
  );
  if (ways.some(({ ResourceId }) => ResourceId !== ways[0]?.ResourceId))
    throw new Unknown({
      what: `${tableId} sends parts of ${to.label} different ways.`,
      settle: 'Trace a narrower range.',
    });
  return { hop: sideBySide(hops.map((hop) => [hop]))[0] as Hop, next: ways[0] };
}

const entriesOf = derived(
  ({ inventory }: View, tableId: string): { route: TransitGatewayRoute; block: string; range: Addresses }[] => {
    const routes = inventory.list(transitRoutes, tableId);
    if (routes.length === MOST_ROUTES)
      throw new Unknown({
        what: `${tableId} may have more routes than one search gives.`,
        settle: 'Check its route by hand.',
      });
    const entries = routes.flatMap((route) => {
      const listed = route.PrefixListId ? inventory.list(prefixListEntries, route.PrefixListId) : [];
      const blocks = [route.DestinationCidrBlock, ...listed.map(({ Cidr }) => Cidr)].flatMap((block) => block ?? []);
      return blocks.map((block) => ({ route, block, range: addresses(block) }));
    });
    return sortBy(entries, [({ block }) => -prefixLength(block), ({ route }) => route.PrefixListId !== undefined]);
  },
);

function zoneHop(attachmentId: string, near: Place): Hop {
  const zone = near.subnet?.AvailabilityZone;
  const input = { TransitGatewayAttachmentId: attachmentId, AddSubnetIds: [near.subnet?.SubnetId] };
  return denied(HOP, `${attachmentId} has no subnet in ${zone}`, {
    code: 'zone-not-enabled',
    resource: attachmentId,
    summary: `Transit gateway attachment ${attachmentId} has no subnet in ${zone}, so it carries nothing from ${near.label}.`,
    evidence: [],
    propose: () => ({
      advice: `Add a subnet in ${zone} to the attachment.`,
      formats: {
        cli: shell(awsCommand('ec2', 'ModifyTransitGatewayVpcAttachment', input)),
      },
    }),
  });
}

// Off by default on the gateway, and on by default on an attachment.
function honoursReferences(view: View, gatewayId: string, vpcIds: string[]): boolean | Gap {
  const honours = attempt(
    () =>
      view.inventory.get(transitGateways, undefined, gatewayId).Options?.SecurityGroupReferencingSupport === 'enable' &&
      vpcIds.every((id) => attachmentOf(view, id, gatewayId).Options?.SecurityGroupReferencingSupport !== 'disable'),
  );
  return honours instanceof Unknown ? honours.gap : honours;
}
