import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { diagnose } from '../../src/index.js';
import { gkeSample } from '../../src/sample/gke.js';
import { useGoogle } from '../support/google.js';
import { freePort } from '../support/ports.js';
import { scratchFile } from '../support/run.js';

async function listen() {
  const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  const seen = { connections: 0, address: '' };
  await once(
    server.on('connection', () => seen.connections++),
    'listening',
  );
  onTestFinished(() => void server.close());
  return Object.assign(seen, { address: `127.0.0.1:${server.address().port}` });
}

/** A playbook that traces the control plane to the nodes on a port, and probes an address. */
async function run({ port, address, probe = true, dialled = 'input.address' }) {
  const sample = gkeSample();
  await useGoogle(sample);
  const playbook = {
    id: 'own',
    title: 'Own',
    inputs: { address: { type: 'host-port' } },
    hypotheses: [
      { title: 'Blocked', trace: { from: 'cluster.controlPlane', to: `portOn(cluster.workers, 'tcp', ${port})` } },
    ],
    probes: `probeHost(${dialled})`,
  };
  return diagnose({
    playbook: scratchFile('own.yaml', JSON.stringify(playbook)),
    inputs: { address },
    project: sample.plan.project,
    probe,
  });
}

test('nothing is sent unless it is asked for', async () => {
  const server = await listen();
  expect((await run({ port: 443, address: server.address, probe: false })).probes).toBeUndefined();
  expect(server.connections).toBe(0);
});

test('a probe that passes agrees with an open path, and disagrees with a blocked one', async () => {
  const { address } = await listen();
  const open = await run({ port: 443, address });
  expect([open.verdict, open.probes[0].outcome, open.probes[0].disagreement]).toEqual([
    'no-cause-found',
    'passed',
    undefined,
  ]);
  const blocked = await run({ port: 9443, address });
  expect(blocked.verdict).toBe('cause-found');
  expect(blocked.probes[0].disagreement).toContain('says that the packets are dropped');
});

test('a probe that fails takes the all-clear back', async () => {
  const report = await run({ port: 443, address: `127.0.0.1:${await freePort()}` });
  expect(report).toMatchObject({
    verdict: 'inconclusive',
    probes: [{ outcome: 'refused', disagreement: expect.stringContaining('shows no fault') }],
  });
});

test('a playbook cannot dial a host that the user did not give', async () => {
  const server = await listen();
  const report = await run({ port: 443, address: 'given.test:1', dialled: `'${server.address}'` });
  expect([report.probes[0].outcome, server.connections]).toEqual(['not-run', 0]);
});
