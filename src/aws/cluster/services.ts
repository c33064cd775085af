import type { Enforcement, Nameservice } from '../../facts/cloud.js';
import { ifKnown } from '../../inventory/unknown.js';
import { clusterOf, type View } from '../../inventory/view.js';
import { configMaps, daemonSets, nodes } from '../../kubernetes/kinds/workloads.js';
import { familyOf } from '../../net/addresses.js';
import type { Endpoint } from '../../trace/endpoint.js';
import { dhcpOptions, dnsHostnames, dnsSupport, vpcs } from '../kinds/network.js';
import { cniSetting, vpcCni } from '../trace/cni.js';
import { hasCluster, homeVpc, resolverOf } from '../trace/vpc.js';
import { eksClusterOf } from './eks.js';
import { COMPUTE_TYPE } from './machines.js';

// What AWS itself provides to a cluster: DNS, and the enforcement of NetworkPolicies.

const MODE = 'NETWORK_POLICY_ENFORCING_MODE';
const SETTINGS = 'kube-system/amazon-vpc-cni';

/** The VPC CNI's own enforcement, which takes both its agent's flag and its controller's switch. */
export function enforcementOf(view: View): Enforcement | undefined {
  if (!hasCluster(view)) return undefined;
  prefetchPlugins(view);
  const flags = (vpcCni(view) ?? []).flatMap(({ command = [], args = [] }) => [...command, ...args]);
  if (!isAutoMode(view) && !flags.some((flag) => /^--enable-network-policy(=true)?$/.test(flag))) return undefined;
  const isOn =
    view.inventory.find(configMaps, SETTINGS, SETTINGS)?.data?.['enable-network-policy-controller'] === 'true';
  const closedBy = cniSetting(view, MODE) === 'strict' ? `${MODE}=strict` : undefined;
  return isOn ? { engine: 'the VPC CNI', ipBlockMatchesPods: true, skips, closedBy } : undefined;
}

function skips({ pod, node }: Endpoint): boolean {
  const labels = node?.labels ?? {};
  return pod?.ownerKind === undefined || labels[COMPUTE_TYPE] === 'fargate' || labels['kubernetes.io/os'] === 'windows';
}

export function nameserviceOf(view: View): Nameservice {
  ifKnown(() => view.inventory.prefetch(dnsSupport, homeVpc(view)));
  const nodeResolver = (): string => {
    const { own, usesVpc } = nameserversOf(view);
    return (!usesVpc && own[0]) || resolverOf(view, homeVpc(view));
  };
  return {
    get nodeResolver() {
      return nodeResolver();
    },
    // Auto Mode answers pods on their own node, and needs no kube-dns.
    get podResolver() {
      const isAll =
        isAutoMode(view) &&
        view.inventory.list(nodes).every(({ metadata }) => metadata?.labels?.[COMPUTE_TYPE] === 'auto');
      return isAll ? nodeResolver() : undefined;
    },
  };
}

/** What DHCP hands out: nameservers of one's own, and whether the VPC's resolver comes first. */
export function nameserversOf(view: View): { own: string[]; usesVpc: boolean } {
  const vpcId = homeVpc(view);
  const { DhcpOptionsId: id = 'default' } = view.inventory.get(vpcs, vpcId, vpcId);
  const options = id === 'default' ? [] : view.inventory.get(dhcpOptions, id, id).DhcpConfigurations;
  const servers = (options?.find(({ Key }) => Key === 'domain-name-servers')?.Values ?? []).map(
    ({ Value }) => `${Value}`,
  );
  const isVpcs = (server: string): boolean =>
    ['AmazonProvidedDNS', '169.254.169.253', resolverOf(view, vpcId)].includes(server);
  return {
    own: servers.filter((server) => familyOf(server) === 4 && !isVpcs(server)),
    usesVpc: isVpcs(servers[0] ?? 'AmazonProvidedDNS'),
  };
}

export function prefetchDns(view: View): void {
  for (const kind of [dnsSupport, dnsHostnames]) view.inventory.prefetch(kind, homeVpc(view));
}

export function prefetchForPods(view: View): void {
  ifKnown(() => homeVpc(view));
  prefetchPlugins(view);
}

// One read of all DaemonSets serves both the VPC CNI's settings and the search for other plugins.
function prefetchPlugins({ inventory }: View): void {
  inventory.prefetch(daemonSets);
  inventory.prefetch(configMaps, SETTINGS);
}

export function isAutoMode(view: View): boolean {
  return clusterOf(view).flavour === 'eks' && eksClusterOf(view).computeConfig?.enabled === true;
}
