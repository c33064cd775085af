import type { NetworkInterface, SecurityGroup, Subnet } from '@aws-sdk/client-ec2';
import type { Cluster, Nodegroup, VpcConfigResponse } from '@aws-sdk/client-eks';
import { type AwsOptions, AwsSample, type Machine } from './aws.js';
import { tagList } from './aws-vpc.js';

// Terraform ends generated names with a timestamp.
const STAMP = '20250301090000000000000001';

/** A healthy EKS cluster with both endpoints on, and groups as version 19 of the Terraform module writes them. */
export function eksSample(options: AwsOptions = {}): EksSample {
  return new EksSample(options);
}

export class EksSample extends AwsSample {
  readonly cluster: Cluster;
  /** The cluster's `resourcesVpcConfig`. */
  readonly access: VpcConfigResponse;
  /** The one that EKS makes. */
  readonly clusterGroup: SecurityGroup;
  /** The module's additional group on the control plane. */
  readonly controlPlaneGroup: SecurityGroup;
  readonly nodesGroup: SecurityGroup;
  readonly controlPlaneInterfaces: NetworkInterface[];
  readonly nodegroups: Nodegroup[] = [];
  readonly workers: Machine[];

  constructor(options: AwsOptions) {
    super({ name: 'orders', serviceRange: '172.20.0.0/16', ...options });
    const { name, region, account } = this;
    for (const subnet of this.publicSubnets) tagSubnet(subnet, `${name}-public`, 'elb');
    for (const subnet of this.privateSubnets) tagSubnet(subnet, `${name}-private`, 'internal-elb');

    const owned = { [`kubernetes.io/cluster/${name}`]: 'owned' };
    this.clusterGroup = this.addGroup(`eks-cluster-sg-${name}-40917265`, { ...owned, 'aws:eks:cluster-name': name });
    this.controlPlaneGroup = this.addGroup(
      `${name}-cluster-${STAMP}`,
      { Name: `${name}-cluster` },
      'EKS cluster security group',
    );
    this.nodesGroup = this.addGroup(
      `${name}-node-${STAMP}`,
      { ...owned, Name: `${name}-node` },
      'EKS node shared security group',
    );
    this.#addDefaultRules();

    const groups = [this.clusterGroup, this.controlPlaneGroup];
    this.controlPlaneInterfaces = this.privateSubnets
      .slice(0, 2)
      .map((subnet) => this.addInterface(subnet, groups, { Description: `Amazon EKS ${name}` }));
    this.access = {
      vpcId: this.vpc.VpcId,
      subnetIds: this.privateSubnets.map((subnet) => `${subnet.SubnetId}`),
      clusterSecurityGroupId: this.clusterGroup.GroupId,
      securityGroupIds: [`${this.controlPlaneGroup.GroupId}`],
      endpointPublicAccess: true,
      endpointPrivateAccess: true,
      publicAccessCidrs: ['0.0.0.0/0'],
    };
    this.cluster = {
      name,
      arn: `arn:aws:eks:${region}:${account}:cluster/${name}`,
      version: '1.33',
      status: 'ACTIVE',
      endpoint: `https://5E1F0C7A9B3D4E6F8A2C1B0D9E7F6A54.yl4.${region}.eks.amazonaws.com`,
      resourcesVpcConfig: this.access,
      kubernetesNetworkConfig: { serviceIpv4Cidr: this.kubernetes.serviceRange, ipFamily: 'ipv4' },
      tags: { 'terraform-aws-modules': 'eks' },
    };
    this.workers = this.addNodegroup('default', options.nodes ?? 3, [this.nodesGroup]);
    this.addSystemWorkloads();
  }

  /** A managed node group whose machines have joined. */
  addNodegroup(name: string, size: number, groups: SecurityGroup[], subnets = this.privateSubnets): Machine[] {
    const { group, machines } = this.addScalingGroup(`eks-${name}-7ac41e02`, size, {
      subnets,
      groups,
      tags: {
        [`kubernetes.io/cluster/${this.name}`]: 'owned',
        'eks:cluster-name': this.name,
        'eks:nodegroup-name': name,
      },
      labels: { 'eks.amazonaws.com/nodegroup': name },
    });
    this.nodegroups.push({
      nodegroupName: name,
      clusterName: this.name,
      status: 'ACTIVE',
      subnets: subnets.map((subnet) => `${subnet.SubnetId}`),
      health: { issues: [] },
      resources: { autoScalingGroups: [{ name: group.AutoScalingGroupName }] },
    });
    return machines;
  }

  override cloudReplies(): object[] {
    return [
      ...super.cloudReplies(),
      { clusters: [this.name] },
      { cluster: this.cluster },
      { clusterName: this.name, nodegroups: this.nodegroups.map((group) => group.nodegroupName) },
      ...this.nodegroups.map((nodegroup) => ({ nodegroup })),
    ];
  }

  #addDefaultRules(): void {
    const { clusterGroup, controlPlaneGroup, nodesGroup } = this;
    this.addRule(clusterGroup, { protocol: '-1', peer: clusterGroup });
    this.addRule(controlPlaneGroup, { ports: 443, peer: nodesGroup });
    for (const ports of [443, 4443, 6443, 8443, 9443, 10250])
      this.addRule(nodesGroup, { ports, peer: controlPlaneGroup });
    this.addRule(nodesGroup, { ports: 53, peer: nodesGroup });
    this.addRule(nodesGroup, { protocol: 'udp', ports: 53, peer: nodesGroup });
    this.addRule(nodesGroup, { ports: [1025, 65535], peer: nodesGroup });
  }
}

function tagSubnet(subnet: Subnet, prefix: string, role: string): void {
  subnet.Tags = tagList({ Name: `${prefix}-${subnet.AvailabilityZone}`, [`kubernetes.io/role/${role}`]: '1' });
}
