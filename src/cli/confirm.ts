import { UsageError } from '../text/usage-error.js';
import type { Flags } from './flags.js';

/** Refuses at once where nobody could be asked. */
export function requireConsent({ yes }: Flags): void {
  if (!yes && !process.stdin.isTTY)
    throw new UsageError(
      'Standard input is not a terminal, so nobody can confirm the change.',
      'To be asked, give a piped error with --error TEXT instead. Add --yes to go ahead without asking.',
    );
}

/** Only an explicit yes counts: Enter and Ctrl-C both decline. */
export async function confirmed(message: string, flags: Flags): Promise<boolean> {
  requireConsent(flags);
  if (flags.yes) return true;
  const { confirm } = await import('@inquirer/prompts');
  return confirm({ message, default: false }, { output: process.stderr }).catch(() => false);
}
