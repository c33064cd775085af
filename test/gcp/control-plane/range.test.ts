import { describe, expect, test } from 'vitest';
import { diagnose } from '../../../src/index.js';
import { type GkeSample, gkeSample } from '../../../src/sample/gke.js';
import { EVERYTHING, outcomeOf, tcp } from '../../support/gke.js';
import { CLEAR } from '../../support/trace.js';

const run = (sample: GkeSample) => diagnose({ playbook: 'gke-control-plane-range', replies: sample.cloudReplies() });

test('the endpoint subnetwork comes first, then the block, then the subnet', async () => {
  const sample = gkeSample({ controlPlane: 'psc' });
  const config = sample.cluster.privateClusterConfig ?? {};
  const range = async () => (await run(sample)).answers.controlPlaneRange;
  Object.assign(config, {
    masterIpv4CidrBlock: '172.31.0.0/28',
    privateEndpointSubnetwork: sample.subnetworks[1]?.selfLink,
  });
  expect(await range()).toBe('172.20.8.0/28');
  config.privateEndpointSubnetwork = undefined;
  expect(await range()).toBe('172.31.0.0/28');
  config.masterIpv4CidrBlock = undefined;
  expect(await range()).toBe('10.20.0.0/19');
});

describe('a rule for another range', () => {
  const stale = { sourceRanges: ['172.16.0.0/28'], allowed: tcp('8443', '9443'), targetTags: ['gke-atlas'] };

  test('is a cause while its ports are closed to the real one', async () => {
    const sample = gkeSample();
    sample.addFirewall('allow-hooks', stale);
    expect((await run(sample)).causes).toMatchObject([
      { id: 'control-plane-range:allow-hooks', fix: { proven: true } },
    ]);
    sample.addFirewall('current', { ...stale, sourceRanges: ['172.20.8.0/28'] });
    expect(outcomeOf(await run(sample))).toBe(CLEAR);
  });

  test('is only a note where calls come through the tunnel', async () => {
    const sample = gkeSample({ controlPlane: 'psc' });
    sample.addFirewall('allow-hooks', stale);
    const report = await run(sample);
    expect(outcomeOf(report)).toBe(CLEAR);
    expect(report.notes.join()).toContain('allow-hooks (172.16.0.0/28)');
  });

  test("is a cause when it is the nodes' only way out to the control plane", async () => {
    const sample = gkeSample({ controlPlane: 'psc' });
    sample.addFirewall('lock', { direction: 'EGRESS', priority: 65000, denied: EVERYTHING });
    sample.addFirewall('gke-atlas-intra-cluster-egress', {
      direction: 'EGRESS',
      description: 'Managed by terraform gke module: Allow pods to communicate with each other and the master',
      destinationRanges: ['10.20.0.0/19', '10.64.0.0/11'],
      allowed: EVERYTHING,
      targetTags: ['gke-atlas'],
    });
    expect((await run(sample)).causes).toMatchObject([{ code: 'control-plane-range', fix: { proven: true } }]);
  });

  test.each([
    ['the private endpoint alone', (cluster) => `${cluster.privateClusterConfig.privateEndpoint}/32`],
    ['the public endpoint', (cluster) => `${cluster.privateClusterConfig.publicEndpoint}/32`],
    ['the Service range', (cluster) => cluster.servicesIpv4Cidr],
  ])('may name %s', async (_name, rangeOf) => {
    const sample = gkeSample();
    const rule = sample.addFirewall('webhooks', { ...stale, sourceRanges: [rangeOf(sample.cluster)] });
    expect((await run(sample)).causes).toMatchObject([{ code: 'control-plane-range', fix: { proven: true } }]);
    rule.sourceRanges = [sample.plan.controlPlaneRange];
    expect(outcomeOf(await run(sample))).toBe(CLEAR);
  });

  test.each([
    ['gke-old-0badc0de-master', { targetTags: ['gke-old-0badc0de-node'] }],
    ['git-webhooks', { sourceRanges: ['198.51.100.0/28'] }],
    ['jenkins-master', { sourceRanges: ['10.9.0.0/16'] }],
    ['bastion', { allowed: tcp('22', '443') }],
    ['switched-off', { disabled: true }],
  ])('is not what %s is', async (name, rule) => {
    const sample = gkeSample();
    sample.addFirewall(name, { ...stale, ...rule });
    expect(outcomeOf(await run(sample))).toBe(CLEAR);
  });
});

test.each([
  [
    '│ Error: Invalid index\n│ google_container_cluster.primary.private_cluster_config is empty list of object',
    'invalid-index',
  ],
  ['Error: Null value found in list\n  source_ranges = [local.cluster_subnet_cidr]', 'null-range'],
])('%j is explained before any cluster exists', async (error, bug) => {
  const report = await diagnose({ error, replies: gkeSample().cloudReplies().slice(1) });
  expect([outcomeOf(report), report.unknown]).toEqual([`terraform-module-bug:${bug}`, []]);
});
