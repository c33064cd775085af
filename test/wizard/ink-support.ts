import stringWidth from 'string-width';
import { expect } from 'vitest';
import { RUNS_ON } from '../../src/wizard/ink/screen.js';
import { inkTerminal, startWizard } from './drive.js';
import { ownPlaybooks } from './own-playbook.js';

export async function opened(options = {}, size = {}) {
  const wizard = startWizard(inkTerminal(size), { ...ownPlaybooks(), ...options });
  await wizard.shows(/cluster main.k8s.example[\s\S]*What is wrong\?/);
  return wizard;
}

export function expectFits(frame, columns, rows) {
  const lines = frame.split('\n');
  expect(lines).toHaveLength(rows);
  expect(Math.max(...lines.map((line) => stringWidth(line.replace(RUNS_ON, ''))))).toBeLessThanOrEqual(columns);
}
