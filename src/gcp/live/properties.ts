import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'ini';
import { gcloudFolder } from './config-folder.js';

/** One of gcloud's properties, such as `core` `project`. */
export type Properties = (section: string, name: string) => string | undefined;

/** A variable wins over the active configuration. The files are read here because gcloud takes a second to start. */
export async function readProperties(): Promise<Properties> {
  const read = (...path: string[]): Promise<string> => readFile(join(gcloudFolder(), ...path), 'utf8').catch(() => '');
  const active = process.env.CLOUDSDK_ACTIVE_CONFIG_NAME || (await read('active_config')).trim() || 'default';
  const sections = parse(await read('configurations', `config_${active}`));
  return (section, name) =>
    process.env[`CLOUDSDK_${section}_${name}`.toUpperCase()] || sections[section]?.[name] || undefined;
}
