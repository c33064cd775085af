import { expect, test } from 'vitest';
import type { ServiceOptions } from '../../../src/sample/kubernetes-services.js';
import { CLEAR, trace, without } from '../../support/trace.js';
import { addressOf, gkeWithApps, inNamespace, outcomeOf, podOf } from '../support.js';

function withService(options: Partial<ServiceOptions>) {
  const apps = gkeWithApps();
  const service = apps.kubernetes.addService({ workload: apps.ledger, name: 'books', ...options });
  const call = (port = 80, from = podOf(apps.site), to = 'service/back/books') =>
    trace(apps.sample.replies(), from, to, port);
  return { ...apps, service, call, slice: apps.kubernetes.endpointSlices.at(-1) };
}

test.each<[string, Partial<ServiceOptions>, string, string]>([
  ['a named targetPort', { ports: [{ name: 'web', port: 80, targetPort: 'http' }] }, CLEAR, 'leads to port 8080'],
  ['a name that no pod has', { ports: [{ port: 80, targetPort: 'web' }] }, 'target-port-mismatch', 'tcp/8080 (http)'],
  ['a number that no pod declares', { ports: [{ port: 80, targetPort: 9090 }] }, CLEAR, 'Only the pods know'],
  ['another port', { ports: [{ port: 81 }] }, 'service-port-mismatch', 'It has tcp/81'],
  ['another protocol', { ports: [{ port: 80, protocol: 'UDP' }] }, 'service-port-mismatch', 'It has udp/80'],
  ['a misspelt selector', { spec: { selector: { app: 'legder' } } }, 'no-ready-endpoints', 'they have app=ledger'],
  ['no ClusterIP', { spec: { clusterIP: 'None' } }, CLEAR, 'headless'],
  [
    'an ExternalName',
    { spec: { type: 'ExternalName', externalName: 'db.example.org' } },
    'inconclusive',
    'db.example.org',
  ],
  ['local traffic only', { spec: { internalTrafficPolicy: 'Local' } }, 'no-ready-endpoints', 'internalTrafficPolicy'],
])('a Service with %s', async (_name, options, outcome, text) => {
  const report = await withService(options).call();
  expect(outcomeOf(report)).toBe(outcome);
  expect(JSON.stringify(report)).toContain(text);
});

test('an endpoint with no conditions is ready, and an empty slice holds nulls', async () => {
  const { call, slice = {} } = withService({});
  Object.assign(slice, { endpoints: [{ addresses: ['10.20.0.2'] }] });
  expect(outcomeOf(await call())).toBe(CLEAR);
  Object.assign(slice, { endpoints: null, ports: null });
  expect(outcomeOf(await call())).toBe('no-ready-endpoints');
});

test('one replica that a policy closes is found among the others', async () => {
  const { sample, kubernetes, site } = gkeWithApps();
  const workload = kubernetes.addWorkload({
    namespace: 'back',
    name: 'index',
    replicas: 9,
    ports: [{ containerPort: 9200 }],
  });
  Object.assign(workload.pods[7]?.metadata?.labels ?? {}, { quarantine: 'yes' });
  kubernetes.addService({ workload });
  kubernetes.addNetworkPolicy('back', 'quarantine', { podSelector: { matchLabels: { quarantine: 'yes' } } });
  const { paths } = await trace(sample.replies(), podOf(site), 'service/back/index', 80);
  expect(paths.filter(({ status }) => status === 'denied').map(({ to }) => to)).toEqual([
    `pod back/${workload.pods[7]?.metadata?.name}`,
  ]);
  expect(paths.length).toBeLessThan(9);
});

test('a ClusterIP is followed from a pod, and is out of reach from outside', async () => {
  const { call, service, site } = withService({});
  expect((await call(80, addressOf(site), service.spec?.clusterIP)).paths[0]).toMatchObject({
    port: 8080,
    status: 'allowed',
  });
  expect(outcomeOf(await call(80, '10.20.30.9'))).toBe('route');
});

test.each([
  ['Cluster', 'network-policy-ingress'],
  ['Local', CLEAR],
])(
  "behind a node port with the traffic policy %s, a pod sees the node's address or the client's",
  async (externalTrafficPolicy, outcome) => {
    const { call, kubernetes, service } = withService({ type: 'NodePort', spec: { externalTrafficPolicy } });
    kubernetes.addNetworkPolicy('back', 'clients', {
      ingress: [{ from: [{ ipBlock: { cidr: '10.20.30.0/24' } }, inNamespace('front')] }],
    });
    expect(outcomeOf(await call(service.spec?.ports?.[0]?.nodePort, '10.20.30.9'))).toBe(outcome);
  },
);

test('a Local node port on a node with no pod is a fault only there', async () => {
  const { call, kubernetes, service } = withService({ type: 'NodePort', spec: { externalTrafficPolicy: 'Local' } });
  const dial = (index: number) =>
    call(service.spec?.ports?.[0]?.nodePort, '10.20.30.9', kubernetes.nodes.at(index)?.status?.addresses?.[0]?.address);
  expect([outcomeOf(await dial(-1)), outcomeOf(await dial(0))]).toEqual([CLEAR, 'no-ready-endpoints']);
});

test('a name that does not exist is a usage error with a suggestion', async () => {
  const { call, site } = withService({});
  await expect(call(80, podOf(site), 'service/back/boks')).rejects.toThrow('Did you mean back/books?');
  await expect(call(80, `${podOf(site)}x`)).rejects.toThrow(/There is no pod .* Did you mean front\/site-/);
});

test('without Kubernetes, machines are traced and pods are unknown', async () => {
  const { sample, site, ledger } = gkeWithApps();
  const report = await trace(sample.cloudReplies(), '10.20.30.9', `instance/${sample.instances[0]?.name}`, 22);
  expect([outcomeOf(report), report.notes.length]).toEqual([CLEAR, 1]);
  expect(outcomeOf(await trace(without(sample.replies(), 'Pod'), podOf(site), podOf(ledger), 8080))).toBe(
    'inconclusive',
  );
});
