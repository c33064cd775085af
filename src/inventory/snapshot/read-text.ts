import { createReadStream, readFileSync, statSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { messageOf, UsageError } from '../../text/usage-error.js';
import { MOST_BYTES, tooLarge } from './limits.js';

const GZIP = Buffer.from([0x1f, 0x8b]);

/** The text of a file or a pipe, gunzipped if need be. */
export async function readText(path: string): Promise<string> {
  const bytes = await readBytes(path);
  return legacyHookDecode(bytes.subarray(0, 2).equals(GZIP) ? await gunzip(bytes) : bytes);
}

async function readBytes(path: string): Promise<Buffer> {
  const stats = statSync(path);
  if (stats.size > MOST_BYTES) throw tooLarge('It is', MOST_BYTES);
  if (stats.isFile()) return readFileSync(path);

  const chunks: Buffer[] = [];
  let size = 0;
  // A parent program often gives a socket as stdin, which cannot be opened by name.
  for await (const chunk of path === '/dev/stdin' ? process.stdin : createReadStream(path)) {
    size += chunk.length;
    if (size > MOST_BYTES) throw tooLarge('It is', MOST_BYTES);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function gunzip(bytes: Buffer): Promise<Buffer> {
  const { gunzipSync } = await import('node:zlib');
  try {
    return gunzipSync(bytes, { maxOutputLength: MOST_BYTES });
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge('Unpacked, it is', MOST_BYTES);
    throw new UsageError(`It is a gzip file that is cut short or damaged: ${messageOf(error)}.`, 'Copy it again.');
  }
}
