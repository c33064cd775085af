import { stringify } from 'yaml';
import { diagnose } from '../../src/index.js';
import { gkeSample } from '../../src/sample/gke.js';
import { scratchFile } from '../support/run.js';

export const CHECK = { title: 'It is broken', when: 'true', cause: 'broken', explain: 'Broken.' };

export function playbookFile(parts = {}) {
  return scratchFile('own.yaml', stringify({ id: 'own', title: 'Own', hypotheses: [CHECK], ...parts }));
}

export function run(parts, options = {}) {
  return diagnose({ playbook: playbookFile(parts), replies: gkeSample().replies(), ...options });
}
