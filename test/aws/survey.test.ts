import { expect, test } from 'vitest';
import { kinds } from '../../src/aws/kinds/index.js';
import { survey } from '../../src/aws/survey.js';
import { openSession } from '../../src/diagnose/session.js';
import { settle } from '../../src/inventory/pending.js';
import { eksSample } from '../../src/sample/aws-eks.js';

async function readsOf(replies) {
  const { world } = await openSession({ replies });
  await settle(() => survey(world));
  return world.inventory.contents();
}

test('reads every kind, where the cluster has one of each', async () => {
  const sample = eksSample();
  sample.balancers.add({ name: 'web', type: 'application' }, { port: 80, targets: [] });
  sample.balancers.addClassic({ name: 'old' }, { port: 80, targets: [] });
  sample.nodesGroup.IpPermissions.push({ IpProtocol: '-1', PrefixListIds: [{ PrefixListId: 'pl-1' }] });
  const attachment = {
    TransitGatewayAttachmentId: 'tgw-attach-1',
    TransitGatewayId: 'tgw-1',
    ResourceId: sample.vpc.VpcId,
    Association: { TransitGatewayRouteTableId: 'tgw-rtb-1' },
  };
  const reads = await readsOf([...sample.cloudReplies(), { TransitGatewayAttachments: [attachment] }]);
  expect(new Set(reads.map(({ kind }) => kind.name))).toEqual(new Set(kinds.map(({ name }) => name)));
});

test('reads a peered VPC, and not an unrelated one', async () => {
  const sample = eksSample();
  sample.peerings.push({
    VpcPeeringConnectionId: 'pcx-1',
    AccepterVpcInfo: { VpcId: 'vpc-peer' },
    RequesterVpcInfo: sample.vpc,
  });
  const reads = await readsOf([
    ...sample.cloudReplies(),
    { Vpcs: [{ VpcId: 'vpc-peer' }, { VpcId: 'vpc-unrelated' }] },
  ]);
  expect(reads.filter(({ kind }) => kind.name === 'aws.routeTables').map(({ scope }) => scope)).toEqual([
    sample.vpc.VpcId,
    'vpc-peer',
  ]);
});
