export type Range = readonly [first: number, last: number];

/** An exact, immutable set of whole numbers: addresses or ports. */
export class RangeSet {
  static readonly empty = new RangeSet([]);

  /** Sorted, and neither overlapping nor adjacent. */
  private constructor(readonly ranges: readonly Range[]) {}

  static of(ranges: readonly Range[]): RangeSet {
    if (ranges.length === 1 && (ranges[0] as Range)[0] <= (ranges[0] as Range)[1]) return new RangeSet(ranges);
    const merged: [number, number][] = [];
    for (const [first, last] of ranges.toSorted((a, b) => a[0] - b[0])) {
      const previous = merged.at(-1);
      if (last < first) continue;
      if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
      else merged.push([first, last]);
    }
    return new RangeSet(merged);
  }

  static union(sets: readonly RangeSet[]): RangeSet {
    if (sets.length === 1) return sets[0] as RangeSet;
    // flatMap takes ten times as long on 150,000 pods.
    const ranges: Range[] = [];
    for (const set of sets) for (const range of set.ranges) ranges.push(range);
    return RangeSet.of(ranges);
  }

  get isEmpty(): boolean {
    return this.ranges.length === 0;
  }

  get size(): number {
    return this.ranges.reduce((sum, [first, last]) => sum + last - first + 1, 0);
  }

  /** The lowest member. */
  get first(): number | undefined {
    return this.ranges[0]?.[0];
  }

  has(value: number): boolean {
    return (this.ranges[this.firstReaching(value)]?.[0] ?? Infinity) <= value;
  }

  overlaps(other: RangeSet): boolean {
    if (other.ranges.length > this.ranges.length) return other.overlaps(this);
    return other.ranges.some(([first, last]) => (this.ranges[this.firstReaching(first)]?.[0] ?? Infinity) <= last);
  }

  covers(other: RangeSet): boolean {
    return other.ranges.every(([first, last]) => {
      const range = this.ranges[this.firstReaching(first)];
      return range !== undefined && range[0] <= first && last <= range[1];
    });
  }

  equals(other: RangeSet): boolean {
    return this.covers(other) && other.covers(this);
  }

  intersect(other: RangeSet): RangeSet {
    if (other.ranges.length > this.ranges.length) return other.intersect(this);
    const common: Range[] = [];
    for (const [first, last] of other.ranges) {
      for (let index = this.firstReaching(first); ; index++) {
        const range = this.ranges[index];
        if (!range || range[0] > last) break;
        common.push([Math.max(first, range[0]), Math.min(last, range[1])]);
      }
    }
    return new RangeSet(common);
  }

  subtract(other: RangeSet): RangeSet {
    const holes = this.intersect(other).ranges;
    const starts = [-Infinity, ...holes.map(([, last]) => last + 1)];
    return this.intersect(new RangeSet(starts.map((start, index) => [start, (holes[index]?.[0] ?? Infinity) - 1])));
  }

  private firstReaching(value: number): number {
    let [low, high] = [0, this.ranges.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.ranges[middle] as Range)[1] < value) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
