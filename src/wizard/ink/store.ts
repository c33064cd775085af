import type { ReactNode } from 'react';
import type { CheckEvent } from '../../diagnose/events.js';
import type { ReadEvent } from '../../inventory/live-source.js';
import type { TargetStatus } from '../front-end.js';
import type { Key } from '../keys.js';

export interface Terminal {
  columns: number;
  rows: number;
  colour: boolean;
}

export interface State extends Terminal {
  target: TargetStatus;
  screen: ReactNode;
  checks: CheckEvent[];
  reads: ReadEvent[];
  /** The steps of the work under way, in words. */
  steps: string[];
}

/** What the front end writes and the components read. */
export class Store {
  /** Set by the component on screen. */
  onKey?: (key: Key) => void;
  #state: State;
  #listener?: () => void;

  constructor(state: State) {
    this.#state = state;
  }

  readonly get = (): State => this.#state;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listener = listener;
    return () => {
      this.#listener = undefined;
    };
  };

  press(key: Key): void {
    this.onKey?.(key);
    // React would draw the key's effect only in a while, and the next key would meet the old state.
    this.set({});
  }

  set(change: Partial<State>): void {
    this.#state = { ...this.#state, ...change };
    this.#listener?.();
  }
}
