import { render } from 'ink';
import type { FrontEnd } from '../front-end.js';
import { App } from './app.js';
import { InkFrontEnd } from './front-end.js';
import { Screen } from './screen.js';

/** Takes over the terminal and draws the first frame. */
export function openInk({ stdin, stdout }: Pick<NodeJS.Process, 'stdin' | 'stdout'>): FrontEnd {
  const screen = new Screen(stdout);
  const resize = (): void => ui.resize(screen.size);
  const ui = new InkFrontEnd(stdin, { ...screen.size, colour: stdout.hasColors() }, () => {
    stdout.off('resize', resize);
    screen.leave();
    ink.unmount();
  });
  // `debug` makes ink write each frame whole, and leave the painting to the stream.
  const ink = render(<App store={ui.store} />, { stdout: screen as unknown as NodeJS.WriteStream, debug: true });
  ink.waitUntilExit().catch(ui.fail);
  stdout.on('resize', resize);
  return ui;
}
