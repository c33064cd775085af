import { clamp } from 'es-toolkit';
import { Box } from 'ink';
import type { ReactNode } from 'react';
import stringWidth from 'string-width';
import type { Option } from '../front-end.js';
import { wrap } from '../wrap.js';
import { useView } from './app.js';
import { WIDE } from './frame.js';
import { cut, Lines, pad } from './lines.js';

const GUTTER = 3;
const DETAIL_ROWS = 6;

interface OptionListProps {
  options: Option<unknown>[];
  at: number;
  height: number;
}

/** The options around the selected one, whose detail stands below them or, on a wide terminal, beside them. */
export function OptionList({ options, at, height }: OptionListProps): ReactNode {
  const { columns, paint } = useView();
  const hasDetail = options.some(({ detail }) => detail);
  const isBeside = hasDetail && columns >= WIDE;
  const width = isBeside ? clamp(Math.floor(columns * 0.6), 80, 104) : columns;
  const count = Math.min(options.length, hasDetail && !isBeside ? Math.max(3, height - DETAIL_ROWS) : height, height);
  const first = clamp(at - Math.floor(count / 2), 0, options.length - count);
  const shown = options.slice(first, first + count);

  const noted = shown.filter(({ note }) => note);
  const labels = widest(noted.map(({ label }) => label));
  // Notes stand in one column, or give way to the labels.
  const hasNotes = labels + widest(noted.map(({ note = '' }) => note)) <= width - 4;
  const rows = shown.map(({ label, note }, index) => {
    const [name, aside] = note && hasNotes ? [pad(label, labels), `  ${paint('dim', note)}`] : [label, ''];
    return first + index === at ? `${paint('cyan', paint('bold', `❯ ${name}`))}${aside}` : `  ${name}${aside}`;
  });

  const room = (isBeside ? columns - width - GUTTER : columns) - 2;
  const paragraphs = (options[at]?.detail ?? []).flatMap((line) => wrap(line, room));
  const detail = cut(paragraphs, isBeside ? height : height - count - 1).map((row) => `${paint('dim', '│')} ${row}`);
  return (
    <Box flexDirection={isBeside ? 'row' : 'column'} columnGap={GUTTER} rowGap={1} flexShrink={0}>
      <Lines lines={rows} width={width} />
      <Lines lines={detail} width={room + 2} />
    </Box>
  );
}

function widest(texts: string[]): number {
  return Math.max(0, ...texts.map((text) => stringWidth(text)));
}
