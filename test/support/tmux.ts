import { join } from 'node:path';
import { execa } from 'execa';
import pRetry from 'p-retry';
import { ENTRY, LAB, scratchFolder } from './run.js';

/** A shell in a real terminal, on a tmux server of its own, in which `netdoctor` is the built program. */
export async function openTerminal(columns: number, rows: number) {
  const folder = scratchFolder();
  const env = { CI: undefined, NO_COLOR: undefined, FORCE_COLOR: undefined, DISPLAY: undefined, LANG: 'C.UTF-8' };
  const tmux = async (args: string[], input?: string) =>
    (
      await execa(join(LAB, 'bin/tmux'), ['-u', '-f', '/dev/null', '-S', join(folder, 'socket'), ...args], {
        env,
        input,
      })
    ).stdout;
  const screen = (...flags: string[]) => tmux(['capture-pane', '-p', ...flags]);
  const terminal = {
    folder,
    tmux,
    screen,
    press: (...keys: string[]) => tmux(['send-keys', ...keys]),
    run: (command: string) => tmux(['send-keys', command, 'Enter']),
    async paste(text: string, ...flags: string[]) {
      await tmux(['load-buffer', '-'], text);
      await tmux(['paste-buffer', '-d', ...flags]);
    },
    /** The screen, with wrapped rows joined, once it shows this. */
    shows: (wanted: string | RegExp) =>
      pRetry(
        async () => {
          const text = await screen('-J');
          if (typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text)) return text;
          throw new Error(`The screen does not show ${wanted}:\n${text}`);
        },
        { retries: 200, factor: 1, minTimeout: 100 },
      ),
    close: () => tmux(['kill-server']),
  };
  await tmux(['new-session', '-d', '-x', `${columns}`, '-y', `${rows}`, '-c', folder, 'bash --norc --noprofile']);
  await tmux(['set-option', '-g', 'set-clipboard', 'on', ';', 'set-option', '-g', 'status', 'off']);
  await terminal.run(`PS1='$ '; netdoctor() { '${process.execPath}' '${ENTRY}' "$@"; }; clear`);
  await terminal.shows(/^\$\s*$/);
  return terminal;
}
