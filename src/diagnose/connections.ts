import { memoize } from 'es-toolkit';
import type { Provider } from '../facts/provider.js';
import type { ProviderName } from '../inventory/kind.js';
import type { Connect } from '../inventory/live-source.js';
import type { Settings } from '../inventory/view.js';
import { providers } from '../providers.js';

/** Each provider's client, made once and only if it is used. `admit` may refuse one by throwing. */
export function connections(
  settings: Settings,
  signal: AbortSignal | undefined,
  admit: (name: ProviderName) => void,
): Connect {
  const connect = memoize((name: ProviderName) =>
    (providers.find((provider) => provider.name === name) as Provider).connect(settings, signal),
  );
  return async (name) => {
    admit(name);
    return connect(name);
  };
}
