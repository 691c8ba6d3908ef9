import seedrandom from "seedrandom";

export type Range = number | [number, number];
/** A fixed value, a uniform range, or a weighted mix of those. */
export type Spread = Range | { share: number; range: Range }[];
export type Shares<Name extends string> = Partial<Record<Name, number>>;

const isMix = (spread: Spread): spread is Exclude<Spread, Range> =>
  Array.isArray(spread) && typeof spread[0] === "object";

/** The same keys give the same stream. Each concern has its own, so that adding a light moves no bolt. */
export class Random {
  readonly next: () => number;

  constructor(...keys: (string | number)[]) {
    this.next = seedrandom.alea(keys.join("/"));
  }

  between(low: number, high: number): number {
    return low + (high - low) * this.next();
  }

  /** Uniform in the logarithm, for sizes. */
  scale(low: number, high: number): number {
    return low * Math.exp(Math.log(high / low) * this.next());
  }

  normal(sigma: number): number {
    return sigma * Math.sqrt(-2 * Math.log(1 - this.next())) * Math.cos(2 * Math.PI * this.next());
  }

  within(limit: number): number {
    return this.between(-limit, limit);
  }

  angle(): number {
    return this.within(Math.PI);
  }

  /** Both ends included. */
  integer(low: number, high: number): number {
    return Math.floor(this.between(low, high + 1));
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.integer(0, items.length - 1)]!;
  }

  /** In place. */
  shuffle<T>(items: T[]): T[] {
    for (let last = items.length - 1; last > 0; last--) {
      const other = this.integer(0, last);
      [items[last], items[other]] = [items[other]!, items[last]!];
    }
    return items;
  }

  choose<Name extends string>(shares: Shares<Name>): Name {
    // Sorted, so that the order of keys in a recipe file changes nothing.
    const names = (Object.keys(shares) as Name[]).sort();
    return this.weighted(names, (name) => shares[name] ?? 0);
  }

  draw(spread: Spread): number {
    return this.between(...this.bounds(spread));
  }

  count(spread: Spread): number {
    return this.integer(...this.bounds(spread));
  }

  private bounds(spread: Spread): [number, number] {
    const range = isMix(spread) ? this.weighted(spread, ({ share }) => share).range : spread;
    return typeof range === "number" ? [range, range] : range;
  }

  weighted<T>(items: T[], weightOf: (item: T) => number): T {
    let left = this.next() * items.reduce((sum, item) => sum + weightOf(item), 0);
    return items.find((item) => (left -= weightOf(item)) < 0) ?? items.at(-1)!;
  }
}

/** The first result that is not null, or null after `tries`. */
export function attempt<T>(tries: number, make: () => T | null): T | null {
  for (let tried = 0; tried < tries; tried++) {
    const result = make();
    if (result !== null) return result;
  }
  return null;
}

export const repeat = <T>(count: number, make: (index: number) => T | null): T[] =>
  Array.from({ length: count }, (_, index) => make(index)).filter((item) => item !== null);
