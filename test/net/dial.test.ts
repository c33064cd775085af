import { once } from 'node:events';
import { createServer } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { dial } from '../../src/net/dial.js';
import { certificateFor } from '../support/certificate.js';
import { freePort } from '../support/ports.js';

const host = '127.0.0.1';

async function listen(server) {
  server.on('connection', (socket) => socket.on('error', () => {})).listen(0, host);
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

test('a server that accepts passes', async () => {
  expect((await dial({ host, port: await listen(createServer()) })).outcome).toBe('passed');
});

test('a closed port is a refusal, not a timeout', async () => {
  expect((await dial({ host, port: await freePort() })).outcome).toBe('refused');
});

test('a server that never answers is a timeout', async () => {
  const result = await dial({ host, port: await listen(createServer()), tls: {} }, 300);
  expect(result).toEqual({ outcome: 'timeout', detail: expect.stringContaining('handshake timed out') });
});

test('a certificate passes only under its own name and authority', async () => {
  const [own, other] = await Promise.all([certificateFor('api.test'), certificateFor('api.test')]);
  const port = await listen(createTlsServer(own));
  const outcome = async (tls) => (await dial({ host, port, tls })).outcome;
  expect(await outcome({ ca: own.cert, name: 'api.test' })).toBe('passed');
  expect(await outcome({ ca: own.cert, name: 'other.test' })).toBe('tls-failure');
  expect(await outcome({ ca: other.cert, name: 'api.test' })).toBe('tls-failure');
});
