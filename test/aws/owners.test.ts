import { expect, test } from 'vitest';
import { ownerOf } from '../../src/aws/owners.js';
import { tagsOfMap } from '../../src/aws/tags.js';

const stack = { 'aws:cloudformation:stack-name': 'net' };

test.each([
  [{ 'elbv2.k8s.aws/cluster': 'a', KubernetesCluster: 'a' }, {}, 'aws-load-balancer-controller'],
  [{ 'kubernetes.io/service-name': 'shop/web', KubernetesCluster: 'a' }, {}, 'cloud-controller-manager'],
  [{ 'eks:eks-cluster-name': 'a' }, {}, 'eks-auto-mode'],
  [{ 'aws:eks:cluster-name': 'a', Terraform: 'true' }, {}, 'eks'],
  [{ KubernetesCluster: 'a', 'kubernetes.io/cluster/a': 'owned' }, {}, 'kops'],
  [{ KubernetesCluster: 'a', 'kubernetes.io/cluster/a': 'shared' }, {}, undefined],
  [{ 'alpha.eksctl.io/cluster-name': 'a', ...stack }, {}, 'eksctl'],
  [stack, {}, 'cloudformation'],
  [{}, { description: 'Managed by Terraform' }, 'terraform'],
  [{}, { name: 'web-2025030109000000000000000a' }, 'terraform'],
  [{ ManagedBy: 'terraform' }, {}, 'terraform'],
  [{ Terraform: 'false' }, { name: 'web-20250301' }, undefined],
])('%j %j is managed by %s', (tags, more, tool) => {
  const owner = ownerOf({ id: 'sg-1', tags: tagsOfMap(tags), ...more });
  expect(owner?.tool).toBe(tool);
  if (owner) expect(owner.evidence).toMatch(tool === 'terraform' ? /^Probably: sg-1 / : /^sg-1 is tagged /);
});
