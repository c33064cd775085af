import { Box, Text } from 'ink';
import type { ReactNode } from 'react';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { RUNS_ON } from './screen.js';

/** Rows as they are given. One that is too long is cut. */
export function Lines({ lines, width }: { lines: string[]; width?: number }): ReactNode {
  return (
    <Box flexDirection="column" flexShrink={0} width={width}>
      {lines.map((line, row) => (
        <Text key={row} wrap="truncate">
          {line.replaceAll('\n', ' ') || ' '}
        </Text>
      ))}
    </Box>
  );
}

/** A line that must stay one line, such as a command, in the rows into which the terminal will fold it. */
export function fold(line: string, width: number): string[] {
  if (stringWidth(line) <= width) return [line];
  const rows = wrapAnsi(line, width, { hard: true, wordWrap: false, trim: false }).split('\n');
  return rows.map((row, index) => (index < rows.length - 1 ? row + RUNS_ON : row));
}

/** At most this many rows, the last of which says so if some are left out. */
export function cut(lines: string[], most: number, more = (_count: number): string => '…'): string[] {
  if (lines.length <= most) return lines;
  return most < 1 ? [] : [...lines.slice(0, most - 1), more(lines.length - most + 1)];
}

export function pad(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - stringWidth(text)));
}
