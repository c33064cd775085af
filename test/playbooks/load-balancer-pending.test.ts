import { describe, expect, it } from 'vitest';
import { diagnose } from '../../src/index.js';
import { eksSample } from '../../src/sample/aws-eks.js';
import { kopsSample } from '../../src/sample/aws-kops.js';
import { addApp } from '../../src/sample/balancers.js';
import { addAlbIngress, addController } from '../../src/sample/balancers-aws.js';
import { expectCauses, expectClear, runner, setTag } from '../support/causes.js';

const run = runner('load-balancer-pending');
const [ALB, NLB] = ['alb.ingress.kubernetes.io/', 'service.beta.kubernetes.io/aws-load-balancer-'];
const [ELB, INTERNAL] = ['kubernetes.io/role/elb', 'kubernetes.io/role/internal-elb'];
const PUBLIC = { [`${ALB}scheme`]: 'internet-facing' };

function waitingIngress(annotations = {}, controller = {}, className: string | null = 'alb') {
  const eks = eksSample();
  if (controller) addController(eks, controller);
  const { service } = addApp(eks.kubernetes);
  const options = {
    service,
    className: className ?? undefined,
    annotations: { [`${ALB}target-type`]: 'ip', ...annotations },
  };
  return Object.assign(eks, { ingress: eks.kubernetes.addIngress(options), service });
}

function waitingService(sample, annotations = {}, options = {}) {
  return Object.assign(sample, addApp(sample.kubernetes, { type: 'LoadBalancer', annotations, ...options }));
}

/** The twin of a fault: nothing explains the wait, and nothing is unknown. */
async function expectUnexplained(sample, inputs = {}) {
  expect(await run(sample, inputs)).toMatchObject({ verdict: 'inconclusive', causes: [], unknown: [] });
}

describe('who takes it', () => {
  it('is clear once the Ingress has its address, whatever its old Events say', async () => {
    const eks = eksSample();
    addController(eks);
    const { ingress } = addAlbIngress(eks);
    eks.kubernetes.addEvent({ kind: 'Ingress', object: ingress, reason: 'FailedDeployModel', message: 'AccessDenied' });
    expectClear(await run(eks));
    expect((await run(eks, { ingress: 'store/front' })).notes[0]).toContain('has its address');
  });

  it.each([
    ['has no ready pod', { ready: false }],
    ['watches namespace other only', { args: ['--watch-namespace=other'] }],
  ])('finds a controller that %s', async (why, controller) => {
    expect(expectCauses(await run(waitingIngress({}, controller)), 'wrong-controller').said).toContain(why);
    await expectUnexplained(waitingIngress());
  });

  it('finds an Ingress with no class, unless a class is the default', async () => {
    const eks = waitingIngress({}, {}, null);
    expect(expectCauses(await run(eks), 'wrong-controller').fixText).toContain('ingressClassName to alb');
    eks.kubernetes.ingressClasses[0].metadata.annotations = { 'ingressclass.kubernetes.io/is-default-class': 'true' };
    await expectUnexplained(eks);
  });

  it("leaves another controller's Ingress alone, and says so when it is named", async () => {
    const eks = waitingIngress({ 'kubernetes.io/ingress.class': 'nginx' });
    expectClear(await run(eks));
    expect((await run(eks, { ingress: 'store/front' })).unknown[0].what).toContain('another controller');
  });

  it('finds a Service that the cloud provider skips and no controller takes', async () => {
    const annotations = { [`${NLB}type`]: 'external', [`${NLB}nlb-target-type`]: 'ip' };
    const eks = waitingService(eksSample(), annotations);
    expect(expectCauses(await run(eks), 'wrong-controller').said).toContain('not installed');
    addController(eks);
    await expectUnexplained(eks);
    delete annotations[`${NLB}nlb-target-type`];
    expect(expectCauses(await run(eks), 'wrong-controller').fixText).toContain('nlb-target-type');
  });

  it("needs Auto Mode for its class, and then no controller's pods", async () => {
    const eks = waitingService(eksSample(), {}, { spec: { loadBalancerClass: 'eks.amazonaws.com/nlb' } });
    expectCauses(await run(eks), 'wrong-controller');
    eks.cluster.kubernetesNetworkConfig.elasticLoadBalancing = { enabled: true };
    await expectUnexplained(eks);
  });

  it('names the annotations that the cloud provider ignores', async () => {
    const cause = expectCauses(
      await run(waitingService(kopsSample(), { [`${NLB}scheme`]: 'internal' })),
      'wrong-controller',
    );
    expect(cause.said).toContain(`${NLB}scheme=internal`);
    expect(cause.fixText).toContain(`${NLB}internal=true`);
    await expectUnexplained(waitingService(kopsSample(), { [`${NLB}scheme`]: 'internet-facing' }));
  });

  it('knows that a Classic carries no UDP', async () => {
    expectCauses(await run(waitingService(kopsSample(), {}, { protocol: 'UDP' })), 'wrong-controller');
    await expectUnexplained(waitingService(kopsSample(), { [`${NLB}type`]: 'nlb' }, { protocol: 'UDP' }));
  });

  it('refuses a name that does not exist', async () => {
    await expect(run(waitingIngress(), { ingress: 'store/frnt' })).rejects.toThrow('Did you mean store/front?');
  });
});

describe('subnets', () => {
  const untag = (subnets, key) => {
    for (const subnet of subnets) setTag(subnet, key);
  };

  it('tags the private subnets for the scheme that an Ingress defaults to', async () => {
    const eks = waitingIngress();
    untag(eks.privateSubnets, INTERNAL);
    const cause = expectCauses(await run(eks), 'subnet-role-tag');
    expect(cause.fix.changes.map(({ resourceId }) => resourceId)).toEqual(
      eks.privateSubnets.map(({ SubnetId }) => SubnetId),
    );
    expect(cause.fixText).toContain('scheme=internet-facing');
    expect(cause.evidence).toHaveLength(6);
  });

  it('follows --default-load-balancer-scheme', async () => {
    const eks = waitingIngress({}, { args: ['--default-load-balancer-scheme=internet-facing'] });
    untag(eks.privateSubnets, INTERNAL);
    await expectUnexplained(eks);
  });

  it('lets IngressClassParams outrank the annotation', async () => {
    const eks = waitingIngress(PUBLIC);
    untag(eks.privateSubnets, INTERNAL);
    eks.kubernetes.ingressClasses[0].spec.parameters = { kind: 'IngressClassParams', name: 'inner' };
    const params = {
      apiVersion: 'elbv2.k8s.aws/v1beta1',
      kind: 'IngressClassParams',
      metadata: { name: 'inner' },
      spec: { scheme: 'internal' },
    };
    expectCauses(await run(eks, {}, { replies: [...eks.replies(), params] }), 'subnet-role-tag');
  });

  it('takes only 1 or nothing as the value of a role tag', async () => {
    const eks = waitingIngress(PUBLIC);
    for (const subnet of eks.publicSubnets) setTag(subnet, ELB, 'true');
    expect(expectCauses(await run(eks), 'subnet-role-tag').said).toContain(`${ELB}=true`);
    for (const subnet of eks.publicSubnets) setTag(subnet, ELB, '');
    await expectUnexplained(eks);
  });

  it('falls back on routes from v2.13, until one subnet is tagged', async () => {
    const eks = waitingIngress(PUBLIC, { version: 'v2.13.0' });
    untag(eks.publicSubnets, ELB);
    await expectUnexplained(eks);
    setTag(eks.publicSubnets[0], ELB, '1');
    expect(expectCauses(await run(eks), 'too-few-zones').fix.changes).toHaveLength(2);
  });

  it('cannot tell the fallback where the image names no version', async () => {
    const eks = waitingIngress(PUBLIC, { version: 'latest' });
    untag(eks.publicSubnets, ELB);
    const report = await run(eks);
    expect(report.causes).toEqual([]);
    expect(report.unknown[0].what).toContain('names no version');
  });

  it.each([
    [[], ['subnet-other-cluster']],
    [['--feature-gates=SubnetsClusterTagCheck=false'], []],
  ])("with %j, judges another cluster's subnets as %j", async (args, codes) => {
    const eks = waitingIngress(PUBLIC, { args });
    for (const subnet of eks.publicSubnets) setTag(subnet, 'kubernetes.io/cluster/older', 'shared');
    expectCauses(await run(eks), ...codes);
  });

  it('needs 8 free addresses in two zones', async () => {
    const eks = waitingIngress(PUBLIC);
    eks.publicSubnets[0].AvailableIpAddressCount = 7;
    eks.publicSubnets[1].AvailableIpAddressCount = 8;
    await expectUnexplained(eks);
    eks.publicSubnets[1].AvailableIpAddressCount = 7;
    expectCauses(await run(eks), 'subnet-full', 'subnet-full');
  });

  it('needs one zone for an NLB', async () => {
    const eks = waitingService(eksSample(), {}, { spec: { loadBalancerClass: 'service.k8s.aws/nlb' } });
    addController(eks);
    untag(eks.privateSubnets.slice(1), INTERNAL);
    await expectUnexplained(eks);
  });

  it('takes named subnets in place of tags', async () => {
    const eks = waitingIngress();
    untag(eks.privateSubnets, INTERNAL);
    const name = (...names) => Object.assign(eks.ingress.metadata.annotations, { [`${ALB}subnets`]: names.join(', ') });
    const [first, second] = eks.privateSubnets;
    name(first.SubnetId, `orders-private-${second.AvailabilityZone}`);
    await expectUnexplained(eks);
    name(first.SubnetId);
    expectCauses(await run(eks), 'too-few-zones');
    name(first.SubnetId, second.SubnetId, eks.publicSubnets[0].SubnetId);
    expect(expectCauses(await run(eks), 'too-few-zones').said).toContain('second one');
    name(first.SubnetId, 'subnet-0dead');
    expectCauses(await run(eks), 'subnet-missing');
  });

  it('finds a private subnet with the public role tag', async () => {
    const eks = waitingIngress(PUBLIC);
    setTag(eks.publicSubnets[0], ELB);
    setTag(eks.privateSubnets[0], ELB, '1');
    expect(expectCauses(await run(eks), 'subnet-role-mismatch').said).toContain(eks.privateSubnets[0].SubnetId);
  });

  it('has the cloud provider go by routes, and not by role tags or free addresses', async () => {
    const kops = waitingService(kopsSample());
    untag(kops.publicSubnets, ELB);
    await expectUnexplained(kops);
    kops.publicSubnets[0].AvailableIpAddressCount = 3;
    expectCauses(await run(kops), 'subnet-full');
    kops.publicTable.Routes.splice(1, 1);
    expect(expectCauses(await run(kops), 'no-public-subnet').fixText).toContain(`${NLB}internal=true`);
    kops.service.metadata.annotations[`${NLB}internal`] = 'true';
    await expectUnexplained(kops);
  });

  it('works from the error alone when Kubernetes cannot be read', async () => {
    const eks = eksSample();
    untag(eks.publicSubnets, ELB);
    const error = "Failed build model due to couldn't auto-discover subnets: unable to discover at least one subnet";
    const report = await diagnose({ error, replies: eks.cloudReplies() });
    expect(expectCauses(report, 'subnet-role-tag')).toMatchObject({
      id: `subnet-role-tag:${ELB}`,
      fix: { proven: true },
    });
    expect((await diagnose({ error, replies: eksSample().cloudReplies() })).causes).toEqual([]);
  });
});

describe('targets, groups and Events', () => {
  it('finds instance targets in front of a ClusterIP', async () => {
    const eks = waitingIngress({ [`${ALB}target-type`]: 'instance' });
    expect(expectCauses(await run(eks), 'target-type').fixText).toContain(`${ALB}target-type=ip`);
    eks.service.spec.ports[0].nodePort = 30500;
    await expectUnexplained(eks);
  });

  it('names a denied action and its role, until a success follows', async () => {
    const eks = waitingIngress();
    const add = (event, lastTimestamp) =>
      Object.assign(eks.kubernetes.addEvent({ kind: 'Ingress', object: eks.ingress, ...event }), { lastTimestamp });
    const message =
      'AccessDenied: User: arn:aws:sts::210987654321:assumed-role/orders-balancers/17 is not authorized to perform: ec2:CreateSecurityGroup';
    add({ reason: 'FailedDeployModel', message }, '2026-03-01T10:00:00Z');
    expect(expectCauses(await run(eks), 'controller-permissions').summary).toContain(
      'ec2:CreateSecurityGroup to role orders-balancers',
    );
    add({ type: 'Normal', reason: 'SuccessfullyReconciled', message: 'Done' }, '2026-03-01T11:00:00Z');
    await expectUnexplained(eks);
  });

  it('names the full group', async () => {
    const kops = waitingService(kopsSample());
    const message = 'failed to ensure load balancer: RulesPerSecurityGroupLimitExceeded';
    kops.kubernetes.addEvent({ kind: 'Service', object: kops.service, reason: 'SyncLoadBalancerFailed', message });
    expect(expectCauses(await run(kops), 'security-group-quota').said).toContain(kops.nodesGroup.GroupId);
  });

  it("untags the second group of the cloud provider's nodes, and not that of kops", async () => {
    const kops = waitingService(kopsSample());
    const extra = kops.addGroup('extra');
    for (const { eni } of kops.workers) eni.Groups.push({ GroupId: extra.GroupId });
    await expectUnexplained(kops);
    setTag(extra, `kubernetes.io/cluster/${kops.name}`, 'owned');
    expect(expectCauses(await run(kops), 'ambiguous-security-group').fix.changes).toMatchObject([
      { resourceId: extra.GroupId },
    ]);
    extra.Tags = [];
    kops.nodesGroup.Tags = [];
    expect(expectCauses(await run(kops), 'no-tagged-security-group').fix.changes).toMatchObject([
      { resourceId: kops.nodesGroup.GroupId },
    ]);
  });
});
