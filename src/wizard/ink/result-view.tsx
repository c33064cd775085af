import { type ReactNode, useMemo, useState } from 'react';
import { BACK, type Back, type Decision, type Review } from '../front-end.js';
import { leadsOf } from '../menus.js';
import { useKeys, useView } from './app.js';
import { tally } from './check-lines.js';
import { Frame, type Hint, useFrame } from './frame.js';
import { Lines } from './lines.js';
import { type Folds, resultPage } from './result-page.js';
import { useScroll } from './scroll.js';

interface ResultViewProps {
  review: Review;
  /** The place of the cause on screen. */
  at: number;
  notice?: string;
  setAt(at: number): void;
  setList(list: 'causes' | 'leads'): void;
  setNotice(notice?: string): void;
  onDone(decision: Decision | Back): void;
}

/** A key that does something just now, under any of these names. */
type Binding = { keys: string[]; hint: Hint; run(): void };

export function ResultView({ review, at, notice, setAt, setList, setNotice, onDone }: ResultViewProps): ReactNode {
  const { columns, colour, paint } = useView();
  const [folds, setFolds] = useState<Folds>({ form: 0, evidence: false, checks: false });
  const page = useMemo(() => resultPage(review, at, folds, columns, colour), [review, at, folds, columns, colour]);
  const { causes } = review.report;
  const cause = causes[at];
  const forms = Object.values(cause?.fix.formats ?? {});

  const show = (part: keyof typeof page.parts, change: Partial<Folds> = {}): void => {
    const next = { ...folds, ...change };
    setFolds(next);
    scroll.reveal(...resultPage(review, at, next, columns, colour).parts[part]);
  };
  const turn = (step: number): void => show('form', { form: (folds.form + step + forms.length) % forms.length });
  const step = (by: number): void => setAt((at + by + causes.length) % causes.length);
  const copyForm = (form: string): void => {
    show('form');
    review.copy(form).then(setNotice);
  };
  const form = forms[folds.form];
  const bindings = [
    page.parts.fix[1] > page.parts.fix[0] && bind(['return'], ['enter', 'show fix'], () => show('fix')),
    forms.length > 1 && bind(['right', 'tab', 'l'], ['←→', 'form'], () => turn(1)),
    forms.length > 1 && bind(['left', 'shift+tab', 'h'], false, () => turn(-1)),
    form !== undefined && bind(['c'], ['c', 'copy'], () => copyForm(form)),
    !form && leadsOf(review.report).length > 0 && bind(['c'], ['c', 'copy a command'], () => setList('leads')),
    cause && review.canApply(cause) && bind(['a'], ['a', 'apply'], () => onDone({ type: 'apply', cause })),
    cause?.evidence[0] && bind(['e'], ['e', 'evidence'], () => show('evidence', { evidence: !folds.evidence })),
    bind(['w'], ['w', 'checks'], () => show('checks', { checks: !folds.checks })),
    causes.length > 1 && bind(['n'], ['n/p', 'next cause'], () => step(1)),
    causes.length > 1 && bind(['p'], false, () => step(-1)),
    causes.length > 1 && bind(['/'], ['/', 'all causes'], () => setList('causes')),
    bind(['r'], ['r', 'check again'], () => onDone({ type: 'again' })),
    bind(['s'], ['s', 'save'], () => review.save().then(setNotice)),
    bind([], ['↑↓', 'scroll'], () => {}),
    bind(['escape'], ['esc', 'back'], () => onDone(BACK)),
    bind(['q'], ['q', 'quit'], () => onDone({ type: 'quit' })),
  ].filter((binding) => typeof binding === 'object');

  const hints = bindings.map(({ hint }) => hint);
  const scroll = useScroll(page.lines, useFrame(hints).height);
  useKeys((key) => {
    setNotice(undefined);
    if (!scroll.press(key)) bindings.find(({ keys }) => keys.includes(key.text ?? key.name))?.run();
  });
  const place = causes.length > 1 && paint('bold', `Cause ${at + 1} of ${causes.length}`);
  return (
    <Frame
      hints={hints}
      heading={[place, paint('dim', `Checks: ${tally(review.checks) || 'none'}`)].filter(Boolean).join('  ')}
      status={notice ? paint('bold', notice) : scroll.status}
    >
      <Lines lines={scroll.visible} />
    </Frame>
  );
}

function bind(keys: string[], hint: Hint, run: () => void): Binding {
  return { keys, hint, run };
}
