// Reads a diff in git's format into lines to draw.
import { visible } from "../format.js";

export interface DiffLine {
  kind: "file" | "note" | "hunk" | "added" | "removed" | "context";
  text: string;
}

const HEADING = "diff --git ";
const HUNK_KINDS: Record<string, DiffLine["kind"]> = { "@": "hunk", "+": "added", "-": "removed", " ": "context" };
/** What the heading already says, or only `patch` needs. */
const LEFT_OUT = /^(---|\+\+\+|index) /;

/** In a quoted name, a byte that is not ASCII is written in octal. */
function unquote(quoted: string): string {
  return quoted.slice(1, -1).replace(/\\(["\\])|(?:\\[0-7]{3})+/g, (octal, character?: string) => {
    const bytes = Uint8Array.from(octal.split("\\").slice(1), (digits) => Number.parseInt(digits, 8));
    return character ?? new TextDecoder().decode(bytes);
  });
}

/** A heading has the same name twice, as `a/name b/name`. */
function fileOf(heading: string): string {
  const names = heading.slice(HEADING.length);
  const name = names.slice(0, (names.length - 1) / 2);
  return visible((name.startsWith('"') ? unquote(name) : name).slice("a/".length));
}

export function* parseDiff(diff: string): Iterable<DiffLine> {
  let isInHunk = false;
  for (const text of diff.replace(/\n$/, "").split("\n")) {
    const isHeading = text.startsWith(HEADING);
    isInHunk = !isHeading && (isInHunk || text.startsWith("@@"));
    if (isHeading) yield { kind: "file", text: fileOf(text) };
    else if (isInHunk) yield { kind: HUNK_KINDS[text.charAt(0)] ?? "note", text };
    else if (!LEFT_OUT.test(text)) yield { kind: "note", text: text.replace(/ file mode 100644$/, " file") };
  }
}
