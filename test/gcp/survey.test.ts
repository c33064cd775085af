import { expect, test } from 'vitest';
import { openSession } from '../../src/diagnose/session.js';
import { survey } from '../../src/gcp/survey.js';
import { settle } from '../../src/inventory/pending.js';
import { addVm, gkeWithPods } from '../support/gke.js';
import { trace } from '../support/trace.js';

test('what the survey reads gives the same answers as the whole project', async () => {
  const sample = gkeWithPods({ hostProject: 'atlas-net' });
  addVm(sample, 'far', { address: '10.99.0.2', region: 'asia-east1' });
  const { world } = await openSession({ replies: sample.cloudReplies() });
  await settle(() => survey(world));
  const replies = (await world.inventory.contents())
    .filter(({ kind }) => kind.provider === 'gcp')
    .map(({ kind, scope, items, gap }) => ({ kind: kind.name, scope, items, error: gap }));
  const collected = [{ netdoctorSnapshot: 1, replies }, ...sample.kubernetes.replies()];

  for (const [from, to] of [
    ['control-plane', sample.server],
    [sample.client, '198.51.100.80'],
    [sample.client, '192.168.7.7'],
    ['instance/far', 'control-plane'],
  ] as const) {
    const [whole, again] = await Promise.all([trace(sample, from, to, 443), trace(collected, from, to, 443)]);
    expect([again.paths, again.unknown]).toEqual([whole.paths, []]);
  }
});
