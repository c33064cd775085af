import { expect } from 'vitest';
import { diagnose } from '../../src/index.js';

/** A sample, or the replies that a test took from one. */
type Source = { replies(): object[] } | object[];

export const CLEAR = 'no-cause-found';

export function trace(source: Source, from: string, to: string, port: number, protocol = 'tcp') {
  return diagnose({ playbook: 'trace', inputs: { from, to, port: `${port}`, protocol }, replies: repliesOf(source) });
}

/** The replies but those of these kinds. A reply that has no `kind` is named by one of its keys. */
export function without(source: Source, ...names: string[]) {
  const isNamed = (reply, name: string) => name in reply || reply.kind?.replace(/^compute#|List$/g, '') === name;
  const replies = repliesOf(source);
  expect(names.filter((name) => !replies.some((reply) => isNamed(reply, name)))).toEqual([]);
  return replies.filter((reply) => !names.some((name) => isNamed(reply, name)));
}

function repliesOf(source: Source) {
  return Array.isArray(source) ? source : source.replies();
}
