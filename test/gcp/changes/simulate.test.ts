import { expect, it } from 'vitest';
import { openSession, simulate } from '../../../src/diagnose/session.js';
import { inRegion, regionalFirewalls } from '../../../src/gcp/kinds/firewalls.js';
import { routers } from '../../../src/gcp/kinds/network.js';
import { gkeSample } from '../../../src/sample/gke.js';
import { firewallChange, natChange } from '../../support/google-changes.js';

async function copyWith(sample, change) {
  const { world } = await openSession({ replies: sample.replies() });
  return simulate(world, [change]).inventory;
}

it('adds a rule to the effective firewalls of its own network, unless its name is taken', async () => {
  const sample = gkeSample();
  const rulesWith = async (rest) => {
    const inventory = await copyWith(sample, firewallChange(sample, rest));
    return inventory.list(regionalFirewalls, inRegion(sample.plan.networkPath, sample.plan.region))[0].firewalls;
  };
  expect(await rulesWith({})).toMatchObject([...sample.firewalls, { name: 'allow-webhooks' }]);
  expect(await rulesWith({ network: 'projects/atlas-live/global/networks/other' })).toEqual(sample.firewalls);
  expect(await rulesWith({ name: sample.firewalls[0].name })).toEqual(sample.firewalls);
});

it('adds no gateway beside one that serves every subnet, since the API would refuse', async () => {
  const sample = gkeSample();
  const inventory = await copyWith(sample, natChange(sample, { name: 'second' }));
  expect(inventory.list(routers, 'projects/atlas-live/regions/us-east4')).toEqual(sample.routers);
});
