import { rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { load } from '../../src/launch/load.js';
import { incidents } from '../../src/sample/incidents/index.js';

const SNAPSHOT = 'dist/warm-up.json';

/** Runs every incident on the new bundle, so that its cache holds the compiled code of what a real run uses. */
export async function warmUp(hash: string): Promise<void> {
  Object.assign(globalThis, { BUNDLE_HASH: hash });
  const { library, commandLine, keepCode } = load(resolve('dist'));
  const { diagnose, scan } = await library();
  for (const { playbook, error, answers: inputs, replies } of incidents) {
    await diagnose({ playbook, error, inputs, replies: replies() });
    await scan({ replies: replies() });
  }

  const [{ playbook, answers, replies }] = incidents;
  const { main } = await commandLine();
  writeFileSync(SNAPSHOT, JSON.stringify(replies()));
  await silently(() => main(['--playbook', playbook, '--set', `client=${answers.client}`, '--snapshot', SNAPSHOT]));
  rmSync(SNAPSHOT);
  keepCode();
}

async function silently(run: () => Promise<unknown>): Promise<void> {
  const streams = [process.stdout, process.stderr].map((stream) => ({ stream, write: stream.write }));
  for (const { stream } of streams) stream.write = () => true;
  await run();
  for (const { stream, write } of streams) stream.write = write;
  process.exitCode = undefined;
}
