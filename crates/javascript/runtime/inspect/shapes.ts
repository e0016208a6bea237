// What each kind of object shows besides its properties.
import { engine, PromiseState } from "../core/engine";
import { defineHidden, enumerableKeys } from "../core/objects";
import { BOXES, isError, isTypedArray, type TypedArray } from "../core/types";
import type { Context } from "./context";
import { describeError, describeFunction, errorKeys, type Identity, prefix } from "./names";
import { formatPrimitive, plural } from "./primitives";

/** Prints a value one level further in. */
export type Show = (value: unknown) => string;

export interface Shape {
  base: string;
  open: string;
  close: string;
  keys: PropertyKey[];
  /** The entries that come before the properties. Absent if there are none. */
  contents?: (show: Show) => string[];
  list?: ArrayLike<unknown>;
}

/** Listing the keys of a longer array, only to find its rare named ones, would take far longer than printing it. */
const LONGEST_SEARCHED = 10_000;

function keysOf(context: Context, value: object): PropertyKey[] {
  return context.options.showHidden ? Reflect.ownKeys(value) : enumerableKeys(value);
}

function isIndex(key: PropertyKey | undefined): boolean {
  return typeof key === "string" && /^(0|[1-9]\d*)$/.test(key);
}

function namedKeys(context: Context, list: ArrayLike<unknown>): PropertyKey[] {
  if (list.length > LONGEST_SEARCHED) return [];
  const keys = keysOf(context, list);
  return keys.slice(keys.findLastIndex(isIndex) + 1);
}

function limitOf(context: Context): number {
  return Math.max(0, context.options.maxArrayLength ?? Number.POSITIVE_INFINITY);
}

function withRemainder(entries: string[], remaining: number): string[] {
  return remaining > 0 ? [...entries, `... ${plural(remaining, "more item")}`] : entries;
}

function elements(context: Context, list: ArrayLike<unknown>, show: Show): string[] {
  const entries = [];
  const limit = limitOf(context);
  let filled: number[] | undefined;
  let index = 0;
  while (index < list.length && entries.length < limit) {
    if (Object.hasOwn(list, index)) {
      entries.push(show(list[index++]));
      continue;
    }
    filled ??= Object.keys(list).filter(isIndex).map(Number);
    const next = filled.find((other) => other > index) ?? list.length;
    entries.push(context.stylize(`<${plural(next - index, "empty item")}>`, "undefined"));
    index = next;
  }
  return withRemainder(entries, list.length - index);
}

function listShape(context: Context, list: ArrayLike<unknown>, lead: string): Shape {
  const contents = list.length > 0 ? (show: Show) => elements(context, list, show) : undefined;
  return { base: "", open: `${lead}[`, close: "]", keys: namedKeys(context, list), contents, list };
}

function members<T>(context: Context, source: Iterable<T>, size: number, each: (item: T, show: Show) => string) {
  if (size === 0) return undefined;
  return (show: Show) => {
    const shown = Iterator.from(source).take(limitOf(context)).toArray();
    const entries = shown.map((item) => each(item, show));
    return withRemainder(entries, size - entries.length);
  };
}

/** QuickJS cannot look ahead in an iterator, so this uses it up, and then has it give the same items again. */
function iteratorShape(context: Context, iterator: Iterable<unknown>, kind: string): Shape {
  const items = [...iterator];
  const again = items.values();
  defineHidden(iterator, { next: () => again.next() });
  const areEntries = items.length > 0 && items.every((item) => Array.isArray(item) && item.length === 2);
  const contents = members(context, items, items.length, (item, show) => show(item)) ?? (() => []);
  return {
    base: "",
    open: `[${areEntries ? kind.replace("Iterator", "Entries") : kind}] {`,
    close: "}",
    keys: [],
    contents,
  };
}

function promiseContents(context: Context, promise: object, show: Show): string[] {
  const state = engine.promiseState(promise);
  if (state === PromiseState.pending) return [context.stylize("<pending>", "special")];
  const result = show(engine.promiseResult(promise));
  return [state === PromiseState.rejected ? `${context.stylize("<rejected>", "special")} ${result}` : result];
}

export function hexPairs(bytes: Uint8Array, limit: number): string {
  const shown = Array.from(bytes.subarray(0, limit), (byte) => byte.toString(16).padStart(2, "0")).join(" ");
  return bytes.length > limit ? `${shown} ... ${plural(bytes.length - limit, "more byte")}` : shown;
}

function bufferContents(context: Context, buffer: ArrayBuffer, show: Show): string[] {
  if (buffer.detached) return ["(detached)", "byteLength: 0"];
  const bytes = hexPairs(new Uint8Array(buffer), limitOf(context));
  return [`${context.stylize("[Uint8Contents]", "special")}: <${bytes}>`, `byteLength: ${show(buffer.byteLength)}`];
}

function contentsOf(context: Context, value: object, kind: string): Shape["contents"] {
  switch (kind) {
    case "Map": {
      const map = value as Map<unknown, unknown>;
      const entries = Map.prototype.entries.call(map);
      return members(context, entries, map.size, ([key, item], show) => `${show(key)} => ${show(item)}`);
    }
    case "Set": {
      const set = value as Set<unknown>;
      return members(context, Set.prototype.values.call(set), set.size, (item, show) => show(item));
    }
    case "Promise":
      return (show) => promiseContents(context, value, show);
    case "ArrayBuffer":
    case "SharedArrayBuffer":
      return (show) => bufferContents(context, value as ArrayBuffer, show);
    case "DataView":
      return (show) => ["byteLength", "byteOffset", "buffer"].map((key) => `${key}: ${show(Reflect.get(value, key))}`);
    case "WeakMap":
    case "WeakSet":
      return () => [context.stylize("<items unknown>", "special")];
    default:
      return undefined;
  }
}

/** The text of an object that is not printed in braces, unless it has properties. */
function baseOf(context: Context, value: object, kind: string, identity: Identity): string {
  if (typeof value === "function") return context.stylize(describeFunction(value, kind), "special");
  if (isError(value)) return describeError(value, identity, context.indentation);
  const lead = () => (identity.name === kind ? "" : prefix(identity, kind));
  if (kind === "RegExp") return context.stylize(lead() + RegExp.prototype.toString.call(value), "regexp");
  if (kind === "Date") {
    const date = new Date(Date.prototype.getTime.call(value));
    return context.stylize(lead() + (date.toJSON() ?? "Invalid Date"), "date");
  }
  const box = Object.hasOwn(BOXES, kind) ? BOXES[kind] : undefined;
  return box ? `[${kind}: ${formatPrimitive(context, box.prototype.valueOf.call(value))}]` : "";
}

export function shapeOf(context: Context, value: object, identity: Identity): Shape {
  const isUsual = (name: string) => identity.name === name && identity.tag === "";
  if (Array.isArray(value)) {
    return listShape(context, value, isUsual("Array") ? "" : prefix(identity, "Array", `(${value.length})`));
  }
  if (Object.getPrototypeOf(value) === Object.prototype && isUsual("Object") && !(Symbol.iterator in value)) {
    return { base: "", open: "{", close: "}", keys: keysOf(context, value) };
  }
  const kind = engine.className(value);
  if (isTypedArray(value))
    return listShape(context, value, prefix(identity, kind, `(${(value as TypedArray).length})`));
  if (kind === "Map Iterator" || kind === "Set Iterator")
    return iteratorShape(context, value as Iterable<unknown>, kind);

  let keys = kind === "String" ? namedKeys(context, value as unknown[]) : keysOf(context, value);
  if (isError(value)) keys = errorKeys(value, keys);
  const base = baseOf(context, value, kind, identity);
  const size = kind === "Map" || kind === "Set" ? `(${Reflect.get(value, "size")})` : "";
  const name =
    kind === "Arguments" ? "[Arguments] " : prefix(identity, identity.tag === "Module" ? "Module" : kind, size);
  const lead = base || (isUsual("Object") && kind !== "Arguments") ? "" : name;
  return { base, open: `${lead}{`, close: "}", keys, contents: contentsOf(context, value, kind) };
}
