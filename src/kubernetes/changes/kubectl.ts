import type { View } from '../../inventory/view.js';
import { shell } from '../../text/shell.js';

// At the start of a line or a comment, or after the colon that ends a sentence of advice.
const COMMAND = /(?<=^|^# |: )kubectl(?= )/gm;

/** Points a text's kubectl commands at the cluster that was read. The current context may be another by the time they are pasted. */
export function aimKubectl(text: string, { settings, context = settings.context }: View): string {
  const { kubeconfig } = settings;
  return text.replace(COMMAND, () =>
    shell('kubectl', kubeconfig && `--kubeconfig=${kubeconfig}`, context && `--context=${context}`),
  );
}
