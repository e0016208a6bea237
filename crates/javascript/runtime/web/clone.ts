// `structuredClone`.
import { engine } from "../core/engine";
import { type Dictionary, defineHidden, isObject } from "../core/objects";
import { BOXES, isTypedArray } from "../core/types";

const ERRORS = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

type Copies = Map<object, unknown>;

function refuse(value: unknown): never {
  const subject = isObject(value) ? `#<${engine.className(value)}>` : String(value);
  throw new DOMException(`${subject} could not be cloned.`, "DataCloneError");
}

/** A value of the same kind, as yet without the other values that it holds. */
function shell(value: object, kind: string, copies: Copies): object {
  if (Array.isArray(value)) return new Array(value.length);
  if (kind === "Object") return {};
  if (ArrayBuffer.isView(value)) {
    const length = isTypedArray(value) ? value.length : value.byteLength;
    return new (Reflect.get(globalThis, kind))(clone(value.buffer, copies), value.byteOffset, length);
  }
  if (Object.hasOwn(BOXES, kind)) return Object(value.valueOf());
  if (value instanceof Error) {
    const error = new (ERRORS.find(({ name }) => name === value.name) ?? Error)(value.message);
    defineHidden(error, { stack: value.stack });
    return error;
  }
  if (value instanceof ArrayBuffer) return value.slice(0);
  if (value instanceof Date) return new Date(value);
  if (value instanceof RegExp) return new RegExp(value.source, value.flags);
  return kind === "Map" ? new Map() : kind === "Set" ? new Set() : refuse(value);
}

function clone(value: unknown, copies: Copies): unknown {
  if (typeof value === "function" || typeof value === "symbol") refuse(value);
  if (!isObject(value)) return value;
  if (copies.has(value)) return copies.get(value);
  const isPlain = Object.getPrototypeOf(value) === Object.prototype;
  const kind = isPlain || Array.isArray(value) ? "Object" : engine.className(value);
  const copy = shell(value, kind, copies) as Dictionary;
  copies.set(value, copy);
  if (kind === "Object") {
    for (const key of Object.keys(value)) {
      const item = clone(value[key], copies);
      if (key !== "__proto__") copy[key] = item;
      else Object.defineProperty(copy, key, { value: item, enumerable: true, writable: true, configurable: true });
    }
  } else if (value instanceof Map && copy instanceof Map) {
    for (const [key, item] of value) copy.set(clone(key, copies), clone(item, copies));
  } else if (value instanceof Set && copy instanceof Set) {
    for (const item of value) copy.add(clone(item, copies));
  } else if (value instanceof Error && "cause" in value) defineHidden(copy, { cause: clone(value.cause, copies) });
  return copy;
}

export function structuredClone(value: unknown, options?: { transfer?: ArrayBuffer[] }): unknown {
  const copy = clone(value, new Map());
  for (const buffer of options?.transfer ?? []) buffer.transfer(0);
  return copy;
}
