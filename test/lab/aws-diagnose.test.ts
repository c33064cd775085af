import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { type Call, delay, deny, depthOf } from '../support/proxy.js';
import { netdoctor, reportOf, scratchFile, scratchFolder } from '../support/run.js';
import { buildEks, buildKops, leaveStaleClassic } from './support/aws-clusters.js';
import { from } from './support/aws-vpc.js';
import { isWrite, REGION, startMoto } from './support/moto.js';

const VPN = '192.0.2.0/24';

const moto = await startMoto();
const { env, proxy } = moto;
afterAll(() => moto.stop());
beforeEach(() => proxy.reset());

// The API has moved from a Classic Load Balancer to an NLB. The VPN's only rule is an old one, on port 80.
const kops = await buildKops(moto, { apiAccess: [] });
await moto.ec2.authorizeSecurityGroupIngress({ GroupId: kops.mastersId, IpPermissions: [from(VPN, 80)] });
await leaveStaleClassic(moto, kops.balancerName, [kops.masters.name], kops.vpc.public.subnetIds);
const eks = await buildEks(moto);

const inRegion = ['--region', REGION];
const onKops = [...inRegion, '--cluster', kops.name];
const hangs = ['--playbook', 'api-client-hangs', '--set', `client=${VPN}`];
const noBalancer = ['--error', `There is no ACTIVE Load Balancer named '${kops.balancerName}'.`];
const INCIDENTS = [
  { args: hangs, cause: `security-group-ingress:${kops.mastersId}` },
  { args: noBalancer, cause: `stale-classic-attachment:${kops.balancerName}` },
];
const idsOf = (report) => report.causes.map(({ id }) => id);
const keyOf = ({ name, path, body }: Call) => `${name} ${path} ${body}`;

describe.each(INCIDENTS)('$cause', ({ args, cause }) => {
  test('is found live, by reads alone, none made twice, at most 5 round trips deep', async () => {
    proxy.on(/./, delay(700));
    const report = await reportOf([...args, ...onKops], { env });
    expect(report).toMatchObject({ exitCode: 1, unknown: [], causes: [{ id: cause, fix: { proven: true } }] });
    expect(proxy.calls.filter(isWrite)).toEqual([]);
    expect(proxy.calls.map(keyOf)).toEqual([...new Set(proxy.calls.map(keyOf))]);
    expect(depthOf(proxy.calls)).toBeLessThanOrEqual(5);
  });
});

test('both are found in files that the aws CLI wrote', async () => {
  const folder = scratchFolder();
  const ec2 =
    'vpcs subnets route-tables network-acls security-groups network-interfaces internet-gateways nat-gateways instances';
  const commands = [
    ...ec2.split(' ').map((noun) => `ec2 describe-${noun}`),
    'autoscaling describe-auto-scaling-groups',
    'autoscaling describe-scaling-activities',
    'elb describe-load-balancers',
    'elbv2 describe-load-balancers',
    'elbv2 describe-target-groups',
    `elbv2 describe-tags --resource-arns ${kops.balancerArn}`,
    `elbv2 describe-listeners --load-balancer-arn ${kops.balancerArn}`,
    `elbv2 describe-load-balancer-attributes --load-balancer-arn ${kops.balancerArn}`,
    `elbv2 describe-target-health --target-group-arn ${kops.targetGroupArn}`,
    `elbv2 describe-target-group-attributes --target-group-arn ${kops.targetGroupArn}`,
  ];
  await Promise.all(commands.map((command, index) => moto.sh(`aws ${command} >${index}.json`, { cwd: folder })));
  proxy.reset();
  for (const { args, cause } of INCIDENTS) {
    const report = await reportOf([...args, '--snapshot', folder], { env });
    expect(report).toMatchObject({ exitCode: 1, unknown: [], causes: [{ id: cause, fix: { proven: true } }] });
  }
  expect(proxy.calls).toEqual([]);
});

test.each([kops, eks])('what collect saves of $name answers as the APIs do', async ({ name }) => {
  const file = `${scratchFolder()}/snapshot.json`;
  await netdoctor(['collect', file, ...inRegion, '--cluster', name], { env });
  for (const args of [hangs, ['--playbook', 'no-active-load-balancer']]) {
    const { verdict, causes, unknown } = await reportOf([...args, ...inRegion, '--cluster', name], { env });
    expect(await reportOf([...args, '--snapshot', file])).toMatchObject({ verdict, causes, unknown });
  }
});

test('the kubeconfig context chooses the cluster and the region', async () => {
  // The server is a closed loopback port, as with a tunnel that is down.
  const kubeconfig = scratchFile(
    'config',
    JSON.stringify({
      'current-context': 'mine',
      contexts: [{ name: 'mine', context: { cluster: eks.arn, user: 'me' } }],
      clusters: [{ name: eks.arn, cluster: { server: 'https://127.0.0.1:9' } }],
      users: [{ name: 'me', user: {} }],
    }),
  );
  const report = await reportOf(['--playbook', 'no-active-load-balancer', '--kubeconfig', kubeconfig], {
    env: { ...env, AWS_REGION: '' },
  });
  expect(report).toMatchObject({ exitCode: 0, target: { cluster: eks.name, location: REGION, context: 'mine' } });
});

test('one denied call leaves its check unknown, and names the action', async () => {
  proxy.on('elb:DescribeLoadBalancers', deny);
  const report = await reportOf([...noBalancer, ...onKops], { env });
  expect(report).toMatchObject({ exitCode: 3, causes: [] });
  expect(report.unknown).toMatchObject([{ what: 'AWS denied elasticloadbalancing:DescribeLoadBalancers.' }]);
  expect(report.ruledOut).not.toEqual([]);
});

test('listings are read to their last page, and tags 20 at a time', async () => {
  const Subnets = kops.vpc.public.subnetIds;
  for (let index = 0; index < 24; index++)
    await moto.elbv2.createLoadBalancer({ Name: `a-${index}`, Type: 'network', Subnets });
  const Listeners = [{ Protocol: 'TCP', LoadBalancerPort: 80, InstancePort: 80 }];
  for (const LoadBalancerName of ['first', 'second', 'last'])
    await moto.elb.createLoadBalancer({ LoadBalancerName, Subnets, Listeners });
  await moto.autoscaling.attachLoadBalancers({ AutoScalingGroupName: kops.nodes.name, LoadBalancerNames: ['last'] });
  proxy.on('elb:DescribeLoadBalancers', ({ body }, forward) => forward({ body: `${body}&PageSize=1` }));

  expect(idsOf(await reportOf([...noBalancer, ...onKops], { env }))).toEqual([INCIDENTS[1].cause]);
  expect(proxy.calls.filter(({ name }) => name === 'elb:DescribeLoadBalancers')).toHaveLength(3);
  proxy.reset();
  await netdoctor(['collect', `${scratchFolder()}/snapshot.json`, ...onKops], { env });
  const batches = proxy.calls
    .filter(({ name }) => name === 'elbv2:DescribeTags')
    .map(({ body }) => body.split('ResourceArns').length - 1);
  // The target group's tags share a call only if its listing comes back with that of the load balancers.
  expect(batches.sort()).toBeOneOf([
    [20, 6],
    [1, 20, 5],
  ]);
});

describe('bad input is one message and exit status 2', () => {
  const noKeys = { AWS_ACCESS_KEY_ID: '', AWS_SECRET_ACCESS_KEY: '' };
  const sso = `[profile work]
sso_start_url = https://sso.invalid/start
sso_region = ${REGION}
sso_account_id = 123456789012
sso_role_name = reader`;
  const withSso = { ...noKeys, AWS_CONFIG_FILE: scratchFile('config', sso) };

  test.each([
    ['no credentials', onKops, noKeys, /No AWS credentials were found\.\n.*aws configure/],
    [
      'no SSO login',
      [...onKops, '--profile', 'work'],
      withSso,
      /SSO login for profile work has expired.*\nRun: aws sso login --profile work/,
    ],
    [
      'an unknown profile',
      [...onKops, '--profile', 'wrok'],
      withSso,
      /no AWS profile wrok\. Did you mean work\?\n.*list-profiles/,
    ],
    [
      'no region',
      ['--profile', 'default'],
      { AWS_REGION: '', AWS_SHARED_CREDENTIALS_FILE: scratchFile('credentials', '') },
      /No AWS region is set\.\n.*--region/,
    ],
    ['a malformed region', ['--region', 'eu west'], {}, /eu west is not an AWS region/],
    [
      'a closed endpoint',
      onKops,
      { AWS_ENDPOINT_URL: 'http://127.0.0.1:9' },
      /could not be reached.*ECONNREFUSED.*\n.*AWS_ENDPOINT_URL/,
    ],
    [
      'an unknown cluster',
      [...inRegion, '--cluster', 'lab-ekz'],
      {},
      /no cluster lab-ekz in eu-west-1\. Did you mean lab-eks\?\n.*--cluster/,
    ],
    ['two clusters', inRegion, {}, /Several clusters fit: lab-eks .* lab.example.org .*\n.*--cluster/],
    ['an unknown group', [...onKops, '--set', 'group=nope'], {}, /no Auto Scaling group nope/],
  ])('%s', async (_about, args, more, message) => {
    const { exitCode, stdout, stderr } = await netdoctor([...noBalancer, ...args], { env: { ...env, ...more } });
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/\n\s+at /);
    expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: '' });
  });
});

test.each(INCIDENTS)('the printed command makes $cause go away', async ({ args }) => {
  await moto.sh((await reportOf([...args, ...onKops], { env })).causes[0].fix.formats.cli);
  expect(await reportOf([...args, ...onKops], { env })).toMatchObject({ causes: [], unknown: [] });
});
