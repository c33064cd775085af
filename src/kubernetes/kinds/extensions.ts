import type {
  V1APIService,
  V1CustomResourceDefinition,
  V1MutatingWebhookConfiguration,
  V1ValidatingWebhookConfiguration,
} from '@kubernetes/client-node';
import { fields, Only } from '../../inventory/fields.js';
import { type KubernetesKind, kubernetesKind } from './define.js';

const SERVICE = fields('namespace name port');
// A URL's path may hold a token.
const CLIENT = fields('caBundle', { url: /^[a-z]+:\/\/[^/?#]*/, service: SERVICE });
const WEBHOOKS = { webhooks: fields('name failurePolicy timeoutSeconds', { clientConfig: CLIENT }) };

export const validatingWebhooks: KubernetesKind<V1ValidatingWebhookConfiguration> = kubernetesKind(
  'validatingWebhooks',
  {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    plural: 'validatingwebhookconfigurations',
    noun: 'validating webhooks',
    fields: WEBHOOKS,
  },
);

export const mutatingWebhooks: KubernetesKind<V1MutatingWebhookConfiguration> = kubernetesKind('mutatingWebhooks', {
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'MutatingWebhookConfiguration',
  plural: 'mutatingwebhookconfigurations',
  noun: 'mutating webhooks',
  fields: WEBHOOKS,
});

export const apiServices: KubernetesKind<V1APIService> = kubernetesKind('apiServices', {
  apiVersion: 'apiregistration.k8s.io/v1',
  kind: 'APIService',
  plural: 'apiservices',
  noun: 'APIServices',
  fields: {
    spec: fields('caBundle insecureSkipTLSVerify', { service: SERVICE }),
    status: { conditions: new Only(/^Available$/, 'type', fields('type status reason message')) },
  },
});

export const customResourceDefinitions: KubernetesKind<V1CustomResourceDefinition> = kubernetesKind(
  'customResourceDefinitions',
  {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    plural: 'customresourcedefinitions',
    noun: 'CustomResourceDefinitions',
    fields: {
      spec: { versions: fields('name'), conversion: fields('strategy', { webhook: { clientConfig: CLIENT } }) },
    },
  },
);
