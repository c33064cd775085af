import { describe, expect, test } from 'vitest';
import { permissionOf } from '../../../src/aws/changes/rule.js';
import { eksSample } from '../../../src/sample/aws-eks.js';
import { ruleFor, standingOf } from './support.js';

const keep = ['198.51.100.0/24'];

function build() {
  const sample = eksSample();
  Object.assign(sample.access, { publicAccessCidrs: keep, endpointPrivateAccess: false });
  const [group] = sample.scalingGroups;
  Object.assign(group, { LoadBalancerNames: ['old'], SuspendedProcesses: [{ ProcessName: 'Launch' }] });
  const { targetGroups } = sample.balancers.add({ name: 'web' }, { port: 80, targets: [] });
  const traffic = { protocol: 'tcp', fromPort: 443, toPort: 443, cidr: '192.0.2.0/24' };
  const routeTableId = sample.privateTable.RouteTableId;
  const changes = {
    rule: ruleFor(sample.nodesGroup, 7443),
    entry: {
      type: 'aws.network-acl-entry',
      aclId: sample.defaultAcl.NetworkAclId,
      egress: true,
      ruleNumber: 90,
      ...traffic,
    },
    route: {
      type: 'aws.route',
      routeTableId,
      destination: '0.0.0.0/0',
      target: 'nat-new',
      replaces: sample.natGateway.NatGatewayId,
    },
    access: {
      type: 'aws.eks-endpoint-access',
      cluster: sample.name,
      add: ['192.0.2.0/24'],
      keep,
      enablePrivateAccess: true,
    },
    attribute: {
      type: 'aws.target-group-attribute',
      targetGroupArn: targetGroups[0].group.TargetGroupArn,
      key: 'preserve_client_ip.enabled',
      value: 'false',
    },
    tag: { type: 'aws.tag', resourceId: sample.subnets[0].SubnetId, key: 'team', value: 'a' },
    untag: { type: 'aws.tag', resourceId: sample.nodesGroup.GroupId, key: 'Name' },
    detach: { type: 'aws.detach', group: group.AutoScalingGroupName, attachment: 'old' },
    resume: { type: 'aws.resume-processes', group: group.AutoScalingGroupName, processes: ['Launch'] },
  };
  return { sample, changes };
}

test.each(Object.keys(build().changes))('%s is absent until it is made', async (name) => {
  const { sample, changes } = build();
  expect(await standingOf(sample, changes[name])).toBe('absent');
  expect(await standingOf(sample, changes[name], [changes[name]])).toBe('made');
});

describe("someone else's edit", () => {
  test.each(['attribute', 'untag'])('to a third value of %s is seen when undoing', async (name) => {
    const { sample, changes } = build();
    const edit = [{ ...changes[name], value: 'theirs' }];
    expect(await standingOf(sample, changes[name], edit, 'original')).toBe('altered');
    expect(await standingOf(sample, changes[name], edit, 'theirs')).toBe('absent');
  });

  test.each([
    ['entry', { cidr: '192.0.2.0/25' }],
    ['route', { target: 'tgw-1' }],
    ['tag', { value: 'b' }],
    ['access', { enablePrivateAccess: false }],
  ])('of %s is seen', async (name, edit) => {
    const { sample, changes } = build();
    expect(await standingOf(sample, changes[name], [{ ...changes[name], ...edit }])).toBe('altered');
  });

  test.each([[{ ToPort: 7444 }], [{ IpRanges: [{ CidrIp: '192.0.2.0/24', Description: 'keep this' }] }]])(
    'of a rule to %j is seen',
    async (edit) => {
      const { sample, changes } = build();
      sample.nodesGroup.IpPermissions.push({ ...permissionOf(changes.rule), ...edit });
      expect(await standingOf(sample, changes.rule)).toBe('altered');
    },
  );

  test("that left only netdoctor's entry in the allow-list is seen, since an empty list admits everyone", async () => {
    const { sample, changes } = build();
    Object.assign(sample.access, { publicAccessCidrs: changes.access.add, endpointPrivateAccess: true });
    expect(await standingOf(sample, changes.access)).toBe('altered');
  });
});

test('a cluster that is being updated has no standing yet', async () => {
  const { sample, changes } = build();
  sample.cluster.status = 'UPDATING';
  await expect(standingOf(sample, changes.access)).rejects.toThrow('is being updated');
});
