import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diagnose, UsageError } from '../../src/index.js';
import { objectionTo } from '../../src/playbook/inputs.js';
import { gkeSample } from '../../src/sample/gke.js';

test.each([
  [
    'source',
    ['10.0.0.0/20', '10.0.0.7', 'pod/a/b', 'control-plane'],
    ['10.0.0.0/33', '10.0.0', 'pod/a', 'service/a/b'],
  ],
  ['destination', ['service/a/b', 'node/n'], ['service/a', '']],
  ['host-port', ['db.example.com:5432', '10.0.0.7:443'], ['db.example.com', '10.0.0.300:1', 'a:70000']],
  ['port', ['1', '65535'], ['0', '65536', '4 43', '0x10']],
  ['yes-no', ['Yes', 'n'], ['perhaps']],
])('an input of type %s', (type, good, bad) => {
  expect([...good, ...bad].filter((value) => !objectionTo(value, { type }))).toEqual(good);
});

test('whatever is given to a trace, it is traced or refused in plain words', async () => {
  const replies = gkeSample().replies();
  const pieces = fc.constantFrom('10.0.0.7', '/', '0', '32', '::', 'pod/', 'instance/', 'node/', 'service/', 'a', '.');
  const words = fc.array(fc.oneof(pieces, pieces, fc.string({ maxLength: 2 })), { maxLength: 4 });
  const endpoint = fc.oneof(
    fc.ipV4(),
    fc.ipV6(),
    words.map((parts) => parts.join('')),
  );
  const property = fc.asyncProperty(endpoint, endpoint, async (from, to) => {
    await diagnose({ playbook: 'trace', inputs: { from, to, port: '443' }, replies }).catch((error) =>
      expect(error).toBeInstanceOf(UsageError),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
