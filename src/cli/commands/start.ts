import type { Command } from 'commander';
import { type Flags, playbookFolders } from '../flags.js';

// Whatever is imported statically here delays the wizard's first frame.

/** `netdoctor` with no subcommand: a playbook if one is named or an error is given, otherwise the wizard. */
export async function start(flags: Flags, command: Command): Promise<number> {
  const { playbook, demo, format } = flags;
  const isInteractive = process.stdin.isTTY && process.stdout.isTTY;
  const mayBePiped = !playbook && flags.error === undefined && !demo && !process.stdin.isTTY;
  const error = mayBePiped ? await (await import('../piped.js')).readPiped(process.stdin) : flags.error;
  if (playbook || error || (demo && (!isInteractive || format !== 'text'))) {
    return (await import('./request.js')).runRequest({ playbook, error, inputs: flags.set }, flags, isInteractive);
  }
  if (!isInteractive) command.help({ error: true });

  const { runWizard } = await import('../../wizard/run.js');
  const trail = await runWizard({ ...flags, playbooks: playbookFolders(flags) });
  return (await import('../after-wizard.js')).afterWizard(trail, flags);
}
