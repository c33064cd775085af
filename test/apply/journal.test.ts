import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openSession } from '../../src/diagnose/session.js';
import { gkeSample } from '../../src/sample/gke.js';
import record from '../fixtures/undo-format-1.json' with { type: 'json' };
import { applyChanges } from '../support/apply-changes.js';
import { useGoogle } from '../support/google.js';
import { netdoctor, scratchFolder } from '../support/run.js';

test('an undo record of format 1 still reverts its change', async () => {
  const sample = gkeSample();
  const original = structuredClone(sample.firewalls);
  await useGoogle(sample);
  await applyChanges(await openSession(record.settings), record.steps[0].change);
  expect(sample.firewalls).not.toEqual(original);

  const XDG_STATE_HOME = scratchFolder();
  cpSync('test/fixtures/undo-format-1.json', join(XDG_STATE_HOME, `netdoctor/undo/${record.id}.json`));
  expect((await netdoctor(['undo', record.id, '--yes'], { env: { XDG_STATE_HOME } })).exitCode).toBe(0);
  expect(sample.firewalls).toEqual(original);
});
