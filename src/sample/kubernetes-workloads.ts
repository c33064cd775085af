import type { V1Container, V1DaemonSet, V1Deployment, V1Node, V1Pod, V1PodSpec } from '@kubernetes/client-node';

export interface NodeOptions {
  name: string;
  address: string;
  labels?: Record<string, string>;
  providerId?: string;
  podCidr?: string;
  maxPods?: number;
  ready?: boolean;
}

export interface WorkloadOptions {
  namespace: string;
  name: string;
  kind?: 'Deployment' | 'DaemonSet';
  /** Of a Deployment; 1 by default. A DaemonSet has a pod on each node. */
  replicas?: number;
  /** `{ app: NAME }` by default. */
  labels?: Record<string, string>;
  ports?: V1Container['ports'];
  /** Where the pods run, in turn; by default on every node that is not of the control plane. */
  nodes?: V1Node[];
  ready?: boolean;
  /** Laid over the one container, and over the pod's spec (`hostNetwork`, `dnsPolicy`). */
  container?: Partial<V1Container>;
  spec?: Partial<V1PodSpec>;
}

export interface Workload {
  namespace: string;
  name: string;
  labels: Record<string, string>;
  object: V1Deployment | V1DaemonSet;
  pods: V1Pod[];
}

const TEMPLATE_HASH = '6b8f7c9d4';

export function sampleNode(options: NodeOptions): V1Node {
  const { name, address, labels, providerId, podCidr, maxPods = 110, ready = true } = options;
  return {
    metadata: { name, labels: { 'kubernetes.io/hostname': name, 'kubernetes.io/os': 'linux', ...labels } },
    spec: { providerID: providerId, podCIDR: podCidr },
    status: {
      addresses: [{ type: 'InternalIP', address }],
      allocatable: { pods: String(maxPods) },
      conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }],
      daemonEndpoints: { kubeletEndpoint: { Port: 10250 } },
    },
  };
}

/** A workload with one pod on each of `hosts`. */
export function sampleWorkload(options: WorkloadOptions, hosts: V1Node[], allot: (node: V1Node) => string): Workload {
  const { namespace, name, kind = 'Deployment', labels = { app: name }, ports, ready = true } = options;
  const podSpec = (): V1PodSpec => ({
    containers: [{ name, image: `registry.example/${name}:1.0`, ports, ...options.container }],
    dnsPolicy: 'ClusterFirst',
    ...options.spec,
  });
  const isDaemon = kind === 'DaemonSet';
  const owner = isDaemon ? { kind, name } : { kind: 'ReplicaSet', name: `${name}-${TEMPLATE_HASH}` };
  const pods = hosts.map((node, index): V1Pod => {
    const hostIP = node.status?.addresses?.[0]?.address;
    return {
      metadata: {
        namespace,
        name: `${owner.name}-${index.toString(36).padStart(5, 'x')}`,
        labels: { ...labels, [isDaemon ? 'controller-revision-hash' : 'pod-template-hash']: TEMPLATE_HASH },
        ownerReferences: [{ apiVersion: 'apps/v1', ...owner, uid: `${namespace}-${owner.name}`, controller: true }],
      },
      spec: { ...podSpec(), nodeName: node.metadata?.name },
      status: {
        phase: 'Running',
        hostIP,
        podIP: options.spec?.hostNetwork ? hostIP : allot(node),
        conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }],
      },
    };
  });

  const metadata = { namespace, name, labels: { ...labels } };
  const spec = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: podSpec() } };
  const [replicas, readyReplicas] = [pods.length, ready ? pods.length : 0];
  const scheduled = { desiredNumberScheduled: replicas, currentNumberScheduled: replicas, numberMisscheduled: 0 };
  const object = isDaemon
    ? { metadata, spec, status: { ...scheduled, numberReady: readyReplicas } }
    : { metadata, spec: { ...spec, replicas }, status: { replicas, readyReplicas } };
  return { namespace, name, labels, object, pods };
}
