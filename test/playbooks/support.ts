/** Each cause's code, and whether its fix is proven. */
export function faultsOf({ causes }) {
  return causes.map(({ code, fix }) => (fix.proven ? `${code}, proven` : code));
}

/** Takes the default route from the private subnets. */
export function cutOff({ privateTable }) {
  privateTable.Routes = privateTable.Routes.filter((route) => route.DestinationCidrBlock !== '0.0.0.0/0');
}

/** VPC endpoints for these services. Gives the group of the interface ones, which admits the VPC. */
export function addEndpoints(sample, services: string[]) {
  const group = sample.addGroup(`endpoints-${sample.vpcEndpoints.length}`);
  sample.addRule(group, { ports: 443, peer: sample.cidr });
  for (const service of services) {
    const VpcEndpointId = sample.id('vpce');
    const common = {
      VpcEndpointId,
      VpcId: sample.vpc.VpcId,
      State: 'available',
      ServiceName: `com.amazonaws.${sample.region}.${service}`,
    };
    if (service === 's3') {
      sample.prefixLists['pl-5300'] = ['192.0.2.0/25'];
      sample.privateTable.Routes.push({
        DestinationPrefixListId: 'pl-5300',
        GatewayId: VpcEndpointId,
        State: 'active',
      });
      sample.vpcEndpoints.push({ ...common, VpcEndpointType: 'Gateway' });
      continue;
    }
    const interfaces = sample.privateSubnets.map((subnet) =>
      sample.addInterface(subnet, [group], { InterfaceType: 'vpc_endpoint' }),
    );
    sample.vpcEndpoints.push({
      ...common,
      VpcEndpointType: 'Interface',
      PrivateDnsEnabled: true,
      Groups: [{ GroupId: group.GroupId }],
      SubnetIds: interfaces.map((eni) => eni.SubnetId),
      NetworkInterfaceIds: interfaces.map((eni) => eni.NetworkInterfaceId),
    });
  }
  return group;
}

/** Adds one pod, and gives its name as an endpoint. */
export function addClient({ kubernetes }, name = 'client', namespace = 'apps') {
  return `pod/${namespace}/${kubernetes.addWorkload({ namespace, name }).pods[0].metadata.name}`;
}

/** Replaces the instances with one Fargate node in the first private subnet. */
export function onFargate(sample) {
  const { kubernetes } = sample;
  for (const list of [sample.instances, sample.scalingGroups, sample.nodegroups, kubernetes.nodes]) list.length = 0;
  const address = sample.addInterface(sample.privateSubnets[0], [sample.clusterGroup]).PrivateIpAddress;
  kubernetes.addNode({ name: 'fargate-a', address, labels: { 'eks.amazonaws.com/compute-type': 'fargate' } });
  return sample;
}
