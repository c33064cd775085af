import { afterAll, beforeEach, expect, test } from 'vitest';
import { cutAfter, deny, errorAnswer, hang, throttle } from '../support/proxy.js';
import { netdoctor, reportOf, scratchFolder } from '../support/run.js';
import { CLIENT, INCIDENTS, resourcesOf } from './support/aws-incidents.js';
import { from } from './support/aws-vpc.js';
import { isWrite, REGION, startMoto } from './support/moto.js';

const AUTHORIZE = 'ec2:AuthorizeSecurityGroupIngress';

const moto = await startMoto();
const { proxy, ec2 } = moto;
afterAll(() => moto.stop());
beforeEach(() => proxy.reset());

let built = 0;

async function stage(incident) {
  const name = `${incident}-${++built}`;
  const { args, vpc } = await INCIDENTS.find((one) => one.name === incident).build(moto, {
    name,
    prefix: `10.${built}`,
  });
  const env = { ...moto.env, XDG_STATE_HOME: scratchFolder() };
  const applying = [...args, '--region', REGION, '--cluster', name, '--apply', '--yes'];
  const resources = () => resourcesOf(moto, name, vpc.id);
  const before = await resources();
  return {
    name,
    before,
    resources,
    GroupId: before.groups.find(({ GroupName }) => GroupName.startsWith('masters'))?.GroupId,
    start: () => netdoctor(applying, { env }),
    apply: () => reportOf(applying, { env }),
    undo: () => netdoctor(['undo', '--yes'], { env }),
  };
}

const writeOf = (name) => (call) => call.name === name && isWrite(call);

test('a denial shows in the dry run, and nothing is written', async () => {
  const { apply } = await stage('inbound-rule');
  proxy.on(AUTHORIZE, deny);
  expect(await apply()).toMatchObject({
    exitCode: 4,
    applied: { message: expect.stringContaining(`denied ${AUTHORIZE}`) },
  });
  expect(proxy.calls.filter(isWrite)).toEqual([]);
});

test('throttling and a lost answer make one rule, and applying again writes nothing', async () => {
  const { apply, undo, resources, before } = await stage('inbound-rule');
  proxy.on(writeOf(AUTHORIZE), throttle, 1);
  proxy.on((call) => writeOf(AUTHORIZE)(call) && proxy.calls.filter(isWrite).length === 2, cutAfter);
  expect(await apply()).toMatchObject({ exitCode: 0, applied: { state: 'verified' } });
  expect(proxy.calls.filter(isWrite)).toHaveLength(3);
  proxy.reset();
  expect((await apply()).exitCode).toBe(0);
  expect(proxy.calls.filter(isWrite)).toEqual([]);
  await undo();
  expect(await resources()).toEqual(before);
});

test('undo cleans up after a kill between a write and its answer', async () => {
  const { start, undo, resources, before } = await stage('acl-entries');
  const running = start();
  proxy.on(isWrite, async (call, forward) => {
    await forward();
    running.kill('SIGKILL');
    return hang(call, forward);
  });
  expect((await running).signal).toBe('SIGKILL');
  expect(await resources()).not.toEqual(before);
  proxy.reset();
  expect((await undo()).exitCode).toBe(0);
  expect(await resources()).toEqual(before);
});

test('an edit since the diagnosis stops the fix', async () => {
  const { apply, GroupId } = await stage('inbound-rule');
  const edit = () => ec2.authorizeSecurityGroupIngress({ GroupId, IpPermissions: [from('203.0.113.0/24', 22)] });
  proxy.on('ec2:DescribeSecurityGroups', (_call, forward) => forward().finally(edit), 1);
  expect(await apply()).toMatchObject({
    exitCode: 4,
    applied: { message: expect.stringContaining('changed since the diagnosis') },
  });
  expect(proxy.calls.filter(isWrite)).toEqual([]);
});

test('undo leaves a rule that someone has made their own', async () => {
  const { apply, undo, resources, GroupId } = await stage('inbound-rule');
  await apply();
  const theirs = { ...from(CLIENT, 443), IpRanges: [{ CidrIp: CLIENT, Description: 'the VPN, for good' }] };
  await ec2.updateSecurityGroupRuleDescriptionsIngress({ GroupId, IpPermissions: [theirs] });
  const edited = await resources();
  expect(await undo()).toMatchObject({ exitCode: 4, stdout: expect.stringContaining('Someone has changed') });
  expect(await resources()).toEqual(edited);
});

test('undo keeps an entry that someone has added to the allow-list since', async () => {
  const { apply, undo, resources, name } = await stage('allow-list');
  await apply();
  const resourcesVpcConfig = { publicAccessCidrs: ['198.51.100.0/24', CLIENT, '203.0.113.0/24'] };
  await moto.sh(
    `aws eks update-cluster-config --name ${name} --resources-vpc-config '${JSON.stringify(resourcesVpcConfig)}'`,
  );
  expect((await undo()).exitCode).toBe(0);
  expect((await resources()).endpoint.publicAccessCidrs).toEqual(['198.51.100.0/24', '203.0.113.0/24']);
});

test('an EKS update that is accepted and then fails is a failure', async () => {
  const { apply } = await stage('allow-list');
  proxy.on(/update-config$/, () => ({ body: { update: { id: 'u', status: 'InProgress' } } }));
  proxy.on(/\/updates\//, () => ({
    body: { update: { status: 'Failed', errors: [{ errorMessage: 'No free addresses.' }] } },
  }));
  expect(await apply()).toMatchObject({
    exitCode: 4,
    applied: { message: expect.stringContaining('No free addresses.') },
  });
});

test('undo deletes a route whose old target AWS no longer accepts', async () => {
  const { apply, undo, resources } = await stage('other-route');
  proxy.on('ec2:DescribeRouteTables', async (_call, forward) => {
    const answer = await forward();
    const { NatGateways } = await ec2.describeNatGateways({});
    const gone = NatGateways.filter(({ State }) => State === 'deleted').map(({ NatGatewayId }) => NatGatewayId);
    // moto leaves such a route active.
    const routes = String(answer.body).split('<item>');
    const body = routes.map((route) =>
      gone.some((id) => route.includes(id)) ? route.replace('>active<', '>blackhole<') : route,
    );
    return { ...answer, body: body.join('<item>') };
  });
  expect((await apply()).exitCode).toBe(0);
  proxy.on('ec2:ReplaceRoute', (call) => errorAnswer(call, 400, 'InvalidNatGatewayID.NotFound'));
  expect((await undo()).exitCode).toBe(0);
  expect(JSON.stringify((await resources()).tables)).not.toContain('nat-');
});
