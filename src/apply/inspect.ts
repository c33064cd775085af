import { setTimeout } from 'node:timers/promises';
import type { Session } from '../diagnose/session.js';
import type { Change, Standing } from '../fix/change.js';
import { mapTogether, settle } from '../inventory/pending.js';
import { Unknown } from '../inventory/unknown.js';
import { kindOf } from '../providers.js';
import { messageOf } from '../text/usage-error.js';

export interface Inspection {
  /** The part of the resource that the change touches. */
  part: unknown;
  standing: Standing;
}

/** Where each change stands in what this session has read. */
export function inspect(
  { world }: Session,
  changes: readonly Change[],
  befores: unknown[] = [],
): Promise<Inspection[]> {
  return settle(() =>
    mapTogether(changes, (change) => {
      const part = kindOf(change).read(change, world);
      // As JSON, so that it compares equal with itself after a stay on disk.
      return {
        part: JSON.parse(JSON.stringify(part ?? null)),
        standing: kindOf(change).standing(change, part, befores[changes.indexOf(change)]),
      };
    }),
  );
}

export const SECONDS_TO_SHOW = 90;

/** Reads afresh until the changes stand as wanted, since reads lag behind writes. False if they never do. */
export async function awaitStanding(
  session: Session,
  changes: readonly Change[],
  wanted: Standing,
  seconds: number,
): Promise<boolean> {
  const deadline = Date.now() + seconds * 1000;
  for (let pause = 250; ; pause = Math.min(pause * 2, 5000)) {
    const seen = await inspect(session.refreshed(), changes).catch((error) =>
      error instanceof Unknown ? undefined : Promise.reject(error),
    );
    if (seen?.every(({ standing }) => standing === wanted)) return true;
    if (Date.now() + pause > deadline) return false;
    await setTimeout(pause, undefined, { signal: session.signal });
  }
}

export async function apiFor({ connect }: Session, change: Change): Promise<never> {
  return (await connect?.(kindOf(change).provider)) as never;
}

export function reasonOf(error: unknown): string {
  return error instanceof Unknown ? `${error.gap.what} ${error.gap.settle}` : messageOf(error);
}
