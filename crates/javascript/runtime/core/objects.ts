// Small helpers for objects that must look as Node's do.

export type Callback = (...args: unknown[]) => unknown;
export type Dictionary<T = unknown> = Record<PropertyKey, T>;

export const CUSTOM_INSPECT = Symbol.for("nodejs.util.inspect.custom");
export const CUSTOM_PROMISIFY = Symbol.for("nodejs.util.promisify.custom");

export function isObject(value: unknown): value is Dictionary {
  return typeof value === "object" && value !== null;
}

export function isEnumerable(target: object, key: PropertyKey): boolean {
  return Object.prototype.propertyIsEnumerable.call(target, key);
}

/** Own enumerable keys, symbols included. */
export function enumerableKeys(target: object): PropertyKey[] {
  const symbols = Object.getOwnPropertySymbols(target).filter((symbol) => isEnumerable(target, symbol));
  return [...Object.keys(target), ...symbols];
}

/** Defines properties as the language does its own: writable, but left out of `Object.keys`. */
export function defineHidden(target: object, properties: Dictionary): void {
  for (const key of Reflect.ownKeys(properties)) {
    Object.defineProperty(target, key, { value: properties[key], writable: true, configurable: true });
  }
}

export function mapValues<T, U>(source: Record<string, T>, change: (value: T, key: string) => U): Record<string, U> {
  return Object.fromEntries(Object.entries(source).map(([key, value]) => [key, change(value, key)]));
}

/** Makes a class whose state is private print the named properties, and gives it its `Symbol.toStringTag`. */
export function showAs(type: { name: string; prototype: object }, keys: readonly string[]): void {
  type Inspect = (value: unknown, options: object) => string;
  function show(this: Dictionary, depth: number | null, options: object, inspect: Inspect): string {
    const shown: Dictionary = {};
    defineHidden(shown, { [SHOWN_NAME]: this.constructor.name });
    for (const key of keys) shown[key] = this[key];
    return inspect(shown, { ...options, depth });
  }
  defineHidden(type.prototype, { [CUSTOM_INSPECT]: show, [Symbol.toStringTag]: type.name });
}

/** The class name under which `inspect` prints a stand-in. */
export const SHOWN_NAME = Symbol("shown name");
