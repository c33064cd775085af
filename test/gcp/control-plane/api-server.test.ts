import { describe, expect, test } from 'vitest';
import { linkTo } from '../../../src/gcp/links.js';
import { diagnose } from '../../../src/index.js';
import { type GkeSample, gkeSample } from '../../../src/sample/gke.js';
import { addVm, outcomeOf } from '../../support/gke.js';
import { CLEAR, trace } from '../../support/trace.js';

const HOME = '198.51.100.33';
const PUBLIC = '203.0.113.120:443';
const PRIVATE = '172.20.8.2:443';
const REFUSED = 'endpoint-allow-list:atlas';
const OFFICE = { enabled: true, cidrBlocks: [{ cidrBlock: '192.0.2.0/26', displayName: 'office' }] };

// With the cloud's replies alone: the API server is what hangs.
const dial = (sample: GkeSample, client: string, endpoint?: string) =>
  diagnose({
    playbook: 'api-client-hangs',
    inputs: { client, ...(endpoint && { endpoint }) },
    replies: sample.cloudReplies(),
  });

describe('authorized networks', () => {
  test('the fix keeps the other entries', async () => {
    const sample = gkeSample();
    expect(outcomeOf(await dial(sample, HOME))).toBe(CLEAR);
    sample.cluster.masterAuthorizedNetworksConfig = OFFICE;
    expect(outcomeOf(await dial(sample, '192.0.2.9'))).toBe(CLEAR);
    expect((await dial(sample, HOME)).causes).toMatchObject([
      { id: REFUSED, fix: { proven: true, changes: [{ add: [`${HOME}/32`], keep: ['192.0.2.0/26'] }] } },
    ]);
  });

  test('the current field comes before the older one', async () => {
    const sample = gkeSample();
    sample.cluster.masterAuthorizedNetworksConfig = OFFICE;
    sample.cluster.controlPlaneEndpointsConfig = {
      ipEndpointsConfig: { authorizedNetworksConfig: { gcpPublicCidrsAccessEnabled: true } },
    };
    expect(outcomeOf(await dial(sample, HOME))).toBe(CLEAR);
  });

  test('a VM is seen at the address of its Cloud NAT', async () => {
    const sample = gkeSample();
    addVm(sample, 'ci', { address: '10.20.9.9' });
    sample.cluster.masterAuthorizedNetworksConfig = { ...OFFICE };
    expect((await dial(sample, '10.20.9.9', PUBLIC)).causes[0]?.fix.changes).toMatchObject([
      { add: ['203.0.113.121/32'] },
    ]);
    expect(outcomeOf(await dial(sample, '10.20.9.9', PRIVATE))).toBe(CLEAR);
    sample.cluster.masterAuthorizedNetworksConfig.gcpPublicCidrsAccessEnabled = true;
    expect(outcomeOf(await dial(sample, '10.20.9.9', PUBLIC))).toBe(CLEAR);
  });

  test.each([
    ['peering', undefined, REFUSED],
    ['psc', undefined, CLEAR],
    ['psc', true, REFUSED],
  ] as const)('on %s with enforcement %s, another subnet gets %s', async (controlPlane, enforced, outcome) => {
    const sample = gkeSample({ controlPlane });
    addVm(sample, 'bastion', { address: '10.99.0.2' });
    sample.cluster.masterAuthorizedNetworksConfig = { ...OFFICE, privateEndpointEnforcementEnabled: enforced };
    expect(outcomeOf(await dial(sample, '10.99.0.2'))).toBe(outcome);
    expect(outcomeOf(await trace(sample, `node/${sample.instances[0]?.name}`, 'control-plane', 443))).toBe(CLEAR);
  });
});

describe('endpoints', () => {
  test('the internet does not reach a private one, but may use the DNS endpoint', async () => {
    const sample = gkeSample();
    Object.assign(sample.cluster.privateClusterConfig ?? {}, { enablePrivateEndpoint: true });
    for (const endpoint of [undefined, PUBLIC, PRIVATE])
      expect(outcomeOf(await dial(sample, HOME, endpoint))).toBe('no-public-address:atlas');
    const dnsEndpointConfig = { endpoint: 'gke-7be4.us-east4.gke.goog', allowExternalTraffic: false };
    sample.cluster.controlPlaneEndpointsConfig = { dnsEndpointConfig };
    expect(outcomeOf(await dial(sample, HOME, `${dnsEndpointConfig.endpoint}:443`))).toBe(`${REFUSED}/dns-endpoint`);
    dnsEndpointConfig.allowExternalTraffic = true;
    expect(outcomeOf(await dial(sample, HOME, `${dnsEndpointConfig.endpoint}:443`))).toBe(CLEAR);
  });

  test('another region needs global access', async () => {
    const sample = gkeSample();
    addVm(sample, 'far', { address: '10.99.0.2', region: 'asia-east1' });
    expect((await dial(sample, '10.99.0.2', PRIVATE)).causes).toMatchObject([
      { id: 'route:atlas/global-access', fix: { proven: true } },
    ]);
  });

  test('peering is not transitive', async () => {
    const sample = gkeSample();
    sample.network.peerings?.push({ name: 'tools', network: linkTo('projects/t/global/networks/t'), state: 'ACTIVE' });
    sample.addRoute('from-tools', { destRange: '10.99.0.0/24', nextHopPeering: 'tools' });
    expect(outcomeOf(await dial(sample, '10.99.0.2', PRIVATE))).toBe('route:tools');
  });

  test('a client behind a VPN needs the peering to export its route', async () => {
    const sample = gkeSample();
    sample.addRoute('office', { destRange: '192.168.0.0/16', nextHopVpnTunnel: 'office' });
    expect((await dial(sample, '192.168.1.1', PRIVATE)).causes[0]?.summary).toContain('does not export custom routes');
    Object.assign(sample.network.peerings?.[0] ?? {}, { exportCustomRoutes: true });
    expect(outcomeOf(await dial(sample, '192.168.1.1', PRIVATE))).toBe('inconclusive');
  });

  test("an address that is not the cluster's is unknown", async () => {
    expect((await dial(gkeSample(), HOME, '203.0.113.7:443')).unknown[0]?.settle).toContain('get-credentials');
  });
});
