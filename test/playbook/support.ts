import { stringify } from 'yaml';
import { diagnose } from '../../src/index.js';
import { isRequired } from '../../src/playbook/inputs.js';
import { gkeSample } from '../../src/sample/gke.js';
import { scratchFile } from '../support/run.js';

export const CHECK = { title: 'It is broken', when: 'true', cause: 'broken', explain: 'Broken.' };

export function playbookFile(parts = {}) {
  return scratchFile('own.yaml', stringify({ id: 'own', title: 'Own', hypotheses: [CHECK], ...parts }));
}

export function run(parts, options = {}) {
  return diagnose({ playbook: playbookFile(parts), replies: gkeSample().replies(), ...options });
}

/** A value for each input that the playbook cannot run without. */
export function requiredInputs({ inputs = {} }, { from, service }) {
  const known = {
    from,
    client: from,
    service,
    to: `service/${service}`,
    port: '443',
    destination: '198.51.100.20:443',
  };
  const required = Object.keys(inputs).filter((name) => isRequired(inputs[name]));
  return Object.fromEntries(required.map((name) => [name, known[name]]));
}
