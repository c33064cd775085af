import type { V1Node } from '@kubernetes/client-node';
import type { Instance } from '../gcp/kinds/compute.js';
import { addressIn } from './gke-cluster.js';
import type { GkePlan } from './gke-options.js';
import { KubernetesSample } from './kubernetes.js';

/** A Node for each VM, and the system workloads that GKE runs for these options. */
export function gkeKubernetes(plan: GkePlan, instances: Instance[]): KubernetesSample {
  const allotted = new Map<V1Node, number>();
  const podAddress = (node: V1Node): string => {
    const offset = (allotted.get(node) ?? 1) + 1;
    allotted.set(node, offset);
    return addressIn(`${node.spec?.podCIDR}`, offset);
  };
  const kubernetes = new KubernetesSample({ podAddress, serviceRange: plan.serviceRange });
  for (const { name, networkInterfaces: [nic] = [] } of instances) {
    kubernetes.addNode({
      name,
      address: `${nic?.networkIP}`,
      podCidr: nic?.aliasIpRanges?.[0]?.ipCidrRange,
      providerId: `gce://${plan.project}/${plan.zone}/${name}`,
      labels: { 'cloud.google.com/gke-nodepool': 'main', 'topology.kubernetes.io/zone': plan.zone },
    });
  }

  const system = (name: string): { namespace: string; name: string; labels: Record<string, string> } => ({
    namespace: 'kube-system',
    name,
    labels: { 'k8s-app': name },
  });
  const daemon = (name: string, hostNetwork: boolean): unknown =>
    kubernetes.addWorkload({ ...system(name), kind: 'DaemonSet', spec: { hostNetwork, dnsPolicy: 'Default' } });
  kubernetes.addClusterDns({ name: 'kube-dns' });
  if (plan.controlPlane === 'psc') kubernetes.addWorkload({ ...system('konnectivity-agent'), replicas: 2 });
  if (plan.dnsCache) daemon('node-local-dns', !plan.dataplaneV2);
  if (plan.dataplaneV2) daemon('anetd', true);
  else if (plan.networkPolicy) daemon('calico-node', true);
  return kubernetes;
}
