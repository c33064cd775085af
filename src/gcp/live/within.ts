import { type Gap, Unknown } from '../../inventory/unknown.js';

/** Time ran out. */
export class Late extends Unknown {}

/** Ends in the gap when time is up, and in the signal's reason when that aborts, whether or not the work stops. */
export async function within<T>(
  milliseconds: number,
  signal: AbortSignal | undefined,
  late: Gap,
  work: (cancel: AbortSignal) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const clock = new AbortController();
  const timer = setTimeout(() => clock.abort(new Late(late)), milliseconds);
  const cancel = AbortSignal.any(signal ? [signal, clock.signal] : [clock.signal]);
  const cancelled = new Promise<never>((_, reject) => cancel.addEventListener('abort', () => reject(cancel.reason)));
  return Promise.race([cancelled, work(cancel)]).finally(() => clearTimeout(timer));
}
