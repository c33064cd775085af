import type { Applied, ReportTarget, StepState } from '../diagnose/report.js';
import { inert, oneLine } from '../text/inert.js';
import { targetLine } from './phrases.js';

const STATES: Record<StepState, string> = {
  'not-made': 'not made',
  unsure: 'perhaps made',
  made: 'made',
  'already-there': 'was there already',
  undone: 'undone',
};

export const STOPPED = 'Stopped while applying a fix. See what stands, and take it out, with: netdoctor undo';

interface PlanSummary {
  target: ReportTarget;
  steps: { description: string; effect: string }[];
  warnings: string[];
}

/** What a person reads before agreeing to a plan. */
export function planLines({ target, steps, warnings }: PlanSummary): string[] {
  return [
    `In ${targetLine(target)}:`,
    ...steps.flatMap(({ description, effect }, index) => [`${index + 1}. ${description}`, `   ${effect}`]),
    ...warnings.map((warning) => `! ${warning}`),
  ].map((line) => oneLine(inert(line)));
}

export function stepLine({ description, state }: Applied['steps'][number]): string {
  return oneLine(inert(`[${STATES[state]}] ${description}`));
}

/** Exactly what stands after applying. */
export function appliedLines({ message, steps, undo }: Applied): string[] {
  return [message, ...steps.map(stepLine), ...(undo ? [`To take it out again: netdoctor undo ${undo}`] : [])];
}
