import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where gcloud keeps its configurations and both kinds of login. */
export function gcloudFolder(): string {
  const { CLOUDSDK_CONFIG, APPDATA } = process.env;
  return CLOUDSDK_CONFIG || join((process.platform === 'win32' && APPDATA) || join(homedir(), '.config'), 'gcloud');
}
