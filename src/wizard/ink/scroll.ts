import { clamp } from 'es-toolkit';
import { useState } from 'react';
import { countOf } from '../../text/words.js';
import type { Key } from '../keys.js';
import { RUNS_ON } from './screen.js';

interface Scroll {
  visible: string[];
  /** How much is out of sight, if anything is. */
  status?: string;
  /** Whether the key was one that scrolls. */
  press(key: Key): boolean;
  /** Scrolls as little as it takes to show these rows, or the first of them. */
  reveal(start: number, end: number): void;
}

/** How far a key moves in a list or a page. */
export function stepOf({ name }: Key, page: number, all: number): number | undefined {
  const steps = { up: -1, 'ctrl+p': -1, down: 1, 'ctrl+n': 1, pageup: -page, pagedown: page, home: -all, end: all };
  return steps[name as keyof typeof steps];
}

export function useScroll(lines: string[], height: number): Scroll {
  const [wanted, setWanted] = useState(0);
  const top = clamp(wanted, 0, Math.max(0, lines.length - height));
  const below = lines.length - top - height;
  return {
    visible: lines.slice(top, top + height).map((row, index) => (index < height - 1 ? row : row.replace(RUNS_ON, ''))),
    status: below > 0 ? `↓ ${countOf(below, 'more line')}` : top > 0 ? `↑ ${countOf(top, 'line')} above` : undefined,
    press(key) {
      const pager = { j: 'down', k: 'up', ' ': 'pagedown', g: 'home', G: 'end' }[key.text ?? ''];
      const step = stepOf({ name: pager ?? key.name }, height - 1, lines.length);
      if (step !== undefined) setWanted(top + step);
      return step !== undefined;
    },
    reveal: (start, end) => setWanted(Math.min(start, Math.max(top, end - height))),
  };
}
