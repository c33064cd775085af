import { type GkeSample, gkeSample } from '../gke.js';
import type { Incident } from './incident.js';

const WEBHOOK = 'validate.search.example.com';

export const blockedWebhook: Incident = {
  playbook: 'webhook-timeout',
  title: 'Every apply times out on an admission webhook',
  story:
    'An operator was installed on a private GKE cluster. Its pod is ready and its log is empty, yet no call reaches it.',
  error: `Error from server (InternalError): failed calling webhook "${WEBHOOK}": failed to call webhook: Post "https://search-operator.search.svc:443/validate?timeout=10s": context deadline exceeded`,
  answers: {},
  cause: 'firewall-ingress',
  replies: () => withOperator().replies(),
};

export const wrongControlPlaneRange: Incident = {
  playbook: 'gke-control-plane-range',
  title: "A firewall rule for GKE's control plane has no effect",
  story: "The rule that opens the webhook's port was copied from another cluster's Terraform, with its source range.",
  answers: {},
  cause: 'control-plane-range',
  replies() {
    const sample = withOperator();
    sample.addFirewall('atlas-master-to-webhooks', {
      sourceRanges: ['172.16.0.0/28'],
      targetTags: [sample.plan.nodeTag],
      allowed: [{ IPProtocol: 'tcp', ports: ['9443'] }],
    });
    return sample.replies();
  },
};

/** Its webhook listens on a port that GKE's own rule does not open. */
function withOperator(): GkeSample {
  const sample = gkeSample();
  const { kubernetes } = sample;
  const ports = [{ containerPort: 9443 }];
  const workload = kubernetes.addWorkload({ namespace: 'search', name: 'search-operator', ports });
  const service = kubernetes.addService({ workload, ports: [{ port: 443, targetPort: 9443 }] });
  kubernetes.addWebhook({ name: WEBHOOK, service });
  return sample;
}
