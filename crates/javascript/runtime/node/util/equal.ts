// Deep equality, as `assert` and `util.isDeepStrictEqual` have it.
import { type Dictionary, enumerableKeys, isEnumerable, isObject } from "../../core/objects";
import { isTypedArray } from "../../core/types";
import { URL } from "../../web/url";
import { toBytes } from "../buffer/buffer";

const tagOf = (value: object) => Object.prototype.toString.call(value);

/** What stands for the state that an object keeps outside its properties. */
function innerValue(value: object): unknown {
  if (value instanceof RegExp) return `${value}@${value.lastIndex}`;
  if (value instanceof Error) return `${value.name}\n${value.message}`;
  if (value instanceof URL) return value.href;
  if (value instanceof ArrayBuffer || ArrayBuffer.isView(value)) return toBytes(value).toHex();
  if (value instanceof Map || value instanceof Set) return value.size;
  if (Array.isArray(value)) return value.length;
  const isWrapper = [Date, Number, String, Boolean, BigInt, Symbol].some((type) => value instanceof type);
  return isWrapper ? value.valueOf() : undefined;
}

class Comparison {
  /** The pairs that are being compared further up. One that comes round again counts as equal. */
  readonly #open = new Map<object, object>();

  constructor(private readonly isStrict: boolean) {}

  equal(first: unknown, second: unknown): boolean {
    if (Object.is(first, second)) return true;
    if (!isObject(first) || !isObject(second)) {
      // biome-ignore lint/suspicious/noDoubleEquals: this is what loose equality means
      return !this.isStrict && !isObject(first) && !isObject(second) && first == second;
    }
    if (this.#open.get(first) === second) return true;
    const isPlain = Object.getPrototypeOf(first) === Object.prototype;
    if (this.isStrict && Object.getPrototypeOf(first) !== Object.getPrototypeOf(second)) return false;
    if (tagOf(first) !== tagOf(second) || (!isPlain && !Object.is(innerValue(first), innerValue(second)))) return false;
    this.#open.set(first, second);
    const areEqual = (isTypedArray(first) || this.#sameProperties(first, second)) && this.#sameMembers(first, second);
    this.#open.delete(first);
    return areEqual;
  }

  #sameProperties(first: Dictionary, second: Dictionary): boolean {
    const keysOf = this.isStrict ? enumerableKeys : Object.keys;
    const keys: PropertyKey[] = keysOf(first);
    if (keys.length !== keysOf(second).length) return false;
    return keys.every((key) => isEnumerable(second, key) && this.equal(first[key], second[key]));
  }

  #sameMembers(first: object, second: object): boolean {
    if (first instanceof Set && second instanceof Set) {
      return this.#pairOff([...first.difference(second)], [...second.difference(first)]);
    }
    if (!(first instanceof Map && second instanceof Map)) return true;
    const unmatched = (own: Map<unknown, unknown>, other: Map<unknown, unknown>) =>
      [...own].filter(([key]) => !other.has(key));
    const areSharedEqual = [...first].every(([key, item]) => !second.has(key) || this.equal(item, second.get(key)));
    return areSharedEqual && this.#pairOff(unmatched(first, second), unmatched(second, first));
  }

  #pairOff(items: unknown[], candidates: unknown[]): boolean {
    return items.every((item) => {
      const index = candidates.findIndex((candidate) => this.equal(item, candidate));
      return index >= 0 && candidates.splice(index, 1);
    });
  }
}

export function isDeepStrictEqual(first: unknown, second: unknown): boolean {
  return new Comparison(true).equal(first, second);
}

export function isDeepEqual(first: unknown, second: unknown): boolean {
  return new Comparison(false).equal(first, second);
}
