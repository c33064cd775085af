import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { KubernetesSample } from '../../src/sample/kubernetes.js';
import { type KubeApiServer, startKubeApiServer } from '../support/kube-apiserver.js';
import { labPath, netdoctor, reportOf, scratchFolder } from '../support/run.js';
import { buildEks } from './support/aws-clusters.js';
import { buildScalingGroup, from } from './support/aws-vpc.js';
import { type Moto, startMoto } from './support/moto.js';

const DNS = ['--playbook', 'dns-timeout'];

let moto: Moto;
let lab: KubeApiServer;
let eks: Awaited<ReturnType<typeof buildEks>>;
let groupId: string;
let env: Record<string, string>;

// An EKS cluster with Calico for policies. Its nodes have a group of their own, which admits the control plane on 10250.
beforeAll(async () => {
  moto = await startMoto();
  eks = await buildEks(moto);
  groupId = await eks.vpc.addGroup('lab-eks-nodes');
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
    await moto.ec2.assignPrivateIpAddresses({ NetworkInterfaceId, SecondaryPrivateIpAddressCount: 3 });
    const { NetworkInterfaces: [eni] = [] } = await moto.ec2.describeNetworkInterfaces({
      NetworkInterfaceIds: [`${NetworkInterfaceId}`],
    });
    const node = sample.addNode({
      name: `${InstanceId}`,
      address: PrivateIpAddress,
      providerId: `aws:///${Placement?.AvailabilityZone}/${InstanceId}`,
    });
    spare.set(
      node,
      (eni?.PrivateIpAddresses ?? []).filter(({ Primary }) => !Primary).map((own) => `${own.PrivateIpAddress}`),
    );
  }
  for (const name of ['aws-node', 'calico-node'])
    sample.addWorkload({ namespace: 'kube-system', name, kind: 'DaemonSet', spec: { hostNetwork: true } });
  sample.addClusterDns();
  const workload = sample.addWorkload({ namespace: 'mesh', name: 'injector', ports: [{ containerPort: 15017 }] });
  sample.addWebhook({ name: 'inject.mesh.example', service: sample.addService({ workload }), mutating: true });
  sample.addNetworkPolicy('mesh', 'no-egress', { policyTypes: ['Egress'] });
  lab = await startKubeApiServer(sample);
  env = {
    AWS_ENDPOINT_URL: moto.env.AWS_ENDPOINT_URL,
    KUBECONFIG: lab.kubeconfig(eks.arn),
    XDG_STATE_HOME: scratchFolder(),
  };
});
afterAll(() => Promise.all([moto?.stop(), lab?.stop()]));

async function policies() {
  const { items } = await lab.api.call('/apis/networking.k8s.io/v1/networkpolicies');
  return Object.fromEntries(
    items.map(({ metadata, spec }: { metadata: { name: string }; spec: object }) => [metadata.name, spec]),
  );
}

test('a closed webhook port on EKS is found with only a kubeconfig and credentials', async () => {
  const error = 'failed calling webhook "inject.mesh.example": context deadline exceeded';
  const report = await reportOf(['--error', error], { env });
  expect(report).toMatchObject({
    exitCode: 1,
    unknown: [],
    causes: [{ code: 'security-group-ingress', fix: { proven: true } }],
  });
  expect(report.causes[0].summary).toMatch(new RegExp(`(?=.*${groupId})(?=.*15017)`));

  await moto.ec2.authorizeSecurityGroupIngress({ GroupId: groupId, IpPermissions: [from(eks.groupId, 15017)] });
  expect(await reportOf(['--playbook', 'webhook-timeout'], { env })).toMatchObject({ verdict: 'no-cause-found' });
});

test('a user whom Kubernetes refuses everything still gets the firewalls checked', async () => {
  const refused = { ...env, KUBECONFIG: lab.kubeconfig(eks.arn, 'nobody') };
  const report = await reportOf(['--playbook', 'webhook-timeout', '--set', 'port=8443'], { env: refused });
  expect(report.causes).toMatchObject([{ code: 'security-group-ingress' }]);
  expect(report.unknown[0].settle).toContain('kubectl create clusterrole');
});

test('a NetworkPolicy is applied, verified and undone, and the printed command makes the same one', async () => {
  const before = await policies();
  const { causes } = await reportOf(DNS, { env });
  expect(causes).toMatchObject([{ code: 'network-policy-egress', fix: { proven: true } }]);
  expect(await policies()).toEqual(before);

  expect(await netdoctor([...DNS, '--apply', '--yes'], { env })).toMatchObject({ exitCode: 0 });
  const applied = await policies();
  expect(Object.keys(applied)).toHaveLength(2);
  expect(await reportOf(DNS, { env })).toMatchObject({ verdict: 'no-cause-found' });
  expect(await netdoctor(['undo', '--yes'], { env })).toMatchObject({ exitCode: 0 });
  expect(await policies()).toEqual(before);

  await execa('sh', ['-c', causes[0].fix.formats.kubectl], { env: { ...env, PATH: labPath() } });
  expect(await policies()).toEqual(applied);
  await lab.kubectl(['-n', 'mesh', 'delete', 'networkpolicy', causes[0].fix.changes[0].name]);
});

test('undo leaves a policy that someone has edited since', async () => {
  const { causes } = await reportOf([...DNS, '--apply', '--yes'], { env });
  const { name } = causes[0].fix.changes[0];
  await lab.kubectl(['-n', 'mesh', 'patch', 'networkpolicy', name, '--type=merge', '-p', '{"spec":{"egress":[{}]}}']);
  expect((await netdoctor(['undo', '--yes'], { env })).exitCode).not.toBe(0);
  expect((await policies())[name].egress).toEqual([{}]);
  await lab.kubectl(['-n', 'mesh', 'delete', 'networkpolicy', name]);
});

test('the dry run stops a user who may only read', async () => {
  await lab.kubectl(['create', 'clusterrole', 'lister', '--verb=list', '--resource=*.*']);
  await lab.kubectl(['create', 'clusterrolebinding', 'lister', '--clusterrole=lister', '--user=reader']);
  const before = await policies();
  const { exitCode, stdout, stderr } = await netdoctor([...DNS, '--apply', '--yes'], {
    env: { ...env, KUBECONFIG: lab.kubeconfig(eks.arn, 'reader') },
  });
  expect([exitCode, await policies()]).toEqual([4, before]);
  expect(stdout + stderr).toContain('does not let reader create');
});
