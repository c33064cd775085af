import { CreateClusterCommand } from '@aws-sdk/client-eks';
import { buildScalingGroup, buildVpc, from, tagList } from './aws-vpc.js';
import type { Moto } from './moto.js';

/** A healthy kops cluster, whose API is behind an NLB with no security group and admits `apiAccess`. */
export async function buildKops(
  moto: Moto,
  { name = 'lab.example.org', prefix = '10.40', apiAccess = ['198.51.100.0/24'], internal = false } = {},
) {
  const { ec2, elbv2, autoscaling } = moto;
  const owned = { KubernetesCluster: name, [`kubernetes.io/cluster/${name}`]: 'owned' };
  const vpc = await buildVpc(moto, prefix, owned);
  const mastersId = await vpc.addGroup(`masters.${name}`);
  const nodesId = await vpc.addGroup(`nodes.${name}`);
  const members = [from(mastersId), from(nodesId)];
  await ec2.authorizeSecurityGroupIngress({ GroupId: nodesId, IpPermissions: members });
  const clients = [vpc.cidr, ...apiAccess].map((cidr) => from(cidr, 443));
  await ec2.authorizeSecurityGroupIngress({ GroupId: mastersId, IpPermissions: [...members, ...clients] });

  const instanceGroup = (group: string, role: string, suffix: string, groupId: string) =>
    buildScalingGroup(moto, {
      name: `${group}.${suffix}`,
      subnetIds: vpc.private.subnetIds,
      groupIds: [groupId],
      tags: { ...owned, 'kops.k8s.io/instancegroup': group, [`k8s.io/role/${role}`]: '1' },
    });
  const masters = await instanceGroup('control-plane', 'control-plane', `masters.${name}`, mastersId);
  const nodes = await instanceGroup('nodes', 'node', name, nodesId);

  const stem = `${name.replaceAll('.', '-').slice(0, 21)}-k3v9q1`;
  const balancerName = `api-${stem}`;
  const Tags = tagList({ ...owned, Name: `api.${name}` });
  const { LoadBalancers } = await elbv2.createLoadBalancer({
    Name: balancerName,
    Type: 'network',
    Scheme: internal ? 'internal' : 'internet-facing',
    Subnets: (internal ? vpc.private : vpc.public).subnetIds,
    Tags,
  });
  const { TargetGroups } = await elbv2.createTargetGroup({
    Name: `tcp-${stem}`,
    Protocol: 'TCP',
    Port: 443,
    VpcId: vpc.id,
    Tags,
  });
  const balancerArn = `${LoadBalancers?.[0]?.LoadBalancerArn}`;
  const targetGroupArn = `${TargetGroups?.[0]?.TargetGroupArn}`;
  const DefaultActions = [{ Type: 'forward', TargetGroupArn: targetGroupArn } as const];
  await elbv2.createListener({ LoadBalancerArn: balancerArn, Protocol: 'TCP', Port: 443, DefaultActions });
  await autoscaling.attachLoadBalancerTargetGroups({
    AutoScalingGroupName: masters.name,
    TargetGroupARNs: [targetGroupArn],
  });

  return { name, vpc, mastersId, nodesId, masters, nodes, balancerName, balancerArn, targetGroupArn };
}

/** A healthy EKS cluster with both endpoints. What EKS would make itself is made here, since moto does not. */
export async function buildEks(
  moto: Moto,
  { name = 'lab-eks', prefix = '10.50', publicAccessCidrs = ['198.51.100.0/24'] } = {},
) {
  const { ec2, eks } = moto;
  const owned = { [`kubernetes.io/cluster/${name}`]: 'owned' };
  const vpc = await buildVpc(moto, prefix, { [`kubernetes.io/cluster/${name}`]: 'shared' });
  const { subnetIds } = vpc.private;
  const groupId = await vpc.addGroup(`eks-cluster-sg-${name}-1`, { ...owned, 'aws:eks:cluster-name': name });
  await ec2.authorizeSecurityGroupIngress({ GroupId: groupId, IpPermissions: [from(groupId)] });
  for (const SubnetId of subnetIds)
    await ec2.createNetworkInterface({ SubnetId, Description: `Amazon EKS ${name}`, Groups: [groupId] });

  // moto echoes this field, so a request with more in it than the SDK would send gives the reply that AWS gives.
  const resourcesVpcConfig = {
    vpcId: vpc.id,
    subnetIds,
    securityGroupIds: [],
    clusterSecurityGroupId: groupId,
    endpointPublicAccess: true,
    endpointPrivateAccess: true,
    publicAccessCidrs,
  };
  const request = { name, roleArn: 'arn:aws:iam::123456789012:role/lab', resourcesVpcConfig };
  const command = new CreateClusterCommand(request);
  command.middlewareStack.add(
    (next) => (args) =>
      next({ ...args, request: Object.assign(args.request as object, { body: JSON.stringify(request) }) }),
    { step: 'build', priority: 'high' },
  );
  const { cluster } = await eks.send(command);

  const nodes = await buildScalingGroup(moto, {
    name: `eks-${name}-workers`,
    subnetIds,
    groupIds: [groupId],
    tags: { ...owned, 'eks:cluster-name': name },
  });
  return { name, arn: `${cluster?.arn}`, endpoint: `${cluster?.endpoint}`, vpc, groupId, nodes };
}

/** Attaches a Classic Load Balancer to the groups and deletes it, as a move to an NLB does. */
export async function leaveStaleClassic(
  { elb, autoscaling }: Moto,
  name: string,
  groups: string[],
  subnetIds: string[],
) {
  await elb.createLoadBalancer({
    LoadBalancerName: name,
    Subnets: subnetIds,
    Listeners: [{ Protocol: 'TCP', LoadBalancerPort: 443, InstancePort: 443 }],
  });
  for (const group of groups)
    await autoscaling.attachLoadBalancers({ AutoScalingGroupName: group, LoadBalancerNames: [name] });
  await elb.deleteLoadBalancer({ LoadBalancerName: name });
}
