import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { join } from 'node:path';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { certificateFor } from '../../support/certificate.js';
import { netdoctor, scratchFile, scratchFolder } from '../../support/run.js';

const KEYS = '<AccessKeyId>A</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>';
const LATER = '2999-01-01T00:00:00Z';
const PROFILES = `[profile keys]
aws_access_key_id = A
aws_secret_access_key = s
[profile role]
role_arn = arn:aws:iam::111122223333:role/reader
source_profile = keys
[profile sso]
sso_start_url = start
sso_region = eu-west-1
sso_account_id = 111122223333
sso_role_name = reader`;

function answerTo(url: string) {
  const roleCredentials = { accessKeyId: 'A', secretAccessKey: 's', sessionToken: 't', expiration: Date.parse(LATER) };
  if (url.startsWith('/federation')) return JSON.stringify({ roleCredentials });
  if (url.startsWith('/clusters')) return '{"clusters":[]}';
  return `<R><AssumeRoleResult><Credentials>${KEYS}<Expiration>${LATER}</Expiration></Credentials></AssumeRoleResult></R>`;
}

const calls: string[] = [];
const tunnels = new Set();
const identity = await certificateFor('aws.test');
const aws = createSecureServer(identity, ({ socket, url }, response) => {
  calls.push(tunnels.has(socket.remotePort) ? 'tunnelled' : 'direct');
  response.end(answerTo(url));
});
const proxy = createServer().on('connect', (_request, socket) => {
  tunnels.add(socket.remotePort);
  socket.write('HTTP/1.1 200 OK\r\n\r\n');
  aws.emit('connection', socket);
});
await Promise.all([aws, proxy].map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
afterAll(() => [aws, proxy].map((server) => server.close()));
beforeEach(() => {
  calls.length = 0;
  tunnels.clear();
});

const HOME = scratchFolder();
const cache = join(HOME, '.aws/sso/cache');
mkdirSync(cache, { recursive: true });
const token = JSON.stringify({ accessToken: 'testing', expiresAt: LATER });
writeFileSync(join(cache, `${createHash('sha1').update('start').digest('hex')}.json`), token);

async function routesOf(profile: string, variables = {}) {
  const env = {
    HOME,
    AWS_CONFIG_FILE: scratchFile('config', PROFILES),
    AWS_ENDPOINT_URL: `https://127.0.0.1:${aws.address().port}`,
    NODE_EXTRA_CA_CERTS: scratchFile('ca.pem', identity.cert),
    HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`,
    ...variables,
  };
  const { stderr } = await netdoctor(['scan', '--region', 'eu-west-1', '--profile', profile, '--debug'], { env });
  expect(stderr).toMatch(/ms {2}eks ListClusters$/m);
  return [...new Set(calls)];
}

test.for(['keys', 'role', 'sso'])('the login by %s and every call go through HTTPS_PROXY', async (profile) => {
  expect(await routesOf(profile)).toEqual(['tunnelled']);
});

test('NO_PROXY exempts a host', async () => {
  expect(await routesOf('role', { NO_PROXY: '127.0.0.1' })).toEqual(['direct']);
});
