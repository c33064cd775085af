import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { incidentOf } from '../../src/sample/incidents/index.js';
import { LAB, labPath, netdoctor, reportOf, scratchFile, scratchFolder } from '../support/run.js';
import { buildKops } from './support/aws-clusters.js';
import { REGION, startMoto } from './support/moto.js';

const moto = await startMoto();
afterAll(() => moto.stop());

const env = { ...moto.env, PATH: labPath() };
const cwd = scratchFolder();
const write = (name, text) => writeFileSync(join(cwd, name), text);
const tofu = (command) => moto.sh(`tofu ${command} -no-color`, { cwd });
const { vpc, nodes } = await buildKops(moto);

// A log group has its name for an id, as an EKS cluster does.
write(
  'main.tf',
  `terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

provider "aws" {
  skip_metadata_api_check    = true
  skip_requesting_account_id = true

  endpoints {
    ec2  = "${moto.url}"
    logs = "${moto.url}"
    sts  = "${moto.url}"
  }
}

resource "aws_cloudwatch_log_group" "orders" {
  name = "orders"
}

resource "aws_security_group" "database" {
  vpc_id = "${vpc.id}"
}

resource "aws_network_interface" "database" {
  subnet_id       = "${vpc.private.subnetIds[0]}"
  security_groups = [aws_security_group.database.id]
}

output "address" {
  value = aws_network_interface.database.private_ip
}
`,
);
await tofu(`init -plugin-dir=${join(LAB, 'plugins')}`);
await tofu('apply -auto-approve');

test('the fix is written for the address in the state, and applying it there clears the cause', async () => {
  const address = JSON.parse((await tofu('output -json')).stdout).address.value;
  const flow = ['trace', `instance/${nodes.instanceIds[0]}`, address, '--port', '5432', '--region', REGION];
  const [{ fix }] = (await reportOf([...flow, '--terraform-dir', cwd], { env })).causes;
  expect(fix.owner).toMatchObject({
    tool: 'terraform',
    evidence: expect.stringContaining('aws_security_group.database'),
  });
  expect(Object.keys(fix.formats)[0]).toBe('terraform');
  expect(fix.formats.terraform).toMatch(/security_group_id += aws_security_group\.database\.id/);

  write('fix.tf', fix.formats.terraform);
  await tofu('apply -auto-approve');
  expect((await reportOf(flow, { env })).causes).toEqual([]);
});

const { playbook, replies } = incidentOf('nodes-not-joining');
const onOrders = ['--playbook', playbook, '--snapshot', scratchFile('orders.json', JSON.stringify(replies()))];

test("another resource of the cluster's name is not taken for the cluster", async () => {
  const { target, causes } = await reportOf([...onOrders, '--terraform-dir', cwd], { env });
  expect(target.cluster).toBe('orders');
  expect(causes[0].fix.formats.terraform).toContain('public_access_cidrs');
  expect(JSON.stringify(causes)).not.toContain('aws_cloudwatch_log_group');
});

test('a directory with no state is refused', async () => {
  const { stderr, exitCode } = await netdoctor([...onOrders, '--terraform-dir', scratchFolder()], { env });
  expect(stderr).toContain('is empty');
  expect(exitCode).toBe(2);
});
