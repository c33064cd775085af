import { createContext, type ReactNode, use, useLayoutEffect, useSyncExternalStore } from 'react';
import { type Paint, painter } from '../../report/style.js';
import type { Key } from '../keys.js';
import type { State, Store } from './store.js';

const Shared = createContext<{ store: Store; state: State }>(undefined as never);

export function App({ store }: { store: Store }): ReactNode {
  const state = useSyncExternalStore(store.subscribe, store.get);
  return <Shared value={{ store, state }}>{state.screen}</Shared>;
}

export function useView(): State & { paint: Paint } {
  const { state } = use(Shared);
  return { ...state, paint: painter(state.colour) };
}

/** One component at a time has the keyboard: the one that was drawn last. */
export function useKeys(onKey: (key: Key) => void): void {
  const { store } = use(Shared);
  useLayoutEffect(() => {
    store.onKey = onKey;
  });
}
