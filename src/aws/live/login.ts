import type { STSClient } from '@aws-sdk/client-sts';
import { parseKnownFiles } from '@smithy/core/config';
import { withTimeout } from 'es-toolkit';
import { Unknown } from '../../inventory/unknown.js';
import type { Settings } from '../../inventory/view.js';
import { didYouMean } from '../../text/words.js';
import { noLogin } from './errors.js';
import { Client } from './sdk/sts.js';
import { transport } from './transport.js';

/** What the clients of all services share, so that a role is assumed, or an SSO token exchanged, only once. */
export interface Login {
  region: string;
  profile?: string;
  credentials: STSClient['config']['credentials'];
}

export async function logIn(
  { region: given, profile }: Settings,
  deadline: number,
  signal?: AbortSignal,
): Promise<Login> {
  const { AWS_PROFILE, AWS_REGION, AWS_DEFAULT_REGION } = process.env;
  const named = profile || AWS_PROFILE;
  if (named) await checkProfile(named);
  // Unlike the CLI, the SDK does not read AWS_DEFAULT_REGION.
  const stated = given || AWS_REGION || AWS_DEFAULT_REGION;
  // `clientConfig` is for the calls that the credential chain makes, to SSO and STS.
  const options = { profile, clientConfig: { requestHandler: transport(deadline) }, ...(stated && { region: stated }) };
  const { config } = new Client(options);
  const region = await config.region().catch(() => {
    throw new Unknown({
      what: stated ? `${stated} is not an AWS region.` : 'No AWS region is set.',
      settle: 'Give one with --region, such as --region eu-west-1, or run: aws configure',
    });
  });
  try {
    await withTimeout(() => config.credentials(), 2 * deadline, { signal });
  } catch (error) {
    signal?.throwIfAborted();
    throw noLogin(error as Error, named);
  }
  return { region, profile, credentials: config.credentials };
}

// For a profile that does not exist, the SDK goes on to the machine's own role, which may be in another account.
async function checkProfile(profile: string): Promise<void> {
  const known = Object.keys(await parseKnownFiles({ ignoreCache: true }));
  if (profile === 'default' || known.includes(profile)) return;
  throw new Unknown({
    what: `There is no AWS profile ${profile}.${didYouMean(profile, known)}`,
    settle: 'See the profiles with: aws configure list-profiles',
  });
}
