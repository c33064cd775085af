import { Writable } from 'node:stream';
import { MARK_PASTES } from '../keys.js';

/** Ends a row that the terminal itself must wrap, so that selecting it copies no line break. It is never shown. */
export const RUNS_ON = '⤶';

const CSI = '\u001B[';
const ENTER = `${CSI}?1049h${CSI}?25l${MARK_PASTES.on}`;
const LEAVE = `${MARK_PASTES.off}${CSI}?25h${CSI}?1049l`;
const ROW_END = new RegExp(`(?<!${RUNS_ON})\n`);

/**
 * The alternate screen, as a stream that takes whole frames. Ink's own painter would wipe the scrollback whenever a
 * frame fills the terminal, draws nothing where CI is set, and breaks long commands.
 */
export class Screen extends Writable {
  #painted = '';
  #isOpen = true;

  constructor(private readonly terminal: NodeJS.WriteStream) {
    super({ decodeStrings: false });
    terminal.write(ENTER);
  }

  /** A terminal that does not know its size says 0. */
  get size(): { columns: number; rows: number } {
    return { columns: this.terminal.columns || 80, rows: this.terminal.rows || 24 };
  }

  /** Ink lays out one column more than there are, for `RUNS_ON`. */
  get columns(): number {
    return this.size.columns + 1;
  }

  override _write(frame: string, _encoding: string, done: () => void): void {
    const painted = paint(frame);
    if (this.#isOpen && frame !== '' && painted !== this.#painted) this.terminal.write(painted);
    this.#painted = painted;
    done();
  }

  leave(): void {
    if (this.#isOpen) this.terminal.write(LEAVE);
    this.#isOpen = false;
  }
}

function paint(frame: string): string {
  let row = 1;
  const lines = frame.split(ROW_END).map((line) => {
    const top = row;
    const rows = line.split(`${RUNS_ON}\n`);
    return `${rows.map(() => `${CSI}${row++}H${CSI}2K`).join('')}${CSI}${top}H${rows.join('')}`;
  });
  // In one piece, on terminals that can hold a frame back.
  return `${CSI}?2026h${lines.join('\n')}${CSI}?2026l`;
}
