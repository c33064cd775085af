import { expect, test } from 'vitest';
import { changes } from '../../../src/aws/changes/index.js';
import { iamAction } from '../../../src/aws/kinds/define.js';
import { kinds } from '../../../src/aws/kinds/index.js';
import { SDKS } from '../../../src/aws/live/sdk/index.js';

const bundled = (
  await Promise.all(
    Object.entries(SDKS).map(async ([service, load]) =>
      Object.keys(await load())
        .filter((name) => name.endsWith('Command'))
        .map((name) => [service, name.replace(/Command$/, '')]),
    ),
  )
).flat();

test.each(kinds)('the call that reads $name is bundled', async (kind) => {
  const calls = [];
  const call = async (service, operation) => {
    calls.push([service, operation]);
    return {};
  };
  for await (const page of kind.fetch({ call }, 'subject')) expect(page).toEqual([]);
  expect(calls).not.toEqual([]);
  expect(bundled).toEqual(expect.arrayContaining(calls));
});

test('the bundled calls are those that a kind or a change asks permission for, and no others', () => {
  const asked = [...kinds, ...changes].flatMap(({ permissions }) => permissions);
  const actions = bundled.map(([service, operation]) => iamAction(service, operation));
  expect(new Set(actions)).toEqual(new Set([...asked, 'sts:GetCallerIdentity']));
});
