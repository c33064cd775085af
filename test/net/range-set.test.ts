import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RangeSet } from '../../src/net/range-set.js';

const UNIVERSE = Array.from({ length: 40 }, (_, value) => value);
const ranges = fc.array(fc.tuple(fc.nat(39), fc.nat(39)), { maxLength: 5 });
const members = (set) => UNIVERSE.filter((value) => set.has(value));
const within = (list) => (value) => list.some(([first, last]) => first <= value && value <= last);

test('every operation agrees with testing one number at a time', () => {
  fc.assert(
    fc.property(ranges, ranges, (a, b) => {
      const [left, right] = [RangeSet.of(a), RangeSet.of(b)];
      const [inLeft, inRight] = [UNIVERSE.filter(within(a)), within(b)];

      expect(members(left)).toEqual(inLeft);
      expect(left.size).toBe(inLeft.length);
      expect(members(left.intersect(right))).toEqual(inLeft.filter(inRight));
      expect(members(left.subtract(right))).toEqual(inLeft.filter((value) => !inRight(value)));
      expect(members(RangeSet.union([left, right]))).toEqual(UNIVERSE.filter(within([...a, ...b])));
      expect(left.overlaps(right)).toBe(inLeft.some(inRight));
      expect(right.covers(left)).toBe(inLeft.every(inRight));
      expect(left.subtract(right).ranges).toEqual(RangeSet.of(left.subtract(right).ranges).ranges);
    }),
    { seed: 1, numRuns: 500 },
  );
});
