import type { FrontEnd } from './front-end.js';
import type { WizardOptions } from './options.js';
import type { Trail } from './trail.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** The wizard on this process's terminal. Its first frame is drawn before the flow, and so the engine, is loaded. */
export async function runWizard(options: WizardOptions): Promise<Trail> {
  const ui = wantsLines(options)
    ? (await import('./plain/front-end.js')).openPlain(process)
    : (await import('./ink/open.js')).openInk(process);
  const trail: Trail = { applied: [], notes: [] };
  const stop = new AbortController();
  const outcome = await holding(ui, async () => {
    const { runFlow } = await import('./flow/flow.js');
    await runFlow({ ui, options, trail, signal: stop.signal });
    return trail;
  }).finally(() => stop.abort());
  return outcome ?? { ...trail, isInterrupted: true };
}

/** Closes the front end however the work ends. Undefined if it was interrupted. */
export async function holding<T>(ui: FrontEnd, work: () => Promise<T>): Promise<T | undefined> {
  const close = (): void => ui.close();
  let onSignal = close;
  const signalled = new Promise<void>((resolve) => {
    onSignal = resolve;
  });
  // A crash has to be printed on the ordinary screen.
  process.on('uncaughtExceptionMonitor', close);
  for (const name of SIGNALS) process.on(name, onSignal);
  try {
    return await Promise.race([work(), Promise.race([ui.interrupted, signalled]).then(() => undefined)]);
  } finally {
    close();
    process.off('uncaughtExceptionMonitor', close);
    for (const name of SIGNALS) process.off(name, onSignal);
  }
}

/** Whether to ask line by line. */
export function wantsLines({ plain }: WizardOptions): boolean {
  const { TERM, INK_SCREEN_READER, ACCESSIBLE } = process.env;
  return plain || TERM === 'dumb' || INK_SCREEN_READER === 'true' || Boolean(ACCESSIBLE);
}
