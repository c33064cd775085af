import { EXIT } from '../cli/exit-codes.js';
import { load } from './load.js';

const { commandLine, keepCode } = load(__dirname);

process.stdout.on('error', checkWritten);
process.on('exit', keepCode);

commandLine().then(async ({ main, explain }) => {
  process.on('uncaughtException', (error) => leave(explain(error)));
  leave(await main(process.argv.slice(2)));
});

// Reads that were started ahead and never needed must not hold the exit up.
function leave(code: number): void {
  process.stdout.write('', (error) => {
    checkWritten(error);
    process.stderr.write('', () => process.exit(code));
  });
}

// `netdoctor ... | head` closes the pipe early, which is no fault.
function checkWritten(error?: NodeJS.ErrnoException | null): void {
  if (!error || error.code === 'EPIPE') return;
  process.stderr.write(`netdoctor: The output could not be written: ${error.message}\n`);
  process.exit(EXIT.usage);
}
