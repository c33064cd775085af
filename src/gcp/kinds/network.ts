import { fields } from '../../inventory/fields.js';
import { nameOf, pathOf } from '../links.js';
import { computeKind, type GcpKind, gcloud, locationFlags, type Resource } from './define.js';

export interface Network extends Resource {
  subnetworks?: string[];
  peerings?: Peering[];
  networkFirewallPolicyEnforcementOrder?: string;
}

export interface Peering {
  name: string;
  network: string;
  state?: string;
  stateDetails?: string;
  importCustomRoutes?: boolean;
  exportCustomRoutes?: boolean;
}

export interface Subnetwork extends Resource {
  network: string;
  ipCidrRange: string;
  secondaryIpRanges?: { rangeName: string; ipCidrRange: string }[];
  privateIpGoogleAccess?: boolean;
  purpose?: string;
  role?: string;
}

export interface Route extends Resource {
  network: string;
  destRange: string;
  priority?: number;
  tags?: string[];
  nextHopNetwork?: string;
  nextHopGateway?: string;
  nextHopPeering?: string;
  nextHopInstance?: string;
  nextHopIp?: string;
  nextHopIlb?: string;
  nextHopVpnTunnel?: string;
  nextHopHub?: string;
}

export interface Router extends Resource {
  network: string;
  nats?: Nat[];
  bgpPeers?: { name: string }[];
}

export interface Nat {
  name: string;
  type?: string;
  endpointTypes?: string[];
  natIpAllocateOption?: string;
  natIps?: string[];
  sourceSubnetworkIpRangesToNat?: string;
  subnetworks?: { name: string; sourceIpRangesToNat?: string[]; secondaryIpRangeNames?: string[] }[];
  minPortsPerVm?: number;
  maxPortsPerVm?: number;
  enableDynamicPortAllocation?: boolean;
  logConfig?: { enable?: boolean };
}

export interface RouterStatus {
  /** The routes that the network has learned by BGP. */
  bestRoutes?: Pick<Route, 'destRange' | 'priority' | 'nextHopIp' | 'nextHopVpnTunnel'>[];
  natStatus?: {
    name: string;
    autoAllocatedNatIps?: string[];
    userAllocatedNatIps?: string[];
    minExtraNatIpsNeeded?: number;
  }[];
}

/** Read one at a time, by its path. */
export const networks = computeKind<Network>('networks', {
  type: 'network',
  noun: 'networks',
  gcloud: 'networks',
  permissions: ['compute.networks.get'],
  global: true,
  fields: fields('subnetworks networkFirewallPolicyEnforcementOrder', {
    peerings: fields('name network state stateDetails importCustomRoutes exportCustomRoutes'),
  }),
});

/** Read by region. */
export const subnetworks = computeKind<Subnetwork>('subnetworks', {
  type: 'subnetwork',
  noun: 'subnets',
  gcloud: 'networks subnets',
  permissions: ['compute.subnetworks.list'],
  fields: fields('network ipCidrRange privateIpGoogleAccess purpose role', {
    secondaryIpRanges: fields('rangeName ipCidrRange'),
  }),
});

/** Read by network. */
export const routes = computeKind<Route>('routes', {
  type: 'route',
  noun: 'routes',
  gcloud: 'routes',
  permissions: ['compute.routes.list'],
  global: true,
  byNetwork: true,
  fields: fields(`description network destRange priority tags nextHopNetwork nextHopGateway nextHopPeering
    nextHopInstance nextHopIp nextHopIlb nextHopVpnTunnel nextHopHub`),
});

/** Read by region. */
export const routers = computeKind<Router>('routers', {
  type: 'router',
  noun: 'Cloud Routers',
  gcloud: 'routers',
  permissions: ['compute.routers.list'],
  fields: fields('description network', {
    bgpPeers: fields('name'),
    nats: fields(`name type endpointTypes natIpAllocateOption natIps sourceSubnetworkIpRangesToNat subnetworks
      minPortsPerVm maxPortsPerVm enableDynamicPortAllocation logConfig`),
  }),
});

/** Read by a router's path. */
export const routerStatus: GcpKind<RouterStatus> = {
  provider: 'gcp',
  name: 'gcp.routerStatus',
  noun: 'router status',
  permissions: ['compute.routers.get'],
  fields: {
    bestRoutes: fields('destRange priority nextHopIp nextHopVpnTunnel'),
    natStatus: fields('name autoAllocatedNatIps userAllocatedNatIps minExtraNatIpsNeeded'),
  },
  jq: '.result // {}',
  id: () => 'status',
  subjects: (inventory) => inventory.listing(routers).items.map(routers.id),
  recognise: ({ kind, result = {}, router }) =>
    kind === 'compute#routerStatusResponse' ? [{ items: [result], scope: pathOf(router) || undefined }] : [],
  async *fetch(api, router) {
    yield [(await api.call('compute', `${router}/getRouterStatus`)).result ?? {}];
  },
  command: (router) => gcloud(router, 'routers', 'get-status', nameOf(router), ...locationFlags(router)),
};
