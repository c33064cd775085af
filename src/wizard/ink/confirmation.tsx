import type { ReactNode } from 'react';
import { wrap } from '../wrap.js';
import { useKeys, useView } from './app.js';
import { Frame, type Hint, useFrame } from './frame.js';
import { Lines } from './lines.js';
import { useScroll } from './scroll.js';

interface ConfirmationProps {
  question: string;
  lines: string[];
  onDone(isAgreed: boolean): void;
}

const HINTS: Hint[] = [
  ['y', 'yes, apply'],
  ['n', 'no'],
  ['↑↓', 'scroll'],
  ['esc', 'back'],
];

/** Enter does nothing here: it is the key that people press without reading. */
export function Confirmation({ question, lines, onDone }: ConfirmationProps): ReactNode {
  const { columns, paint } = useView();
  const rows = lines.flatMap((line) => {
    const wrapped = wrap(line, columns);
    return line.startsWith('!') ? ['', ...wrapped.map((row) => paint('bold', row))] : wrapped;
  });
  const scroll = useScroll(rows, useFrame(HINTS).height);
  useKeys((key) => {
    const letter = key.text?.toLowerCase();
    if (letter === 'y') onDone(true);
    else if (letter === 'n' || letter === 'q' || key.name === 'escape') onDone(false);
    else scroll.press(key);
  });
  return (
    <Frame hints={HINTS} heading={paint('bold', question)} status={scroll.status}>
      <Lines lines={scroll.visible} width={columns} />
    </Frame>
  );
}
