import type { Script } from '../inventory/script.js';
import { exported, shell } from '../text/shell.js';
import { CONFIG_MAPS } from './kinds/config-maps.js';
import { configMaps, events } from './kinds/workloads.js';
import { EVENTS } from './survey.js';

export const script: Script = {
  tool: 'kubectl',
  setup: ({ kubeconfig, context }) => [
    exported({ KUBECONFIG: kubeconfig }),
    `kubectl() { ${shell('command', 'kubectl', '--request-timeout=2m', context && `--context=${context}`)} "$@"; }`,
  ],
  steps: [
    ...CONFIG_MAPS.map((scope) => ({ kinds: [configMaps], scope })),
    ...EVENTS.map((scope) => ({ kinds: [events], scope })),
  ],
};
