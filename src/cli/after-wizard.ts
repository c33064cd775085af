import { partingText } from '../wizard/parting.js';
import { wantsLines } from '../wizard/run.js';
import type { Trail } from '../wizard/trail.js';
import { EXIT, EXIT_FOR, exitAfter } from './exit-codes.js';
import type { Flags } from './flags.js';
import { printReport, textOptions } from './terminal.js';

/** Leaves the wizard's result in the scrollback, and gives the exit status that a `--playbook` run would have. */
export async function afterWizard(trail: Trail, flags: Flags): Promise<number> {
  const { report, after, problem, isInterrupted } = trail;
  const inFormat = report && flags.format !== 'text';
  if (inFormat) await printReport(report, flags);
  process.stdout.write(partingText(trail, textOptions(), inFormat || wantsLines(flags)));
  if (isInterrupted) return EXIT.interrupted;
  if (!report) return problem ? EXIT.usage : EXIT.clear;
  return report.applied ? exitAfter(report.applied, after) : EXIT_FOR[report.verdict];
}
