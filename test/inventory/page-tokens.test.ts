import { expect, test } from 'vitest';
import { pageTokens } from '../../src/inventory/page-tokens.js';

function follow(tokenOf) {
  const fresh = pageTokens();
  let pages = 1;
  while (fresh(tokenOf(pages))) pages++;
  return pages;
}

test('a long listing is followed to its end', () => {
  expect(follow((page) => (page < 1000 ? `token-${page}` : undefined))).toBe(1000);
});

test('a listing that goes round in a circle fails', () => {
  expect(() => follow((page) => `token-${page % 3}`)).toThrow('the same page twice');
});

test('a listing that goes on and on fails', () => {
  expect(() => follow((page) => (page < 100_000 ? `token-${page}` : undefined))).toThrow('had not ended');
});
