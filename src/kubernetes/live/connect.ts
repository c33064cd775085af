import type { Settings } from '../../inventory/view.js';
import type { KubernetesApi } from '../api.js';

export async function connect(_settings: Settings, _signal?: AbortSignal): Promise<KubernetesApi> {
  throw new Error('There is no Kubernetes client yet.');
}
