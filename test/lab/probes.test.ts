import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { gkeSample } from '../../src/sample/gke.js';
import { certificateFor } from '../support/certificate.js';
import { startGoogle } from '../support/google.js';
import { startKubeApiServer } from '../support/kube-apiserver.js';
import { freePort } from '../support/ports.js';
import { reportOf } from '../support/run.js';

const CONFIGURATIONS = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations';
const sample = gkeSample();
let lab: Awaited<ReturnType<typeof startKubeApiServer>>;
let google: Awaited<ReturnType<typeof startGoogle>>;

beforeAll(async () => {
  [lab, google] = await Promise.all([
    startKubeApiServer(sample.kubernetes, { callsWebhooks: true }),
    startGoogle(sample),
  ]);
});
afterAll(() => Promise.all([lab?.stop(), google?.stop()]));

async function probe(...args: string[]) {
  const { project, region, name } = sample.plan;
  const env = { ...google.env, KUBECONFIG: lab.kubeconfig(`gke_${project}_${region}_${name}`) };
  return (await reportOf([...args, '--probe'], { env })).probes[0];
}

async function admit(request, response) {
  const { apiVersion, kind, request: review } = await json(request);
  response.setHeader('content-type', 'application/json');
  response.end(JSON.stringify({ apiVersion, kind, response: { uid: review.uid, allowed: review.dryRun } }));
}

test("the API server's certificate is checked against the kubeconfig's authority", async () => {
  expect(await probe('--playbook', 'api-client-hangs')).toMatchObject({
    outcome: 'passed',
    detail: expect.stringContaining('certificate is valid'),
  });
});

test.each([
  ['passed', { handler: admit }],
  ['timeout', { handler: () => {} }],
  ['refused', { isClosed: true }],
  ['tls-failure', { handler: admit, isStranger: true }],
])('a dry run through a webhook on loopback: %s', async (outcome, { handler, isClosed, isStranger }) => {
  const [own, other] = await Promise.all([certificateFor('hook.test'), certificateFor('hook.test')]);
  const server = createServer(own, handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const name = `${outcome}.hooks.example.com`;
  const webhook = {
    name,
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    timeoutSeconds: 3,
    objectSelector: { matchLabels: { checked: outcome } },
    rules: [{ apiGroups: ['apps'], apiVersions: ['v1'], operations: ['CREATE'], resources: ['deployments'] }],
    clientConfig: {
      url: `https://127.0.0.1:${isClosed ? await freePort() : server.address().port}/`,
      caBundle: btoa((isStranger ? other : own).cert),
    },
  };
  await lab.api.call(CONFIGURATIONS, { method: 'POST', body: { metadata: { name }, webhooks: [webhook] } });
  onTestFinished(() => server.close().closeAllConnections());

  // The API server takes a new configuration up a moment later.
  await vi.waitFor(
    async () =>
      expect((await probe('--playbook', 'webhook-timeout', '--set', `webhook=${name}`)).outcome).toBe(outcome),
    { timeout: 60_000 },
  );
  expect((await lab.api.call('/apis/apps/v1/namespaces/default/deployments')).items).toEqual([]);
});
