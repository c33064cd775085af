import { CommanderError } from 'commander';
import { inert } from '../text/inert.js';
import { UsageError } from '../text/usage-error.js';
import { EXIT } from './exit-codes.js';
import { program } from './program.js';

// `netdoctor ... | head` closes the pipe early, which is no fault.
process.stdout.on('error', () => {});
process.on('uncaughtException', (error) => leave(explain(error)));

program.parseAsync().then(
  () => leave(Number(process.exitCode ?? EXIT.clear)),
  (error) => leave(explain(error)),
);

function explain(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.clear : EXIT.usage;
  if (error instanceof UsageError) {
    process.stderr.write(inert(`netdoctor: ${error.message}\n${error.next ? `${error.next}\n` : ''}`));
    return EXIT.usage;
  }
  process.stderr.write(
    inert(`netdoctor crashed. Please report this:\n${error instanceof Error ? error.stack : error}\n`),
  );
  return EXIT.crash;
}

// Reads that were started ahead and never needed must not hold the exit up.
function leave(code: number): void {
  process.stdout.write('', () => process.stderr.write('', () => process.exit(code)));
}
