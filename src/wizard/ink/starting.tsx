import type { ReactNode } from 'react';
import { useView } from './app.js';
import { EMPTY_FIELD, fieldLines } from './field.js';
import { Frame } from './frame.js';
import { Lines } from './lines.js';

/** The first frame. What is typed now reaches the first menu. */
export function Starting(): ReactNode {
  const { columns, paint } = useView();
  return (
    <Frame hints={[['ctrl-c', 'quit']]}>
      <Lines lines={[paint('dim', 'Loading the playbooks…'), '', ...fieldLines(EMPTY_FIELD, '', columns, paint)]} />
    </Frame>
  );
}
