import type { RunEvent } from '../diagnose/events.js';
import type { Report } from '../diagnose/report.js';
import { openSession, type Session } from '../diagnose/session.js';
import { FORMATS } from '../report/formats.js';
import { targetLine } from '../report/phrases.js';
import type { Flags } from './flags.js';

const WIDEST = 120;

export function isInteractive(): boolean {
  return process.stdin.isTTY === true && process.stdout.isTTY === true;
}

/** Opens the target that the flags name, and tells its progress on stderr. */
export function openTarget(flags: Flags): Promise<Session> {
  return openSession({ ...flags, snapshots: flags.snapshot, onEvent: (event) => tell(event, flags) });
}

export async function printReport(report: Report, { format }: Flags): Promise<void> {
  const { isTTY, columns } = process.stdout;
  const render = await FORMATS[format]();
  process.stdout.write(
    render(report, isTTY ? { colour: process.stdout.hasColors(), width: Math.min(columns || WIDEST, WIDEST) } : {}),
  );
}

function tell(event: RunEvent, { debug }: Flags): void {
  const say = (line: string): boolean => process.stderr.write(`${line}\n`);
  if (event.type === 'target') say(`Reading ${targetLine(event.target)}`);
  if (event.type === 'progress' && (process.stderr.isTTY || debug)) say(event.message);
  if (event.type === 'read' && debug && event.state !== 'reading') {
    say(
      `${String(event.milliseconds).padStart(6)} ms  ${event.kind} ${event.scope ?? ''}: ${event.state === 'done' ? event.items : 'failed'}`,
    );
  }
}
