import { resolve } from 'node:path';
import { load } from '../../src/launch/load.js';
import { incidents } from '../../src/sample/incidents/index.js';

/** Runs every incident on the new bundle, so that its cache holds the compiled code of what a real run uses. */
export async function warmUp(hash: string): Promise<void> {
  Object.assign(globalThis, { BUNDLE_HASH: hash });
  const { library, keepCode } = load(resolve('dist'));
  const { diagnose, scan } = await library();
  for (const { playbook, error, answers: inputs, replies } of incidents) {
    await diagnose({ playbook, error, inputs, replies: replies() });
    await scan({ replies: replies() });
  }
  keepCode();
}
