import { remove } from 'es-toolkit';
import type { Fault } from './clusters.js';

// Each cloud reads its own part of these.
const ENFORCED = { cni: 'calico', dataplaneV2: true };
const CLUSTER_DNS = { dns: 'kube-dns' };

export const KUBERNETES_FAULTS: Record<string, Fault> = {
  "the webhook's Service is deleted": {
    code: 'service-missing',
    manual: true,
    make({ kubernetes, hook, plan }) {
      remove(kubernetes.services, (service) => service === hook.service);
      remove(kubernetes.endpointSlices, ({ metadata }) => metadata.namespace === plan.hook);
      return plan.hook;
    },
  },
  'the webhook calls another port': {
    code: 'service-port-mismatch',
    manual: true,
    make({ hook }) {
      hook.webhook.clientConfig.service.port = 7443;
      return '7443';
    },
  },
  "the webhook's pod is not ready": {
    code: 'no-ready-endpoints',
    manual: true,
    make: ({ kubernetes, plan }) => failPods(kubernetes, plan.hook, 'admission'),
  },
  'the webhook has no CA bundle': {
    code: 'ca-bundle',
    manual: true,
    make({ hook }) {
      hook.webhook.clientConfig.caBundle = undefined;
      return hook.webhook.name;
    },
  },
  'no DNS pod is ready': {
    code: 'no-ready-endpoints',
    plan: CLUSTER_DNS,
    manual: true,
    make: ({ kubernetes }) => failPods(kubernetes, 'kube-system', 'kube-dns'),
  },
  "none of the app's pods is ready": {
    code: 'no-ready-endpoints',
    manual: true,
    make: ({ kubernetes, plan }) => failPods(kubernetes, plan.app, plan.app),
  },
  "a policy denies the app's egress": {
    code: 'network-policy-egress',
    plan: { ...ENFORCED, ...CLUSTER_DNS },
    make({ kubernetes, plan }) {
      kubernetes.addNetworkPolicy(plan.app, 'lockdown', { policyTypes: ['Egress'] });
      return 'lockdown';
    },
  },
  'a policy lets DNS out over TCP only': {
    code: 'network-policy-egress',
    plan: { ...ENFORCED, ...CLUSTER_DNS },
    make({ kubernetes, plan }) {
      const egress = [{ ports: [{ protocol: 'TCP', port: 53 }] }];
      kubernetes.addNetworkPolicy(plan.app, 'tcp-only', { policyTypes: ['Egress'], egress });
      return 'tcp-only';
    },
  },
  'a policy shuts the app in': {
    code: 'network-policy-ingress',
    plan: { cni: 'calico', dataplaneV2: false, networkPolicy: true, trafficPolicy: 'Cluster' },
    make: ({ kubernetes, plan }) =>
      kubernetes.addNetworkPolicy(plan.app, 'closed', { policyTypes: ['Ingress'] }).metadata.name,
  },
  "a policy shuts out every client of the app's Local Service": {
    code: 'network-policy-ingress',
    plan: { ...ENFORCED, exposure: 'nlb', trafficPolicy: 'Local' },
    manual: true,
    make: ({ kubernetes, plan }) => kubernetes.addNetworkPolicy(plan.app, 'sealed', {}).metadata.name,
  },
  'a policy shuts the DNS pods in': {
    code: 'network-policy-ingress',
    plan: { ...ENFORCED, ...CLUSTER_DNS },
    make({ kubernetes }) {
      const podSelector = { matchLabels: { 'k8s-app': 'kube-dns' } };
      kubernetes.addNetworkPolicy('kube-system', 'quiet-dns', { podSelector, policyTypes: ['Ingress'] });
      return 'quiet-dns';
    },
  },
};

function failPods({ endpointSlices, pods }, namespace: string, service: string) {
  const slices = endpointSlices.filter(
    ({ metadata }) => metadata.namespace === namespace && metadata.labels['kubernetes.io/service-name'] === service,
  );
  for (const endpoint of slices.flatMap(({ endpoints }) => endpoints)) {
    endpoint.conditions.ready = false;
    pods.find(({ metadata }) => metadata.name === endpoint.targetRef.name).status.conditions[0].status = 'False';
  }
  return `${namespace}/${service}`;
}
