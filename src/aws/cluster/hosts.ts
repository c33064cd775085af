import type { VpcEndpoint } from '@aws-sdk/client-ec2';
import { type Host, internetTarget, strangeTarget } from '../../facts/hosts.js';
import { directTarget, type World } from '../../facts/world.js';
import { mapTogether } from '../../inventory/pending.js';
import { clusterOf } from '../../inventory/view.js';
import { addresses } from '../../net/addresses.js';
import { shell } from '../../text/shell.js';
import { listOf } from '../../text/words.js';
import type { Endpoint } from '../../trace/endpoint.js';
import type { Finding } from '../../trace/finding.js';
import { denied, type Path, type Target } from '../../trace/path.js';
import { networkFlags } from '../changes/forms/cli.js';
import { networkInterfaces, subnets, vpcEndpoints } from '../kinds/network.js';
import { placesOf } from '../trace/locate.js';
import { type Place, SOMEWHERE_PUBLIC } from '../trace/place.js';
import { exitsOf, tableOf } from '../trace/routes.js';
import { homeVpc, prefixList } from '../trace/vpc.js';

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
  const services = needed.map((service) => serviceTarget(world, service, https(`the ${service} service`)));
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
    const usable = own.filter(({ State }) => State?.toLowerCase() === 'available');
    const front = usable.find(({ PrivateDnsEnabled }) => PrivateDnsEnabled);
    if (front) return directTarget(world, interfacesOf(world, front), protocol, port).reach(from);
    const routes = placesFor(world, from).flatMap(({ subnet }) => (subnet && tableOf(world, subnet).Routes) ?? []);
    const gateway = routes.find(({ GatewayId }) => usable.some(({ VpcEndpointId }) => VpcEndpointId === GatewayId));
    if (gateway?.DestinationPrefixListId)
      return directTarget(
        world,
        { label: name, addresses: prefixList(world, gateway.DestinationPrefixListId) },
        protocol,
        port,
      ).reach(from);
    if (!isCutOff(world, from)) return overInternet.reach(from);
    const hop = denied(
      'VPC endpoint',
      `none for ${service}, and no route to the internet`,
      missing(world, service, own, from),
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

function missing(world: World, service: string, unusable: VpcEndpoint[], from: Endpoint): Finding {
  const [vpcId, { location }] = [homeVpc(world), clusterOf(world)];
  const name = `com.amazonaws.${location}.${service}`;
  const model = endpointsOf(world).find(({ VpcEndpointType }) => VpcEndpointType === 'Interface');
  const tables = (): string[] => {
    const near = world.inventory
      .list(subnets, vpcId)
      .filter(({ SubnetId = '' }) => model?.SubnetIds?.includes(SubnetId));
    const all = [...near, ...placesFor(world, from).flatMap(({ subnet }) => subnet ?? [])];
    return [...new Set(all.map((subnet) => `${tableOf(world, subnet).RouteTableId}`))];
  };
  const placement = (): string[] =>
    service === 's3'
      ? ['Gateway', '--route-table-ids', ...tables()]
      : [
          'Interface',
          '--private-dns-enabled',
          '--subnet-ids',
          ...(model?.SubnetIds ?? []),
          '--security-group-ids',
          ...(model?.Groups ?? []).map(({ GroupId }) => `${GroupId}`),
        ];
  return {
    code: 'vpc-endpoint-missing',
    resource: `${vpcId}/${service}`,
    summary: `${vpcId} has no usable VPC endpoint for ${name}, and ${from.label} has no route to the internet.`,
    evidence: unusable.map((endpoint) => `${endpoint.VpcEndpointId} ${whyUnusable(endpoint)}.`),
    propose: () =>
      unusable.length > 0
        ? {
            advice: `Mend ${listOf(unusable.map(({ VpcEndpointId }) => `${VpcEndpointId}`))} with: aws ec2 modify-vpc-endpoint`,
          }
        : {
            advice: `Add the endpoint, placed like ${model?.VpcEndpointId}. An interface endpoint is charged by the hour.`,
            formats: {
              cli: shell(
                'aws',
                'ec2',
                'create-vpc-endpoint',
                networkFlags(world),
                '--vpc-id',
                vpcId,
                '--service-name',
                name,
                '--vpc-endpoint-type',
                placement(),
              ),
            },
          },
  };
}

function whyUnusable({ State, VpcEndpointType }: VpcEndpoint): string {
  if (State?.toLowerCase() !== 'available') return `is ${State}`;
  return VpcEndpointType === 'Gateway'
    ? "is not in this subnet's route table"
    : "has private DNS off, so the service's name does not lead to it";
}

function interfacesOf(world: World, { VpcEndpointId, ServiceName, NetworkInterfaceIds = [] }: VpcEndpoint): Endpoint {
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
