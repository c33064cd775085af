import { expect, test } from 'vitest';
import { eksSample } from '../../src/sample/aws-eks.js';
import { withApps } from '../kubernetes/support.js';
import { CHECK, run } from './support.js';

// Facts that are there for people's own playbooks, and that no built-in one reads.

test('serviceNamed shows a Service and its ports, and refuses a name that does not exist', async () => {
  const replies = withApps(eksSample()).sample.replies();
  const describing = (key: string) => ({
    let: { service: `serviceNamed('${key}')` },
    answers: {
      selected: 'service.selectedPods',
      headless: 'service.headless',
      targetPort: 'service.ports[0].targetPort',
      backends: 'size(service.ports[0].backends)',
    },
  });
  const { answers } = await run(describing('back/ledger'), { replies });
  expect(answers).toEqual({ selected: 1, headless: false, targetPort: '8080', backends: 1 });
  await expect(run(describing('back/ledgr'), { replies })).rejects.toThrow('Did you mean back/ledger?');
});

test('aws.untag gives a fix that is proven on the copy', async () => {
  const eks = eksSample();
  const [{ SubnetId }] = eks.publicSubnets;
  const check = {
    ...CHECK,
    when: `aws.subnetUses.exists(use, use.subnet.id == '${SubnetId}' && use.declared != 'none')`,
    fix: { changes: `aws.untag('${SubnetId}', 'kubernetes.io/role/elb')` },
  };
  const { causes } = await run({ hypotheses: [check] }, { replies: eks.replies() });
  expect(causes).toMatchObject([{ fix: { proven: true, changes: [{ resourceId: SubnetId }] } }]);
});
