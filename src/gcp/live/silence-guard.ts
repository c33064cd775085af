import type { Reply } from '../../inventory/kind.js';
import { Unknown } from '../../inventory/unknown.js';
import { Refusal } from '../api.js';

/** A call ran out of time. */
export class Late extends Unknown {}

/**
 * Once a service that has never answered runs a call out of time, its other calls fail at once for a while. Otherwise
 * each read's fallback would wait as long again.
 */
export function silenceGuard(milliseconds: number): (call: () => Promise<Reply>) => Promise<Reply> {
  let hasAnswered = false;
  let last: { error: Late; until: number } | undefined;
  return async (call) => {
    if (!hasAnswered && last && Date.now() < last.until) throw last.error;
    try {
      const reply = await call();
      hasAnswered = true;
      return reply;
    } catch (error) {
      if (error instanceof Refusal) hasAnswered = true;
      if (error instanceof Late) last = { error, until: Date.now() + milliseconds };
      throw error;
    }
  };
}
