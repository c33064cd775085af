import type { VpcEndpoint } from '@aws-sdk/client-ec2';
import { type Host, internetTarget, strangeTarget } from '../../facts/hosts.js';
import { directTarget, type World } from '../../facts/world.js';
import { mapTogether } from '../../inventory/pending.js';
import { Unknown } from '../../inventory/unknown.js';
import { clusterOf } from '../../inventory/view.js';
import { addresses } from '../../net/addresses.js';
import { shell } from '../../text/shell.js';
import type { Endpoint } from '../../trace/endpoint.js';
import { denied, type Path, type Target } from '../../trace/path.js';
import { networkInterfaces, vpcEndpoints } from '../kinds/network.js';
import { placesOf } from '../trace/locate.js';
import { outside, type Place, SOMEWHERE_PUBLIC, sited } from '../trace/place.js';
import { exitsOf, tableOf } from '../trace/routes.js';
import { homeVpc, prefixList } from '../trace/vpc.js';
import { isAvailable, missingEndpoint } from './endpoint-fix.js';
import { isOnFargate } from './machines.js';

const HTTPS = 443;

/** The hosts of AWS's services, with the name that a VPC endpoint has for each. */
const SERVICES: [host: RegExp, service: string][] = [
  [/^api\.ecr\./, 'ecr.api'],
  [/\.dkr\.ecr\./, 'ecr.dkr'],
  [/(?:^|\.)s3[.-]/, 's3'],
  [/^([a-z\d-]+)\.[a-z]{2}(?:-[a-z]+)+-\d\.amazonaws\.com$/, '$1'],
];

export function hostTarget(world: World, host: Host): Target {
  const { location } = clusterOf(world);
  const isOwnRegion = host.name.endsWith(`${location}.amazonaws.com`);
  const [pattern, service] = (isOwnRegion && SERVICES.find(([candidate]) => candidate.test(host.name))) || [];
  if (!pattern || !service) return strangeTarget(world, host, SOMEWHERE_PUBLIC);
  return serviceTarget(world, service === '$1' ? host.name.replace(pattern, service) : service, host);
}

/** What a new machine calls before it can become a Node. */
export function joinTargets(world: World): Target[] {
  const needed = clusterOf(world).flavour === 'eks' ? ['ec2', 'ecr.api', 'ecr.dkr', 's3'] : ['ec2', 's3'];
  const https = (name: string): Host => ({ name, protocol: 'tcp', port: HTTPS });
  const services = needed.map((service): Target => {
    const target = serviceTarget(world, service, https(`the ${service} service`));
    // AWS makes a Fargate node's interface itself.
    return { ...target, reach: (from) => (service === 'ec2' && isOnFargate(from) ? [] : target.reach(from)) };
  });
  if (clusterOf(world).flavour === 'eks') return services;
  // kops downloads its binaries, unless the cluster is cut off on purpose and has them mirrored.
  const downloads = internetTarget(world, https('the download sites of kops'), SOMEWHERE_PUBLIC);
  return [...services, { ...downloads, reach: (from) => (isCutOff(world, from) ? [] : downloads.reach(from)) }];
}

// An interface endpoint takes over the name for the whole VPC, so a closed one breaks calls even where NAT works.
function serviceTarget(world: World, service: string, host: Host): Target {
  const { protocol, port, name } = host;
  const overInternet = internetTarget(world, host, SOMEWHERE_PUBLIC);
  const reach = (from: Endpoint): Path[] => {
    const own = endpointsOf(world).filter(({ ServiceName }) =>
      ServiceName?.endsWith(`.${clusterOf(world).location}.${service}`),
    );
    const usable = own.filter(isAvailable);
    const front = usable.find(
      ({ PrivateDnsEnabled, VpcEndpointType }) => PrivateDnsEnabled && VpcEndpointType !== 'Gateway',
    );
    if (front) return directTarget(world, interfacesOf(world, front), protocol, port).reach(from);
    const routes = placesFor(world, from).flatMap(({ subnet }) => (subnet && tableOf(world, subnet).Routes) ?? []);
    const gateway = routes.find(({ GatewayId }) => usable.some(({ VpcEndpointId }) => VpcEndpointId === GatewayId));
    const prefixListId = gateway?.DestinationPrefixListId;
    if (prefixListId) {
      const place = { ...outside(name, prefixList(world, prefixListId)), prefixListId };
      return directTarget(world, sited(name, [place]), protocol, port).reach(from);
    }
    if (!isCutOff(world, from)) return overInternet.reach(from);
    const hop = denied(
      'VPC endpoint',
      `none for ${service}, and no route to the internet`,
      missingEndpoint(world, {
        service,
        unusable: own,
        all: endpointsOf(world),
        from: from.label,
        places: placesFor(world, from),
      }),
    );
    return [{ from: from.label, to: name, protocol, port, hops: [hop] }];
  };
  return { ...overInternet, reach };
}

/** With no default route and some endpoints, the VPC is meant to do without the internet. */
export function isCutOff(world: World, from: Endpoint): boolean {
  const exits = placesFor(world, from).flatMap(({ subnet }) =>
    subnet ? exitsOf(world, tableOf(world, subnet), SOMEWHERE_PUBLIC) : [],
  );
  return (
    exits.every(({ via }) => via === 'none') &&
    endpointsOf(world).some(({ VpcEndpointType }) => VpcEndpointType === 'Interface')
  );
}

function interfacesOf(world: World, { VpcEndpointId, ServiceName, NetworkInterfaceIds = [] }: VpcEndpoint): Endpoint {
  if (NetworkInterfaceIds.length === 0)
    throw new Unknown({
      what: `VPC endpoint ${VpcEndpointId} shows no network interface, so its groups are not known.`,
      settle: `Check that it has a subnet: ${shell(vpcEndpoints.command(homeVpc(world)))}`,
    });
  const held = mapTogether(NetworkInterfaceIds, (id) => world.inventory.get(networkInterfaces, homeVpc(world), id));
  return {
    label: `VPC endpoint ${VpcEndpointId} (${ServiceName})`,
    addresses: addresses(held.map((eni) => eni.PrivateIpAddress)),
  };
}

function endpointsOf(world: World): VpcEndpoint[] {
  return world.inventory.list(vpcEndpoints, homeVpc(world)).filter(({ State }) => !/^delet/i.test(`${State}`));
}

// A pod leaves by its node's subnet.
function placesFor(world: World, from: Endpoint): Place[] {
  const sender =
    from.pod && from.node ? { label: from.label, addresses: addresses(from.node.address), node: from.node } : from;
  return placesOf(world, sender, 'source', [homeVpc(world)]);
}
