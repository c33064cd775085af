import type { V1ValidatingWebhook } from '@kubernetes/client-node';
import type { Reply } from '../../inventory/kind.js';
import type { ProbeResult } from '../../net/dial.js';
import { messageOf } from '../../text/usage-error.js';
import { type KubernetesApi, StatusError } from '../api.js';
import { selects } from '../selectors.js';
import type { Webhook } from './webhooks.js';

const NAME = 'netdoctor-probe';
const POD = { containers: [{ name: NAME, image: 'pause' }] };
const WORKLOAD = {
  selector: { matchLabels: { app: NAME } },
  template: { metadata: { labels: { app: NAME } }, spec: POD },
};

/** The least that passes validation, which comes before validating webhooks are called. */
const SPECS: Record<string, object | undefined> = {
  configmaps: undefined,
  namespaces: undefined,
  pods: POD,
  services: { ports: [{ port: 80 }] },
  deployments: WORKLOAD,
  ingresses: { defaultBackend: { service: { name: NAME, port: { number: 80 } } } },
};

const FAILURES: [RegExp, ProbeResult['outcome']][] = [
  [/x509:|tls:/, 'tls-failure'],
  [/connection refused/, 'refused'],
  [/deadline exceeded|timeout exceeded|i\/o timeout|timed out|handshake timeout/i, 'timeout'],
];

/** Has the API server call the webhook, with a request that stores nothing. */
export async function callThrough(api: KubernetesApi, webhook: Webhook): Promise<ProbeResult> {
  if (webhook.kind === 'aggregated') return discover(api, webhook.name);
  if (webhook.kind !== 'admission')
    return notRun('Only stored objects of another version make the API server call it.');
  // Read whole: the inventory does not keep its rules.
  const plural = webhook.resource.split('.')[0]?.replace(/s?$/, 's');
  const configuration = await api.call(
    `/apis/admissionregistration.k8s.io/v1/${plural}/${webhook.configuration.metadata?.name}`,
  );
  const hook: V1ValidatingWebhook = configuration.webhooks.find(
    ({ name }: V1ValidatingWebhook) => name === webhook.name,
  );
  const request = hook.matchConditions?.length ? undefined : await requestFor(api, hook);
  if (!request) return notRun('No plain create is sure to match its rules, selectors and conditions.');

  const start = performance.now();
  const refusal = await api
    .call(request.path, { method: 'POST', query: { dryRun: 'All' }, body: request.body })
    .then(() => undefined, messageOf);
  if (refusal?.includes(`failed calling webhook "${hook.name}"`)) return failure(refusal);
  if (refusal?.includes(`webhook "${hook.name}" denied`))
    return { outcome: 'passed', detail: 'It answered, and turned the test object down.' };
  if (refusal) return notRun(`The dry run ended before it showed anything: ${refusal}`);
  if (!webhook.ignored) return { outcome: 'passed', detail: `It admitted a dry run of a ${request.body.kind}.` };
  return performance.now() - start >= (hook.timeoutSeconds ?? 10) * 1000
    ? { outcome: 'timeout', detail: 'The dry run waited out its timeoutSeconds.' }
    : notRun('The dry run did not wait, but failurePolicy Ignore hides any other failure.');
}

async function discover(api: KubernetesApi, name: string): Promise<ProbeResult> {
  const [version, ...group] = name.split('.');
  try {
    await api.call(`/apis/${group.join('.')}/${version}`);
    return { outcome: 'passed', detail: 'It answered through the API server.' };
  } catch (error) {
    if (error instanceof StatusError && error.status >= 500) return failure(error.message);
    throw error;
  }
}

async function requestFor(
  api: KubernetesApi,
  hook: V1ValidatingWebhook,
): Promise<{ path: string; body: Reply } | undefined> {
  const labels = hook.objectSelector?.matchLabels ?? {};
  const namespaces: Reply[] = (await api.call('/api/v1/namespaces')).items.map(({ metadata }: Reply) => metadata);
  const fitting = namespaces.filter((own) => selects(hook.namespaceSelector, own.labels)).map(({ name }) => name);
  const namespace = fitting.includes('default') ? 'default' : fitting[0];
  if (!selects(hook.objectSelector, labels)) return undefined;

  for (const { operations, apiGroups = [], apiVersions = [], resources = [], scope } of hook.rules ?? []) {
    if (!operations?.some((operation) => operation === 'CREATE' || operation === '*')) continue;
    const [group, version] = [
      apiGroups.includes('*') ? '' : apiGroups[0],
      apiVersions.includes('*') ? 'v1' : apiVersions[0],
    ];
    const root = group ? `/apis/${group}/${version}` : `/api/${version}`;
    const served: Reply[] = (await api.call(root).catch(() => ({}) as Reply)).resources ?? [];
    const matching = served.filter(
      ({ name, namespaced }) =>
        resources.some((written) => [name, '*', '*/*'].includes(written)) &&
        (group?.includes('.') || Object.hasOwn(SPECS, name)) &&
        !name.includes('/') &&
        scope !== (namespaced ? 'Cluster' : 'Namespaced') &&
        (namespaced ? namespace !== undefined : name !== 'namespaces' || selects(hook.namespaceSelector, labels)),
    );
    const [resource] = matching;
    if (!resource) continue;
    const body = {
      apiVersion: group ? `${group}/${version}` : version,
      kind: resource.kind,
      metadata: { generateName: `${NAME}-`, labels },
      spec: SPECS[resource.name],
    };
    return { path: `${root}${resource.namespaced ? `/namespaces/${namespace}` : ''}/${resource.name}`, body };
  }
  return undefined;
}

function failure(message: string): ProbeResult {
  return { outcome: FAILURES.find(([pattern]) => pattern.test(message))?.[1] ?? 'unavailable', detail: message };
}

function notRun(detail: string): ProbeResult {
  return { outcome: 'not-run', detail };
}
