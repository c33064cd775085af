import type { IpPermission, ResourceType } from '@aws-sdk/client-ec2';
import { type Moto, REGION } from './moto.js';

export type Vpc = Awaited<ReturnType<typeof buildVpc>>;

export const tagList = (tags: Record<string, string>) => Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));

const tagsFor = (ResourceType: ResourceType, tags: Record<string, string>) => ({
  TagSpecifications: [{ ResourceType, Tags: tagList(tags) }],
});

/** An inbound permission: TCP on a port, or everything, from a CIDR block or a group. */
export function from(peer: string, port?: number): IpPermission {
  return {
    ...(port === undefined ? { IpProtocol: '-1' } : { IpProtocol: 'tcp', FromPort: port, ToPort: port }),
    ...(peer.startsWith('sg-') ? { UserIdGroupPairs: [{ GroupId: peer }] } : { IpRanges: [{ CidrIp: peer }] }),
  };
}

/** A /16 that starts with `prefix`. In two zones: public subnets with a NAT gateway, and private ones that use it. */
export async function buildVpc({ ec2 }: Moto, prefix: string, tags: Record<string, string>) {
  const cidr = `${prefix}.0.0/16`;
  const VpcId = `${(await ec2.createVpc({ CidrBlock: cidr, ...tagsFor('vpc', tags) })).Vpc?.VpcId}`;
  await ec2.modifyVpcAttribute({ VpcId, EnableDnsHostnames: { Value: true } });
  const gatewayId = `${(await ec2.createInternetGateway({})).InternetGateway?.InternetGatewayId}`;
  await ec2.attachInternetGateway({ VpcId, InternetGatewayId: gatewayId });

  const tier = async (first: number, role: string, target: object) => {
    const tableId = `${(await ec2.createRouteTable({ VpcId, ...tagsFor('route-table', tags) })).RouteTable?.RouteTableId}`;
    await ec2.createRoute({ RouteTableId: tableId, DestinationCidrBlock: '0.0.0.0/0', ...target });
    const subnetIds: string[] = [];
    for (const [index, zone] of ['a', 'b'].entries()) {
      const { Subnet } = await ec2.createSubnet({
        VpcId,
        CidrBlock: `${prefix}.${first + index}.0/24`,
        AvailabilityZone: `${REGION}${zone}`,
        ...tagsFor('subnet', { ...tags, [`kubernetes.io/role/${role}`]: '1' }),
      });
      await ec2.associateRouteTable({ RouteTableId: tableId, SubnetId: Subnet?.SubnetId });
      subnetIds.push(`${Subnet?.SubnetId}`);
    }
    return { tableId, subnetIds };
  };
  const outer = await tier(0, 'elb', { GatewayId: gatewayId });
  const { AllocationId } = await ec2.allocateAddress({ Domain: 'vpc' });
  const natId = `${(await ec2.createNatGateway({ SubnetId: outer.subnetIds[0], AllocationId })).NatGateway?.NatGatewayId}`;
  const inner = await tier(10, 'internal-elb', { NatGatewayId: natId });
  const { NetworkAcls } = await ec2.describeNetworkAcls({ Filters: [{ Name: 'vpc-id', Values: [VpcId] }] });

  return {
    id: VpcId,
    cidr,
    gatewayId,
    natId,
    aclId: `${NetworkAcls?.[0]?.NetworkAclId}`,
    public: outer,
    private: inner,
    async addGroup(GroupName: string, own = tags, Description = GroupName) {
      return `${(await ec2.createSecurityGroup({ VpcId, GroupName, Description, ...tagsFor('security-group', own) })).GroupId}`;
    },
  };
}

/** An Auto Scaling group with one instance in each of the private subnets that it is given. */
export async function buildScalingGroup(
  { ec2, autoscaling }: Moto,
  options: { name: string; subnetIds: string[]; groupIds: string[]; tags: Record<string, string> },
) {
  const { name, subnetIds, groupIds, tags } = options;
  const { ImageId } = await ec2.registerImage({ Name: name });
  const size = subnetIds.length;
  await ec2.createLaunchTemplate({
    LaunchTemplateName: name,
    LaunchTemplateData: { ImageId, InstanceType: 'm5.large' },
  });
  await autoscaling.createAutoScalingGroup({
    AutoScalingGroupName: name,
    LaunchTemplate: { LaunchTemplateName: name },
    MinSize: 0,
    MaxSize: size,
    DesiredCapacity: 0,
    VPCZoneIdentifier: subnetIds.join(','),
    Tags: tagList(tags).map((tag) => ({ ...tag, PropagateAtLaunch: true })),
  });
  // moto's own launches take no notice of subnets and security groups.
  const instanceIds: string[] = [];
  for (const SubnetId of subnetIds) {
    const one = { ImageId, InstanceType: 'm5.large', MinCount: 1, MaxCount: 1 } as const;
    const { Instances } = await ec2.runInstances({
      ...one,
      SubnetId,
      SecurityGroupIds: groupIds,
      ...tagsFor('instance', tags),
    });
    instanceIds.push(`${Instances?.[0]?.InstanceId}`);
  }
  await autoscaling.attachInstances({ AutoScalingGroupName: name, InstanceIds: instanceIds });
  return { name, instanceIds };
}
