import { execa } from 'execa';
import { expect, test } from 'vitest';
import { netdoctor } from '../support/run.js';

async function complete(...words: string[]) {
  const { stdout: script } = await netdoctor(['completion', 'bash']);
  const call = `COMP_WORDS=(netdoctor "$@"); COMP_CWORD=$#; _netdoctor; echo "\${COMPREPLY[*]}"`;
  return (await execa('bash', ['-c', `${script}\n${call}`, 'bash', ...words])).stdout;
}

test.each([
  [['sc'], 'scan'],
  [['--form'], '--format'],
  [['scan', '--format', 'j'], 'json junit'],
  [['--playbook', 'tr'], 'trace'],
  [['runbook', 'we'], 'webhook-timeout'],
  [['permissions', 'dn'], 'dns-timeout'],
  [['--snapshot', 'tr'], ''],
])('bash completes %j as "%s"', async (words, completions) => {
  expect(await complete(...words)).toBe(completions);
});
