import { writeFile } from 'node:fs/promises';
import { openTerminal } from '../test/support/tmux.js';
import { terminalSvg } from './terminal-svg.js';

// Makes the README's picture: the built program's demo in a real terminal, led to its fix by Enter alone.

const [COLUMNS, ROWS] = [116, 32];

const terminal = await openTerminal(COLUMNS, ROWS);
try {
  await terminal.run('netdoctor --demo');
  for (const screen of ['Choose an incident', 'in this incident']) {
    await terminal.shows(screen);
    await terminal.press('Enter');
  }
  await terminal.shows('Fix (simulated');
  await writeFile('docs/demo.svg', terminalSvg(await terminal.screen('-e'), COLUMNS));
} finally {
  await terminal.close();
}
