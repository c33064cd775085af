import { expect, test } from 'vitest';
import { builtinPlaybooks } from '../../src/diagnose/builtin-playbooks.js';
import { asProse, withPlaceholders } from '../../src/runbook/placeholders.js';
import { renderRunbook } from '../../src/runbook/runbook.js';
import { CHECK } from '../playbook/support.js';

test.each(builtinPlaybooks)('the runbook of $id has each step with its commands, and no expression', (playbook) => {
  const text = renderRunbook(playbook);
  const suspicions = playbook.hypotheses.filter((check) => !check.unknown);
  expect(text.match(/^## \d+\. /gm).length).toBeGreaterThanOrEqual(suspicions.length);
  expect(text.match(/^Fix: .*[a-z]/gm)).toHaveLength(suspicions.length);
  for (const command of playbook.hypotheses.flatMap(({ manual = [] }) => manual))
    expect(text).toContain(command.trim());
  expect(text).not.toMatch(/\{\{|\b(has|quote|sentence)\(|\.(map|filter)\(/);
});

test.each([
  ['kubectl get service {{ quote(hook.service.name) }}', 'kubectl get service SERVICE_NAME'],
  ['{{ sentence(balancer.groups.map(g, g.name)) }} fail', 'BALANCER_GROUPS fail'],
  ["to{{ has(input.port) ? ' port ' + string(input.port) : '' }}", 'to port PORT'],
  ['{{ prefix }}subnets', '{PREFIX}subnets'],
  ['{{ size(pods) }} pods', 'N pods'],
])('%s reads as %s', (template, text) => expect(withPlaceholders(template)).toBe(text));

test('a sentence that only a run can write is left out', () => {
  expect(asProse('{{ hook.name }} is down. {{ fault.summary }} Restart it. {{ advice }}')).toBe(
    'HOOK_NAME is down. Restart it.',
  );
});

test("a stranger's text stays text", () => {
  const title = '\u001b[2J<script>[x](y)';
  const text = renderRunbook({ id: 'own', title, hypotheses: [{ ...CHECK, manual: ['```\n# out'] }] });
  expect(text).toContain('# \\<script>\\[x]\\(y)');
  expect(text).toContain('````sh');
});
