// Redacts what a host's tool returns, in the form in which a model will get it.
import { isUtf8 } from "node:buffer";
import { isRecord } from "../options.js";

export type Redact = (text: string) => string;

/** Gives plain JSON data. Throws if the value refers to itself. */
export function redactValue(value: unknown, redact: Redact): unknown {
  const redactData = (data: unknown, key?: string): unknown => {
    if (typeof data === "string") return key === undefined ? redact(data) : redactField(key, data, redact);
    if (typeof data === "number") return redact(`${data}`) === `${data}` ? data : redact(`${data}`);
    if (Array.isArray(data)) return data.map((item) => redactData(item));
    if (!isRecord(data)) return data;
    return Object.fromEntries(Object.entries(data).map(([name, item]) => [redact(name), redactData(item, name)]));
  };
  return redactData(JSON.parse(JSON.stringify(value, spellOut) ?? "null"));
}

/** Some keys, such as an AWS SecretAccessKey, are known only by the name in front of them. */
function redactField(name: string, text: string, redact: Redact): string {
  const label = `${name}: `;
  const labelled = redact(label + text);
  return labelled.startsWith(label) ? labelled.slice(label.length) : redact(text);
}

/** What JSON would refuse, drop, or turn into numbers in which no secret can be found. */
function spellOut(this: Record<string, unknown>, key: string, converted: unknown): unknown {
  const value = this[key];
  if (value instanceof Uint8Array) return textOf(value);
  if (value instanceof ArrayBuffer) return textOf(new Uint8Array(value));
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  if (value instanceof Error) return { name: value.name, message: value.message };
  return typeof converted === "bigint" ? `${converted}` : converted;
}

function textOf(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString(isUtf8(bytes) ? "utf8" : "base64");
}
