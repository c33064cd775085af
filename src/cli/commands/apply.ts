import { applyPlan } from '../../apply/apply.js';
import { planFixes } from '../../apply/plan.js';
import type { Recheck } from '../../apply/verify.js';
import type { Report } from '../../diagnose/report.js';
import type { Session } from '../../diagnose/session.js';
import { planLines, STOPPED } from '../../report/applying.js';
import { renderApplied } from '../../report/text.js';
import { confirmed } from '../confirm.js';
import { EXIT_FOR, exitAfter } from '../exit-codes.js';
import type { Flags } from '../flags.js';
import { printReport, say, textOptions } from '../terminal.js';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** Applies a report's proven fixes, and prints it with what came of that. */
export async function applyAndPrint(session: Session, report: Report, recheck: Recheck, flags: Flags): Promise<number> {
  const plan = planFixes(session, report, flags.fix);
  // A person reads the diagnosis before deciding; a script gets one document at the end.
  const inParts = flags.format === 'text';
  if (inParts) await printReport(report, flags);
  say(...plan.leftOut.map((reason) => `Not applying ${reason}`));
  if (plan.steps.length > 0) say('', ...planLines(plan));
  if (plan.steps.length === 0 || !(await confirmed('Apply this?', flags))) {
    if (!inParts) await printReport(report, flags);
    return EXIT_FOR[report.verdict];
  }

  const { applied, after } = await withLastWords(() => applyPlan(session, plan, report, recheck));
  if (inParts) process.stdout.write(`\n${renderApplied(applied, textOptions())}`);
  else await printReport({ ...report, applied }, flags);
  return exitAfter(applied, after);
}

// The signal is sent again, so that the process ends as it would have.
async function withLastWords<T>(work: () => Promise<T>): Promise<T> {
  const stop = (signal: NodeJS.Signals): void => {
    say('', STOPPED);
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.once(signal, stop);
  try {
    return await work();
  } finally {
    for (const signal of SIGNALS) process.off(signal, stop);
  }
}
