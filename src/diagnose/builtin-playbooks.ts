import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { loadPlaybook } from '../playbook/load.js';
import type { Playbook } from '../playbook/schema.js';
import { vocabulary } from '../providers.js';

const folder = fileURLToPath(new URL('../../playbooks/', import.meta.url));

/** The build replaces this module with its value. */
export const builtinPlaybooks: Playbook[] = readdirSync(folder)
  .sort()
  .map((name) => loadPlaybook(folder + name, vocabulary, { builtIn: true }));
