import { host, URL_PARTS, type UrlParts } from "../core/host";
import { defineHidden, showAs } from "../core/objects";
import { CHANGED, PAIRS } from "./pairs";
import { parseQuery, URLSearchParams } from "./search-params";

function tryParse(input: unknown, base?: unknown): UrlParts | null {
  const toText = (value: unknown) => String(value).toWellFormed();
  return host("parseUrl", { input: toText(input), base: base === undefined ? undefined : toText(base) });
}

function parse(input: unknown, base?: unknown): UrlParts {
  const parts = tryParse(input, base);
  if (parts) return parts;
  const details = { code: "ERR_INVALID_URL", input: String(input), ...(base !== undefined && { base: String(base) }) };
  throw Object.assign(new TypeError("Invalid URL"), details);
}

export class URL {
  declare href: string;
  declare protocol: string;
  declare host: string;
  declare pathname: string;
  declare search: string;
  #parts: UrlParts;
  #searchParams: URLSearchParams | undefined;

  static {
    for (const part of URL_PARTS) {
      Object.defineProperty(URL.prototype, part, {
        enumerable: true,
        configurable: true,
        get(this: URL) {
          return this.#parts[part];
        },
        set(this: URL, value: unknown) {
          this.#change(part, String(value).toWellFormed());
          if (this.#searchParams) this.#searchParams[PAIRS] = parseQuery(this.search);
        },
      });
    }
  }

  static canParse(input: unknown, base?: unknown): boolean {
    return tryParse(input, base) !== null;
  }

  static parse(input: unknown, base?: unknown): URL | null {
    return URL.canParse(input, base) ? new URL(input, base) : null;
  }

  constructor(input: unknown, base?: unknown) {
    this.#parts = parse(input, base);
  }

  #change(part: string, value: string): void {
    this.#parts = part === "href" ? parse(value) : host("changeUrl", { href: this.href, part, value });
  }

  get searchParams(): URLSearchParams {
    if (!this.#searchParams) {
      this.#searchParams = new URLSearchParams(this.search);
      defineHidden(this.#searchParams, { [CHANGED]: () => this.#change("search", String(this.#searchParams)) });
    }
    return this.#searchParams;
  }

  toString(): string {
    return this.href;
  }

  toJSON(): string {
    return this.href;
  }
}
showAs(URL, [...URL_PARTS.slice(0, -1), "searchParams", "hash"]);
