// What URLSearchParams, Headers and FormData have in common.
import { isObject } from "../core/objects";

export const PAIRS = Symbol("pairs");
export const CHANGED = Symbol("changed");
export const NORMALIZE = Symbol("normalize");

export type Pair<Value> = [name: string, value: Value];

/** The pairs in a list of them, or in an object. */
export function toPairs(source: unknown): Pair<unknown>[] {
  if (!isObject(source)) return [];
  if (!source[Symbol.iterator]) return Object.entries(source);
  return Array.from(source as unknown as Iterable<Iterable<unknown>>, (pair) => {
    const items = typeof pair === "string" ? [] : [...pair];
    if (items.length !== 2) throw new TypeError("Each pair must be an iterable [name, value] tuple");
    return [String(items[0]), items[1]];
  });
}

/** Named values in order, where a name may come more than once. */
export abstract class Pairs<Value> {
  #pairs: Pair<Value>[] = [];

  get [PAIRS](): Pair<Value>[] {
    return this.#pairs;
  }

  set [PAIRS](pairs: Pair<Value>[]) {
    this.#pairs = pairs;
  }

  abstract [NORMALIZE](name: unknown, value?: unknown, filename?: string): Pair<Value>;

  /** For an owner that keeps something in step. */
  [CHANGED](): void {}

  append(name: string, value: unknown, filename?: string): void {
    this.#pairs.push(this[NORMALIZE](name, value, filename));
    this[CHANGED]();
  }

  set(name: string, value: unknown, filename?: string): void {
    const pair = this[NORMALIZE](name, value, filename);
    const first = this.#pairs.findIndex(([other]) => other === pair[0]);
    this.#pairs = this.#pairs.filter(([other]) => other !== pair[0]);
    this.#pairs.splice(first < 0 ? this.#pairs.length : first, 0, pair);
    this[CHANGED]();
  }

  delete(name: string, value?: unknown): void {
    const isMatch = this.#matcher(name, value);
    this.#pairs = this.#pairs.filter((pair) => !isMatch(pair));
    this[CHANGED]();
  }

  has(name: string, value?: unknown): boolean {
    return this.#pairs.some(this.#matcher(name, value));
  }

  get(name: string): Value | null {
    return this.#pairs.find(this.#matcher(name))?.[1] ?? null;
  }

  getAll(name: string): Value[] {
    return this.#pairs.filter(this.#matcher(name)).map(([, value]) => value);
  }

  #matcher(name: string, value?: unknown): (pair: Pair<Value>) => boolean {
    const wanted = this[NORMALIZE](name, value);
    return (pair) => pair[0] === wanted[0] && (value === undefined || pair[1] === wanted[1]);
  }

  entries(): IteratorObject<Pair<Value>> {
    return this.#pairs.map(([name, value]): Pair<Value> => [name, value]).values();
  }

  keys(): IteratorObject<string> {
    return this.entries().map(([name]) => name);
  }

  values(): IteratorObject<Value> {
    return this.entries().map(([, value]) => value);
  }

  forEach(visit: (value: Value, name: string, pairs: this) => void, receiver?: unknown): void {
    for (const [name, value] of this) visit.call(receiver, value, name, this);
  }

  [Symbol.iterator](): IteratorObject<Pair<Value>> {
    return this.entries();
  }
}

export function byName([first]: Pair<unknown>, [second]: Pair<unknown>): number {
  return first < second ? -1 : Number(first > second);
}
