import { UsageError } from '../text/usage-error.js';
import type { Flags } from './flags.js';

/** Refuses at once where nobody could be asked. */
export function requireConsent({ yes }: Flags): void {
  if (!yes && !process.stdin.isTTY)
    throw new UsageError(
      'There is no terminal on which to confirm the change.',
      'Add --yes to go ahead without asking.',
    );
}

/** Only an explicit yes counts: Enter and Ctrl-C both decline. */
export async function confirmed(message: string, flags: Flags): Promise<boolean> {
  requireConsent(flags);
  if (flags.yes) return true;
  const { confirm } = await import('@inquirer/prompts');
  return confirm({ message, default: false }, { output: process.stderr }).catch(() => false);
}
