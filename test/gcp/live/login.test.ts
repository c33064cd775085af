import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { access } from '../../../src/gcp/live/access.js';
import { connect } from '../../../src/gcp/live/connect.js';
import { gkeSample } from '../../../src/sample/gke.js';
import { useGoogle } from '../../support/google.js';
import { rpcError } from '../../support/google-errors.js';
import { scratchFile, scratchFolder } from '../../support/run.js';

/** A machine with no token in its environment, whose `gcloud` is this shell script, or is not installed. */
async function machine(script?: string) {
  const sample = gkeSample();
  const google = await useGoogle(sample, { token: 'good' });
  const [bin, config] = [scratchFolder(), scratchFolder()];
  if (script) writeFileSync(join(bin, 'gcloud'), `#!/bin/sh\necho "$*" >> ${bin}/calls\n${script}\n`, { mode: 0o755 });
  vi.stubEnv('PATH', bin);
  vi.stubEnv('CLOUDSDK_CONFIG', config);
  vi.stubEnv('CLOUDSDK_AUTH_ACCESS_TOKEN', undefined);
  return {
    google,
    config,
    calls: () => readFileSync(join(bin, 'calls'), 'utf8').trim().split('\n'),
    read: async (api) => (await api.call('compute', sample.plan.networkPath)).name,
  };
}

/** Default credentials of the federated kind, whose token is exchanged at the test server. */
function federate(google, reply = { access_token: 'good', expires_in: 3600 }) {
  google.disturb(/POST \/token/, { reply });
  const credentials = {
    type: 'external_account',
    audience: 'pool',
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: `${google.url}/token`,
    credential_source: { file: scratchFile('subject', 'subject') },
    quota_project_id: 'billed',
  };
  vi.stubEnv('GOOGLE_APPLICATION_CREDENTIALS', scratchFile('key.json', JSON.stringify(credentials)));
}

const LOGGED_IN = "printf 'good\\tdana@example.com\\n'";
const NO_ACCOUNT =
  "echo 'ERROR: (gcloud.config.config-helper) You do not currently have an active account selected.' >&2; exit 1";
const EXPIRED = "echo stale-token; echo 'ERROR: (gcloud.config.config-helper) Reauthentication failed.' >&2; exit 1";
const gapOf = (promise) => promise.catch((error) => error.gap);

describe('credentials', () => {
  it('takes a token in the environment before any login', async () => {
    const { read } = await machine(EXPIRED);
    vi.stubEnv('CLOUDSDK_AUTH_ACCESS_TOKEN', 'good\n');
    expect(await read(await connect({}))).toBe('core');
  });

  it("takes gcloud's login before the default credentials, and names its account", async () => {
    const { google, read, calls } = await machine(LOGGED_IN);
    federate(google);
    const api = await access.connect({ login: 'dana@example.com' });
    expect(await read(api)).toBe('core');
    expect(await access.whoAmI(api)).toEqual({ account: 'atlas-live', identity: 'dana@example.com' });
    expect(calls()).toEqual([expect.stringContaining('--account=dana@example.com')]);
    expect(google.requests).toHaveLength(1);
  });

  it.each([
    ['gcloud is not installed', undefined, {}],
    ['gcloud has no account', NO_ACCOUNT, {}],
    ["kubectl's plugin uses them", LOGGED_IN, { login: 'application-default' }],
  ])('takes the default credentials, with their quota project, when %s', async (_name, script, settings) => {
    const { google, read } = await machine(script);
    federate(google);
    expect(await read(await connect(settings))).toBe('core');
    expect(google.requests.at(-1).headers['x-goog-user-project']).toBe('billed');
  });

  it('does not change identity when the login has expired, and shows nothing of stdout', async () => {
    const { google } = await machine(EXPIRED);
    federate(google);
    expect(await gapOf(connect({}))).toEqual({
      what: 'gcloud gave no token: Reauthentication failed.',
      settle: 'Log in again: gcloud auth login',
    });
  });

  it('refreshes a refused token once for all the calls that used it', async () => {
    const { read, calls } = await machine('case "$*" in *force-auth-refresh*) echo good;; *) echo stale;; esac');
    const api = await connect({});
    expect(await Promise.all([read(api), read(api), read(api)])).toEqual(['core', 'core', 'core']);
    expect(calls()).toHaveLength(2);
  });

  it('asks for a new login when the new token is refused too', async () => {
    const { google, read } = await machine('echo stale');
    expect((await gapOf(read(await connect({})))).settle).toContain('gcloud auth login');
    expect(google.requests).toHaveLength(2);
  });

  it('gives up on a gcloud that hangs', async () => {
    await machine('exec /bin/sleep 600');
    expect((await gapOf(connect({}, undefined, { attempt: 200 }))).what).toContain('took too long');
  });

  it('names both logins when there is none', async () => {
    await machine();
    expect((await gapOf(connect({}))).settle).toMatch(/gcloud auth login.*application-default login/);
  });

  it('says so when the default credentials are refused', async () => {
    const { google, read } = await machine();
    federate(google, rpcError(400, 'INVALID_ARGUMENT', 'invalid_grant'));
    expect((await gapOf(read(await connect({})))).settle).toContain('GOOGLE_APPLICATION_CREDENTIALS');
  });

  it('quotes nothing from a damaged key file', async () => {
    await machine();
    vi.stubEnv('GOOGLE_APPLICATION_CREDENTIALS', scratchFile('key.json', '{"private_key": SECRETSECRET}'));
    const api = connect({}).then((connected) => connected.call('compute', 'projects/p'));
    expect((await gapOf(api)).what).toMatch(/^The Application Default Credentials (?!.*SECRET)/);
  });
});

describe('the project', () => {
  it("comes from the flag, else a variable, else gcloud's active configuration", async () => {
    const { config } = await machine(LOGGED_IN);
    mkdirSync(join(config, 'configurations'));
    writeFileSync(join(config, 'active_config'), 'work\n');
    writeFileSync(join(config, 'configurations/config_work'), '[core]\naccount = a@example.com\nproject = from-file\n');
    expect((await connect({ project: 'from-flag' })).project).toBe('from-flag');
    expect((await connect({})).project).toBe('atlas-live');
    vi.stubEnv('CLOUDSDK_CORE_PROJECT', undefined);
    expect((await connect({})).project).toBe('from-file');
    vi.stubEnv('CLOUDSDK_ACTIVE_CONFIG_NAME', 'empty');
    expect((await gapOf(connect({}))).settle).toContain('--project');
  });

  it('must be an id', async () => {
    await machine(LOGGED_IN);
    expect((await gapOf(connect({ project: 'My Project' }))).what).toContain('is not the id');
  });
});

it('counts a machine as configured once it has a login', async () => {
  const { config } = await machine();
  vi.stubEnv('CLOUDSDK_CORE_PROJECT', undefined);
  expect(access.isConfigured()).toBe(false);
  writeFileSync(join(config, 'credentials.db'), '');
  expect(access.isConfigured()).toBe(true);
});
