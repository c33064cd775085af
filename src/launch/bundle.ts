import { UsageError } from '../text/usage-error.js';

// The entry of the one bundle that the command line and the library share. Each part starts up on first use.
const contents = {
  UsageError,
  library: () => import('../index.js'),
  commandLine: () => import('../cli/main.js'),
};

export type Contents = typeof contents;

/** Supplied by `load`. */
declare function expose(exposed: Contents): void;

expose(contents);
