import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { messageOf, UsageError } from '../../text/usage-error.js';
import { listOf } from '../../text/words.js';
import type { Kind } from '../kind.js';
import { MOST_FILES } from './limits.js';
import { NotData } from './not-data.js';
import { parse } from './parse.js';
import { readText } from './read-text.js';
import { recognise } from './recognise.js';
import type { StoredPage } from './source.js';

const CLUTTER = /^\.|^__MACOSX$|^readme\b|\.md$/i;
const NAMED_AS_DATA = /\.(json|jsonl|ndjson|ya?ml)(\.gz)?$/i;

/** The replies in these files and folders. `warn` hears of what was passed over or may be cut short. */
export async function readSnapshots(
  paths: readonly string[],
  kinds: readonly Kind[],
  warn: (message: string) => void = () => {},
): Promise<StoredPage[]> {
  const found: StoredPage[][] = [];
  const unused: string[] = [];
  for (const path of paths) {
    for (const file of await naming(path, () => filesAt(path))) {
      const pages = await naming(file, async () => {
        try {
          const documents = await parse(await readText(file), (doubt) => warn(`${file}: ${doubt}`));
          return documents.flatMap((document) => recognise(document, kinds));
        } catch (error) {
          // A folder may hold notes and pictures too.
          if (error instanceof NotData && file !== path && !NAMED_AS_DATA.test(file)) return [];
          throw error;
        }
      });
      if (pages.length === 0) unused.push(file);
      else found.push(pages);
    }
  }
  if (paths.length > 0 && found.length === 0) {
    throw new UsageError(
      `There is no reply that netdoctor knows in ${listOf(unused.length > 0 ? unused : paths)}.`,
      'Save whole replies, with no --query or projection, or make a snapshot with: netdoctor collect FILE',
    );
  }
  if (unused.length > 0) warn(`Passed over ${listOf(unused)}: no reply of a kind that netdoctor uses.`);
  return found.flat();
}

function filesAt(root: string): string[] {
  if (!statSync(root).isDirectory()) return [root];
  const files: string[] = [];
  // Links are followed, and each folder is entered once.
  const entered = new Set<string>();
  const enter = (folder: string): void => {
    if (entered.has(realpathSync(folder))) return;
    entered.add(realpathSync(folder));
    for (const path of readdirSync(folder)
      .sort()
      .map((name) => join(folder, name))) {
      if (CLUTTER.test(basename(path))) continue;
      const stats = statSync(path);
      if (stats.isDirectory()) enter(path);
      else if (stats.isFile()) files.push(path);
      if (files.length + entered.size > MOST_FILES) {
        throw new UsageError(`It holds more than ${MOST_FILES} files.`, 'Name the folder that holds the replies.');
      }
    }
  };
  enter(root);
  return files;
}

async function naming<T>(path: string, read: () => T | Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    throw new UsageError(
      `Cannot read the snapshot ${path}: ${messageOf(error)}`,
      (error instanceof UsageError && error.next) || 'Make one with: netdoctor collect FILE',
    );
  }
}
