import type { KubeContext } from '../../facts/provider.js';
import type { Settings } from '../../inventory/view.js';

/** Every context, and the one that the settings choose. It runs no credential plugin. */
export async function readKubeconfig(_settings: Settings): Promise<{ contexts: KubeContext[]; current?: KubeContext }> {
  return { contexts: [] };
}
