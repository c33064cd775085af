import { expect, test } from 'vitest';
import { securityGroupRule } from '../../../src/aws/changes/security-group-rule.js';
import { ruleFor } from './support.js';

// Not in the lab: moto drops the description of a rule for a prefix list, by which netdoctor knows its own.
test("undo revokes the rule for its prefix list, and not another list's", async () => {
  const rule = ruleFor({ GroupId: 'sg-0a' }, 443, { prefixListId: 'pl-0s3' }, { direction: 'egress' });
  const SecurityGroupRules = ['pl-0other', 'pl-0s3'].map((PrefixListId, at) => ({
    SecurityGroupRuleId: `sgr-${at}`,
    IsEgress: true,
    IpProtocol: 'tcp',
    FromPort: 443,
    ToPort: 443,
    PrefixListId,
  }));
  const calls = [];
  const call = async (...words) => {
    calls.push(words);
    return { SecurityGroupRules };
  };
  await securityGroupRule.revert(rule, { call });
  expect(calls.at(-1)).toEqual([
    'ec2',
    'RevokeSecurityGroupEgress',
    { GroupId: 'sg-0a', SecurityGroupRuleIds: ['sgr-1'] },
  ]);
});
