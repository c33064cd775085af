import { Unknown } from '../../inventory/unknown.js';
import type { View } from '../../inventory/view.js';
import { addresses, showAddresses } from '../../net/addresses.js';
import { shell } from '../../text/shell.js';
import { listOf } from '../../text/words.js';
import { allowed, denied, type Hop, unknown } from '../../trace/path.js';
import { peerings, vpnConnections } from '../kinds/links.js';
import { networkInterfaces } from '../kinds/network.js';
import type { Trip } from './place.js';
import { type Departure, deadEnd, routeHopName } from './route-fix.js';
import { showExit } from './routes.js';
import { throughTransit } from './transit.js';

/** What comes of a route that does not lead to the internet. */
export interface Link {
  hops: Hop[];
  /** The VPC at the other end, if there is one. */
  vpcId?: string;
  honours?: Trip['honours'];
}

export function linkOf(view: View, departure: Departure): Link {
  const { exit } = departure;
  const name = routeHopName(departure);
  switch (exit.via) {
    case 'local':
      return {
        hops: departure.isReply ? [] : [allowed(name, `local to ${exit.table.VpcId}`)],
        vpcId: exit.table.VpcId,
      };
    case 'none':
    case 'blackhole':
      return { hops: [deadEnd(view, departure)] };
    case 'igw':
    case 'nat':
      return { hops: [deadEnd(view, departure, 'which does not lead to that private network')] };
    case 'pcx':
      return throughPeering(view, departure);
    case 'tgw':
      return throughTransit(view, departure);
    case 'vgw':
      return { hops: [throughVpn(view, departure)] };
    default:
      if (exit.via === 'vpce' && exit.route?.DestinationPrefixListId)
        return { hops: [allowed(name, showExit(exit), `The policy of gateway endpoint ${exit.target}.`)] };
      return { hops: [throughAppliance(view, departure)], honours: () => false };
  }
}

function throughPeering(view: View, departure: Departure): Link {
  const { exit } = departure;
  const { Status, AccepterVpcInfo, RequesterVpcInfo } = view.inventory.get(peerings, undefined, exit.target);
  const [near, far] =
    AccepterVpcInfo?.VpcId === exit.table.VpcId
      ? [AccepterVpcInfo, RequesterVpcInfo]
      : [RequesterVpcInfo, AccepterVpcInfo];
  if (Status?.Code !== 'active') {
    const accept = {
      advice: `Have the owner of ${AccepterVpcInfo?.VpcId} accept the peering.`,
      formats: {
        cli: shell(
          'aws',
          'ec2',
          'accept-vpc-peering-connection',
          '--vpc-peering-connection-id',
          exit.target,
          AccepterVpcInfo?.Region ? ['--region', AccepterVpcInfo.Region] : [],
        ),
      },
    };
    const proposal = Status?.Code === 'pending-acceptance' ? accept : undefined;
    return { hops: [deadEnd(view, departure, `which is ${Status?.Code}, not active`, proposal)] };
  }
  const range = addresses([far, ...(far?.CidrBlockSet ?? [])].map((block) => block?.CidrBlock));
  if (!range.isEmpty && !range.overlaps(exit.addresses)) {
    const why = `which reaches only ${showAddresses(range)}, as peering is not transitive`;
    return { hops: [deadEnd(view, departure, why)] };
  }
  return {
    hops: [allowed(routeHopName(departure), `${showExit(exit)}, a peering with ${far?.VpcId}`)],
    vpcId: far?.VpcId,
    honours: () => near?.Region === far?.Region,
  };
}

function throughVpn(view: View, departure: Departure): Hop {
  const { exit } = departure;
  const name = routeHopName(departure);
  const connections = view.inventory
    .listing(vpnConnections)
    .items.filter(({ VpnGatewayId, State }) => VpnGatewayId === exit.target && State === 'available');
  const tunnels = connections.flatMap((connection) => connection.VgwTelemetry ?? []);
  if (tunnels.length > 0 && tunnels.every(({ Status }) => Status === 'DOWN')) {
    const ids = connections.map(vpnConnections.id);
    return unknown(name, {
      what: `Every tunnel of ${listOf(ids)} is down. Unless Direct Connect serves ${exit.target} too, nothing gets through.`,
      settle: `See why: ${shell('aws', 'ec2', 'describe-vpn-connections', '--vpn-connection-ids', ids, '--query', 'VpnConnections[].VgwTelemetry')}`,
    });
  }
  return allowed(name, showExit(exit), `Routes and firewalls on the far side of ${exit.target}.`);
}

function throughAppliance(view: View, departure: Departure): Hop {
  const { exit, far } = departure;
  const name = routeHopName(departure);
  const eni = view.inventory
    .listing(networkInterfaces, exit.table.VpcId)
    .items.find(
      ({ NetworkInterfaceId, Attachment }) =>
        NetworkInterfaceId === exit.target || (Attachment?.InstanceId === exit.target && !Attachment.DeviceIndex),
    );
  if (eni?.SourceDestCheck) return sourceCheckHop(name, `${eni.NetworkInterfaceId}`, `${showExit(exit)}`, far.label);
  throw new Unknown({
    what: `${showExit(exit)}, which netdoctor does not see through: the path to ${far.label} is not traced further.`,
    settle: `Check the rules and routes of ${exit.target} by hand, or with VPC Reachability Analyzer.`,
  });
}

/** An interface drops packets that are not for its own addresses, until it is told not to. */
export function sourceCheckHop(name: string, eniId: string, context: string, label: string): Hop {
  const command = shell(
    'aws',
    'ec2',
    'modify-network-interface-attribute',
    '--network-interface-id',
    eniId,
    '--no-source-dest-check',
  );
  return denied(name, `${eniId} has its source/destination check on`, {
    code: 'source-dest-check',
    resource: eniId,
    summary: `Interface ${eniId} has its source/destination check on, so it drops the packets that it should forward for ${label}.`,
    evidence: [`${context}.`],
    propose: () => ({
      advice: 'Turn the check off, and have whatever launches the instance do so too.',
      formats: { cli: command },
    }),
  });
}
