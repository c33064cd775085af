import type { Report } from '../../src/index.js';
import { gkeSample } from '../../src/sample/gke.js';
import type { GkeOptions } from '../../src/sample/gke-options.js';
import type { KubernetesSample } from '../../src/sample/kubernetes.js';
import type { Workload } from '../../src/sample/kubernetes-workloads.js';

export interface Sample {
  kubernetes: KubernetesSample;
  replies(): object[];
}

/** `front/site` on the first node calls Service `back/ledger`, whose port 80 is port 8080 of a pod on the second. */
export function withApps<S extends Sample>(sample: S) {
  const { kubernetes } = sample;
  const [first, second] = kubernetes.nodes.slice(-2).map((node) => [node]);
  const site = kubernetes.addWorkload({ namespace: 'front', name: 'site', nodes: first });
  const ledger = kubernetes.addWorkload({
    namespace: 'back',
    name: 'ledger',
    nodes: second,
    ports: [{ name: 'http', containerPort: 8080 }],
  });
  const service = kubernetes.addService({ workload: ledger });
  return { sample, kubernetes, site, ledger, service };
}

export function gkeWithApps(options: GkeOptions = { networkPolicy: true }) {
  return withApps(gkeSample(options));
}

export function podOf({ namespace, pods }: Workload) {
  return `pod/${namespace}/${pods[0]?.metadata?.name}`;
}

export function addressOf({ pods }: Workload) {
  return `${pods[0]?.status?.podIP}`;
}

export function inNamespace(name: string, matchLabels?: object) {
  return {
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } },
    podSelector: matchLabels && { matchLabels },
  };
}

/** The causes' codes, or the verdict where there is no cause. */
export function outcomeOf({ causes, verdict }: Report) {
  return (
    causes
      .map(({ code }) => code)
      .sort()
      .join(' ') || verdict
  );
}
