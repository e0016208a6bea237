import { host } from "../core/host";
import { Blob, File } from "./blob";
import { NORMALIZE, type Pair, Pairs } from "./pairs";

export class FormData extends Pairs<string | File> {
  [NORMALIZE](name: unknown, value?: unknown, filename?: string): Pair<string | File> {
    if (!(value instanceof Blob)) return [String(name), String(value)];
    const isNamed = value instanceof File && filename === undefined;
    return [String(name), isNamed ? value : new File([value], filename ?? "blob", value)];
  }

  get [Symbol.toStringTag](): string {
    return "FormData";
  }
}

export function toMultipart(form: FormData): Blob {
  const boundary = `----formdata-${host("random", { length: 12 }).toHex()}`;
  const quoted = (text: string) => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const parts = [...form].flatMap(([name, value]) => {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}`;
    if (typeof value === "string") return [`${head}\r\n\r\n${value.replace(/\r\n?|\n/g, "\r\n")}\r\n`];
    const type = value.type || "application/octet-stream";
    return [`${head}; filename=${quoted(value.name)}\r\nContent-Type: ${type}\r\n\r\n`, value, "\r\n"];
  });
  return new Blob([...parts, `--${boundary}--\r\n`], { type: `multipart/form-data; boundary=${boundary}` });
}
