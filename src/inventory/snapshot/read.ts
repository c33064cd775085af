import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, UsageError } from '../../text/usage-error.js';
import type { Kind } from '../kind.js';
import { recognise } from './recognise.js';
import type { StoredPage } from './source.js';

/** The replies in these files and folders. */
export async function readSnapshots(paths: readonly string[], kinds: readonly Kind[]): Promise<StoredPage[]> {
  return (await Promise.all(paths.map((path) => readPath(path, kinds)))).flat();
}

async function readPath(path: string, kinds: readonly Kind[]): Promise<StoredPage[]> {
  try {
    if (!(await stat(path)).isDirectory()) return recognise(JSON.parse(await readFile(path, 'utf8')), kinds);
    const names = (await readdir(path)).sort();
    return readSnapshots(
      names.map((name) => join(path, name)),
      kinds,
    );
  } catch (error) {
    throw new UsageError(
      `Cannot read the snapshot ${path}: ${messageOf(error)}`,
      'Make one with: netdoctor collect FILE',
    );
  }
}
