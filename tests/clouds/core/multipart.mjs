import { ensure } from "./refusal.mjs";

/** The parts of a form, as `{ name, filename, content }`. */
export function formParts({ headers, body }) {
  const boundary = /^multipart\/form-data;.*boundary="?([^";]+)/.exec(headers["content-type"])?.[1];
  ensure(boundary, 400, "The body must be multipart/form-data");
  const sections = `\r\n${body.toString("latin1")}`.split(`\r\n--${boundary}`);
  ensure(sections.at(-1).startsWith("--"), 400, "The form has no closing boundary");
  return sections.slice(1, -1).map((section) => {
    const headEnd = section.indexOf("\r\n\r\n");
    const head = Buffer.from(section.slice(0, headEnd), "latin1").toString();
    const [name, filename] = [/; name="([^"]*)"/, /; filename="([^"]*)"/].map((field) => field.exec(head)?.[1]);
    return { name, filename, content: Buffer.from(section.slice(headEnd + 4), "latin1") };
  });
}
