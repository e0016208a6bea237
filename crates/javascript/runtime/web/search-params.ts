import { CUSTOM_INSPECT, isObject } from "../core/objects";
import { quote } from "../inspect/primitives";
import { utf8 } from "../node/buffer/encodings";
import { byName, CHANGED, NORMALIZE, PAIRS, type Pair, Pairs, toPairs } from "./pairs";

/** Unlike `decodeURIComponent`, it never throws. */
export function percentDecode(text: string): string {
  return text.replace(/(%[0-9a-fA-F]{2})+/g, (run) => utf8.decode(Uint8Array.fromHex(run.replaceAll("%", ""))));
}

function encode(text: string): string {
  const escapeMark = (mark: string) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(text)
    .replace(/[!'()~]/g, escapeMark)
    .replaceAll("%20", "+");
}

export function parseQuery(query: string): Pair<string>[] {
  const fields = query.replace(/^\?/, "").replaceAll("+", " ").split("&").filter(Boolean);
  return fields.map((field) => {
    const [name = "", ...value] = field.split("=");
    return [percentDecode(name), percentDecode(value.join("="))];
  });
}

export class URLSearchParams extends Pairs<string> {
  constructor(source?: unknown) {
    super();
    const pairs = isObject(source) ? toPairs(source) : parseQuery(String(source ?? ""));
    this[PAIRS] = pairs.map(([name, value]) => this[NORMALIZE](name, value));
  }

  [NORMALIZE](name: unknown, value?: unknown): Pair<string> {
    return [String(name).toWellFormed(), String(value).toWellFormed()];
  }

  get size(): number {
    return this[PAIRS].length;
  }

  get [Symbol.toStringTag](): string {
    return "URLSearchParams";
  }

  sort(): void {
    this[PAIRS].sort(byName);
    this[CHANGED]();
  }

  override toString(): string {
    return this[PAIRS].map((pair) => pair.map(encode).join("=")).join("&");
  }

  [CUSTOM_INSPECT](_: number, { breakLength }: { breakLength: number }): string {
    const entries = this[PAIRS].map((pair) => pair.map(quote).join(" => "));
    if (entries.join(", ").length > breakLength) return `URLSearchParams {\n  ${entries.join(",\n  ")} }`;
    return entries.length > 0 ? `URLSearchParams { ${entries.join(", ")} }` : "URLSearchParams {}";
  }
}
