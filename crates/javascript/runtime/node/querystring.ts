import { isObject } from "../core/objects";
import { percentDecode } from "../web/search-params";

function escapeValue(value: unknown): string {
  const isPrintable = ["string", "bigint", "boolean"].includes(typeof value) || Number.isFinite(value);
  return isPrintable ? encodeURIComponent(String(value)) : "";
}

function parse(query: unknown, separator?: string | null, equals?: string | null) {
  const fields: Record<string, string | string[]> = Object.create(null);
  const decode = (text: string) => percentDecode(text.replaceAll("+", " "));
  for (const field of typeof query === "string" ? query.split(separator || "&").filter(Boolean) : []) {
    const [first = "", ...rest] = field.split(equals || "=");
    const [name, value] = [decode(first), decode(rest.join(equals || "="))];
    const earlier = fields[name];
    fields[name] = earlier === undefined ? value : [earlier, value].flat();
  }
  return fields;
}

function stringify(fields: unknown, separator?: string | null, equals?: string | null): string {
  return Object.entries(isObject(fields) ? fields : {})
    .flatMap(([name, values]) => [values].flat().map((value) => [name, value].map(escapeValue).join(equals || "=")))
    .join(separator || "&");
}

export default { parse, stringify, decode: parse, encode: stringify, escape: escapeValue, unescape: percentDecode };
