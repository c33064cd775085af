import { expect, test } from 'vitest';
import { incidentOf } from '../../src/sample/incidents/index.js';
import { netdoctor, scratchFile } from '../support/run.js';

const ODD = '\u001B[2J\u001B]0;title\u0007\u202E<img src=x>\n✔ forged\u2028\uFFFE';
/** What a terminal acts on, and what XML 1.0 does not allow. */
const ACTIVE = /(?!\n)[\p{Cc}\u202E\u2028\uFFFE]/u;

const { replies, answers } = incidentOf('api-client-hangs');
const renamed = JSON.stringify(replies()).replaceAll('main.k8s.example', `main${JSON.stringify(ODD).slice(1, -1)}`);
const args = ['--snapshot', scratchFile('odd.json', renamed), '--playbook', 'api-client-hangs'];

test.each([
  ['text', /^\s*✔ forged/m],
  ['json', /^\s*✔ forged/m],
  ['markdown', /^\s*✔ forged|^- .*[^\\]<img/m],
  ['junit', /<img/],
])("a cluster's odd name stays text in %s", async (format, escaped) => {
  const { stdout, stderr, exitCode } = await netdoctor([
    ...args,
    '--set',
    `client=${answers.client}`,
    '--format',
    format,
  ]);
  expect(exitCode).toBe(1);
  expect(stdout).toContain('forged');
  expect(stdout + stderr).not.toMatch(ACTIVE);
  expect(stdout).not.toMatch(escaped);
  expect(stderr.split('\n')).toHaveLength(1);
});

test.each([[[ODD]], [[`--${ODD}`]], [['--format', ODD]], [['--playbook', ODD]]])(
  'an odd argument stays text in its refusal: %#',
  async (odd) => {
    const { stderr, exitCode } = await netdoctor(odd);
    expect(exitCode).toBe(2);
    expect(stderr).not.toMatch(ACTIVE);
  },
);
