/** Ends in `late` when time is up, and in the signal's reason when that aborts, whether or not the work stops. */
export async function within<T>(
  milliseconds: number,
  signal: AbortSignal | undefined,
  late: Error,
  work: (cancel: AbortSignal) => Promise<T>,
): Promise<T> {
  if (milliseconds <= 0) throw late;
  signal?.throwIfAborted();
  const clock = new AbortController();
  const timer = setTimeout(() => clock.abort(late), milliseconds);
  const cancel = AbortSignal.any(signal ? [signal, clock.signal] : [clock.signal]);
  const cancelled = new Promise<never>((_, reject) => cancel.addEventListener('abort', () => reject(cancel.reason)));
  try {
    return await Promise.race([cancelled, work(cancel)]);
  } finally {
    clearTimeout(timer);
  }
}
