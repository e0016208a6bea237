// Arguments and results as JSON. Wrong arguments travel too, so that the service refuses them as the addon would.
import { types } from "node:util";
import { invalid } from "../error.js";
import { engine } from "../requests.js";

/** As deep as the addon reads. It also ends the walk through an object that refers to itself. */
const MOST_DEPTH = 5;

/** A request's body, from a method's arguments by name. They are read now, as the caller may go on to change them. */
export function bodyOf(args: Record<string, unknown>): string {
  const encoded: Record<string, unknown> = {};
  for (const name in args) encoded[name] = encode(args[name]);
  return JSON.stringify(encoded);
}

export function encode(value: unknown, depthLeft = MOST_DEPTH): unknown {
  switch (typeof value) {
    case "undefined":
    case "boolean":
      return value;
    case "string":
      return value.toWellFormed();
    case "number":
      return Number.isFinite(value) ? value : { $number: `${value}` };
    case "function":
      return { $other: "a function" };
    case "object":
      return value && encodeObject(value, depthLeft);
    default:
      return { $other: "a symbol or a bigint" };
  }
}

function encodeObject(value: object, depthLeft: number): unknown {
  if (types.isUint8Array(value)) {
    return { $bytes: Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString("base64") };
  }
  if (types.isTypedArray(value)) return { $other: "another kind of typed array" };
  if (depthLeft === 0 || value instanceof AbortSignal) return { $other: "an object" };
  if (Array.isArray(value)) return value.map((item) => encode(item, depthLeft - 1));
  if (types.isRegExp(value)) return { $regexp: [value.source.toWellFormed(), value.flags] };
  if (types.isMap(value) || types.isSet(value) || types.isPromise(value))
    return { $other: "a Map, a Set or a Promise" };
  // With no prototype, a key named __proto__ is a key like any other.
  const record: Record<string, unknown> = Object.create(null);
  let looksTagged = false;
  for (const key in value) {
    looksTagged ||= key.startsWith("$");
    record[key.toWellFormed()] = encode(value[key as keyof object], depthLeft - 1) ?? null;
  }
  return looksTagged ? { $record: record } : record;
}

/** For a value in an event, which may be bytes. */
export function decodeBytes<T>(value: T | { $bytes: string }): T | Buffer {
  const base64 = (value as { $bytes?: unknown } | null)?.$bytes;
  return typeof base64 === "string" ? Buffer.from(base64, "base64") : (value as T);
}

/** An id as one segment of a path. `name` is what the addon calls it. */
export function segment(name: string, id: unknown): string {
  const fault = engine.checkId(name, id);
  if (fault) throw invalid(fault);
  return encodeURIComponent((id as string).toWellFormed()).replaceAll(".", "%2E");
}

export function tenantPath(tenantId: unknown): string {
  return `/v1/tenants/${segment("tenantId", tenantId)}`;
}

export function sessionPath(tenantPath: string, sessionId: unknown): string {
  return `${tenantPath}/sessions/${segment("The session's id", sessionId)}`;
}
