import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import type { Flags } from '../flags.js';
import { isInteractive } from '../terminal.js';
import { runPlaybook } from './diagnose.js';

/** `netdoctor` with no subcommand: a playbook if one is named or an error is given, otherwise the wizard. */
export async function start(flags: Flags, command: Command): Promise<number> {
  const { playbook, set: inputs } = flags;
  const mayBePiped = !playbook && flags.error === undefined && !flags.demo && !process.stdin.isTTY;
  const error = mayBePiped ? (await text(process.stdin)).trim() : flags.error;
  if (playbook || error) return runPlaybook({ playbook, error, inputs }, flags);
  if (!isInteractive()) command.help({ error: true });
  return 0;
}
