import { UsageError } from '../../text/usage-error.js';

const MEGABYTE = 2 ** 20;

/** Of one file, before and after gunzip. Node's longest string is just under 512 MB. */
export const MOST_BYTES = 500 * MEGABYTE;
/** YAML is read some twenty times more slowly than JSON. */
export const MOST_YAML_BYTES = 128 * MEGABYTE;
export const MOST_NESTING = 64;
/** How many values YAML aliases may add to those that a file spells out. */
export const MOST_ALIASED_VALUES = 1_000_000;
/** In one folder, with its subfolders. */
export const MOST_FILES = 10_000;

export function tooLarge(what: string, bytes: number): UsageError {
  return new UsageError(
    `${what} larger than ${bytes / MEGABYTE} MB.`,
    'Keep only the fields in use, with `netdoctor collect FILE` or the commands of `netdoctor collect --script`.',
  );
}

export function tooDeep(): UsageError {
  return new UsageError(`It is nested more than ${MOST_NESTING} levels deep, which no reply is.`);
}
