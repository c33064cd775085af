import wrapAnsi from 'wrap-ansi';

/** Prose in rows. An item of a list hangs under its first word. */
export function wrap(text: string, width: number): string[] {
  const lead = /^\s*(?:[-!]|\d+\.)? +/.exec(text)?.[0] ?? '';
  const rows = wrapAnsi(text.slice(lead.length), Math.max(1, width - lead.length), { hard: true }).split('\n');
  return rows.map((row, index) => (index === 0 ? lead : ' '.repeat(lead.length)) + row);
}
