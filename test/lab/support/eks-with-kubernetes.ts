import { range } from 'es-toolkit';
import { KubernetesSample } from '../../../src/sample/kubernetes.js';
import { startKubeApiServer } from '../../support/kube-apiserver.js';
import { buildEks } from './aws-clusters.js';
import { buildScalingGroup, from } from './aws-vpc.js';
import type { Moto } from './moto.js';

/** An EKS cluster with Calico for policies. Its nodes have a group of their own, which admits the control plane on 10250. */
export async function buildEksWithKubernetes(moto: Moto) {
  const eks = await buildEks(moto);
  const groupId = await eks.vpc.addGroup('lab-eks-nodes');
  await moto.ec2.authorizeSecurityGroupIngress({
    GroupId: groupId,
    IpPermissions: [from(groupId), from(eks.groupId, 10250)],
  });
  const { subnetIds } = eks.vpc.private;
  const { instanceIds } = await buildScalingGroup(moto, {
    name: 'own',
    subnetIds,
    groupIds: [groupId],
    tags: { 'eks:cluster-name': eks.name },
  });
  const { Reservations = [] } = await moto.ec2.describeInstances({ InstanceIds: instanceIds });

  const spare = new Map<unknown, string[]>();
  const sample = new KubernetesSample({ podAddress: (node) => `${spare.get(node)?.pop()}` });
  for (const { InstanceId, PrivateIpAddress = '', NetworkInterfaces, Placement } of Reservations.flatMap(
    (own) => own.Instances ?? [],
  )) {
    const NetworkInterfaceId = NetworkInterfaces?.[0]?.NetworkInterfaceId;
    // Left to itself, moto picks at random, even an address that another interface holds.
    const { NetworkInterfaces: all = [] } = await moto.ec2.describeNetworkInterfaces({});
    const taken = all.flatMap(({ PrivateIpAddresses = [] }) => PrivateIpAddresses.map((own) => own.PrivateIpAddress));
    const PrivateIpAddresses = range(100, 200)
      .map((host) => PrivateIpAddress.replace(/\d+$/, `${host}`))
      .filter((address) => !taken.includes(address))
      .slice(0, 3);
    await moto.ec2.assignPrivateIpAddresses({ NetworkInterfaceId, PrivateIpAddresses });
    const node = sample.addNode({
      name: `${InstanceId}`,
      address: PrivateIpAddress,
      providerId: `aws:///${Placement?.AvailabilityZone}/${InstanceId}`,
    });
    spare.set(node, PrivateIpAddresses);
  }
  for (const name of ['aws-node', 'calico-node'])
    sample.addWorkload({ namespace: 'kube-system', name, kind: 'DaemonSet', spec: { hostNetwork: true } });
  sample.addClusterDns();
  const workload = sample.addWorkload({ namespace: 'mesh', name: 'injector', ports: [{ containerPort: 15017 }] });
  sample.addWebhook({ name: 'inject.mesh.example', service: sample.addService({ workload }), mutating: true });
  sample.addNetworkPolicy('mesh', 'no-egress', { policyTypes: ['Egress'] });
  return { eks, groupId, lab: await startKubeApiServer(sample) };
}
