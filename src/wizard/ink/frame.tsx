import { Box } from 'ink';
import type { ReactNode } from 'react';
import stringWidth from 'string-width';
import { wrap } from '../wrap.js';
import { useView } from './app.js';
import { cut, Lines } from './lines.js';

/** A key and what it does. `false` stands for one that does nothing just now. */
export type Hint = [key: string, action: string] | false;

/** From this width on, details stand beside what they are about. */
export const WIDE = 120;

const NAME = 'netdoctor';

interface FrameProps {
  hints: Hint[];
  /** Set into the upper rule. */
  heading?: string;
  /** Set into the lower rule. */
  status?: string;
  children: ReactNode;
}

/** What is always on screen: the target above, the keys below. */
export function Frame({ hints, heading, status, children }: FrameProps): ReactNode {
  const { columns, paint } = useView();
  const { header, footer, height } = useFrame(hints);
  const rule = (label?: string): string => {
    const start = label ? `${paint('dim', '──')} ${label} ` : '';
    return start + paint('dim', '─'.repeat(Math.max(0, columns - stringWidth(start))));
  };
  return (
    <Box flexDirection="column">
      <Lines lines={[...header, rule(heading)]} width={columns} />
      <Box flexDirection="column" height={height} overflowY="hidden">
        {children}
      </Box>
      <Lines lines={[rule(status), ...footer]} width={columns} />
    </Box>
  );
}

/** The frame's own rows, and the height that they leave. */
export function useFrame(hints: Hint[]): { header: string[]; footer: string[]; height: number } {
  const { columns, rows, target, paint } = useView();
  const header = cut(wrap(target.caption, columns - NAME.length - 2), 3).map(
    (row, index) => `${index === 0 ? paint('cyan', paint('bold', NAME)) : ' '.repeat(NAME.length)}  ${row}`,
  );
  const footer: string[] = [];
  for (const [key, action] of hints.filter((hint) => hint !== false)) {
    const hint = `${paint('cyan', key)} ${action}`;
    const joined = `${footer.at(-1)}  ${hint}`;
    if (footer.length > 0 && stringWidth(joined) <= columns) footer[footer.length - 1] = joined;
    else footer.push(hint);
  }
  return { header, footer, height: Math.max(1, rows - header.length - footer.length - 2) };
}
