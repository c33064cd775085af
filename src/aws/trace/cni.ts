import type { V1Container, V1DaemonSet } from '@kubernetes/client-node';
import type { View } from '../../inventory/view.js';
import { daemonSets } from '../../kubernetes/kinds/workloads.js';
import type { Trip } from './place.js';

/** How an overlay network carries pods' packets between nodes. */
export interface Tunnel extends Pick<Trip, 'protocol' | 'port'> {
  plugin: string;
}

const CALICO_IPIP: Tunnel = { plugin: 'Calico', protocol: 'ipip', port: 0 };
const CALICO_VXLAN: Tunnel = { plugin: 'Calico', protocol: 'udp', port: 4789 };
const CILIUM: Tunnel = { plugin: 'Cilium', protocol: 'udp', port: 8472 };

export const COMMON_TUNNELS: Tunnel[] = [CILIUM, CALICO_VXLAN, CALICO_IPIP];

const TUNNELS: [daemonSet: RegExp, tunnel: Tunnel][] = [
  [/^cilium$/, CILIUM],
  [/^(canal|kube-flannel.*)$/, { plugin: 'Flannel', protocol: 'udp', port: 8472 }],
  [/^weave-net$/, { plugin: 'Weave Net', protocol: 'tcp', port: 6783 }],
];

/** The containers of the VPC CNI, if the cluster runs it. */
export function vpcCni({ inventory }: View): V1Container[] | undefined {
  const daemonSet = inventory.find(daemonSets, 'kube-system', 'kube-system/aws-node');
  return daemonSet && containersOf(daemonSet);
}

export function cniSetting(view: View, name: string): string | undefined {
  return variableOf(vpcCni(view) ?? [], name);
}

/** The tunnel of the plugin that runs, as it is by default or as its variables say. Empty if there is no known plugin. */
export function tunnelsOf({ inventory }: View): Tunnel[] {
  const all = inventory.listing(daemonSets).items;
  const calico = all.find(({ metadata }) => metadata?.name === 'calico-node');
  if (!calico) {
    const found = TUNNELS.find(([pattern]) => all.some(({ metadata }) => pattern.test(`${metadata?.name}`)));
    return found ? [found[1]] : [];
  }
  const isOn = (name: string): boolean => /^(always|crosssubnet)$/i.test(variableOf(containersOf(calico), name) ?? '');
  if (isOn('CALICO_IPV4POOL_VXLAN')) return [CALICO_VXLAN];
  // Without the variables its IPPool objects decide, and it may be either.
  return isOn('CALICO_IPV4POOL_IPIP') ? [CALICO_IPIP] : [CALICO_IPIP, CALICO_VXLAN];
}

function containersOf({ spec }: V1DaemonSet): V1Container[] {
  return spec?.template?.spec?.containers ?? [];
}

function variableOf(containers: V1Container[], name: string): string | undefined {
  return containers.flatMap(({ env = [] }) => env).find((variable) => variable.name === name)?.value;
}
