import { CUSTOM_INSPECT } from "../core/objects";
import { inspect } from "../inspect/inspect";
import { byName, NORMALIZE, PAIRS, type Pair, Pairs, toPairs } from "./pairs";

export class Headers extends Pairs<string> {
  constructor(source?: unknown) {
    super();
    for (const [name, value] of toPairs(source)) this.append(name, value);
  }

  [NORMALIZE](name: unknown, value?: unknown): Pair<string> {
    const text = String(value).trim();
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(String(name)))
      throw new TypeError(`Headers: "${name}" is an invalid header name.`);
    if (/[\0\r\n]/.test(text)) throw new TypeError(`Headers: the value of "${name}" is an invalid header value.`);
    return [String(name).toLowerCase(), text];
  }

  get [Symbol.toStringTag](): string {
    return "Headers";
  }

  override get(name: string): string | null {
    return this.has(name) ? this.getAll(name).join(", ") : null;
  }

  getSetCookie(): string[] {
    return this.getAll("set-cookie");
  }

  /** In order of name, with the values of each joined, but for cookies. */
  override entries(): IteratorObject<Pair<string>> {
    const joined: Pair<string>[] = [];
    for (const [name, value] of this[PAIRS].toSorted(byName)) {
      const last = joined.at(-1);
      if (last?.[0] === name && name !== "set-cookie") last[1] += `, ${value}`;
      else joined.push([name, value]);
    }
    return joined.values();
  }

  [CUSTOM_INSPECT](): string {
    return `Headers ${inspect(Object.fromEntries(this[PAIRS].map(([name]) => [name, this.get(name)])))}`;
  }
}
