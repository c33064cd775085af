import { memoize } from 'es-toolkit';
import type { Settings } from '../../inventory/view.js';
import type { AwsApi, Service } from '../api.js';
import { batchingTags } from './batch-tags.js';
import { explain } from './errors.js';
import { logIn } from './login.js';
import { serviceClient } from './service-client.js';

/** The longest that one call may take, with its retries. */
const DEADLINE = 30_000;

/** A client for the account and region that the settings, or else the SDK's own chain, lead to. */
export async function connect(settings: Settings, signal?: AbortSignal, deadline = DEADLINE): Promise<AwsApi> {
  // The SDK is bundled, so its notice about future releases is nothing that a user can act on.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const login = await logIn(settings, deadline, signal);
  const clientOf = memoize((service: Service) => serviceClient(service, login, deadline, signal));
  const call: AwsApi['call'] = async (service, operation, input) => {
    try {
      return await (await clientOf(service))(operation, input);
    } catch (error) {
      signal?.throwIfAborted();
      throw explain(error, [service, operation, input], login);
    }
  };
  const { region } = login;
  const { networkProfile: profile } = settings;
  const network = profile === undefined ? undefined : await connect({ region, profile }, signal, deadline);
  return { region, signal, network, call: batchingTags(call) };
}
