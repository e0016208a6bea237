// Several edits of one file: all of them or none, with their diff.
import type { FileEdit, Session } from "../../../index.js";
import { invalid } from "../../error.js";
import { request } from "../../requests.js";
import { handleOf } from "../../session.js";

const CONTEXT_LINES = 3;

/**
 * The edits are first tried on a copy. The session then makes them in one write, since the copy is redacted and must
 * not be written back. Gives a unified diff of each.
 */
export async function editFile(session: Session, path: string, edits: FileEdit[], isDryRun: boolean): Promise<string> {
  let text = withoutCarriageReturns(await session.readFile(path));
  const diffs = edits.map((edit, index) => {
    const before = text;
    text = apply(before, edit, `The oldText of edit ${index + 1}`, path);
    return unifiedDiff(path, before, text);
  });
  if (!isDryRun) await request((number) => handleOf(session).files(number, "editFile", path, edits));
  return diffs.join("");
}

function withoutCarriageReturns(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

function apply(text: string, edit: FileEdit, subject: string, path: string): string {
  const oldText = withoutCarriageReturns(edit.oldText);
  const start = text.indexOf(oldText);
  if (start < 0) throw invalid(`${subject} is not in ${path}. Read the file again, and copy the text exactly.`);
  if (text.includes(oldText, start + 1)) {
    throw invalid(`${subject} is in ${path} more than once. Add the text around it, so that it matches exactly once.`);
  }
  return text.slice(0, start) + withoutCarriageReturns(edit.newText) + text.slice(start + oldText.length);
}

/** For texts that differ in one place. */
function unifiedDiff(path: string, before: string, after: string): string {
  if (before === after) return "";
  const [old, fresh] = [linesOf(before), linesOf(after)];
  const shortest = Math.min(old.length, fresh.length);
  let [head, tail] = [0, 0];
  while (head < shortest && old[head] === fresh[head]) head++;
  while (head + tail < shortest && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
  const above = old.slice(Math.max(head - CONTEXT_LINES, 0), head);
  const below = old.slice(old.length - tail).slice(0, CONTEXT_LINES);
  const [removed, added] = [old.slice(head, old.length - tail), fresh.slice(head, fresh.length - tail)];
  const range = (changed: string[]) => {
    const count = above.length + changed.length + below.length;
    return `${head - above.length + Math.min(count, 1)},${count}`;
  };
  const body = marked(" ", above) + marked("-", removed) + marked("+", added) + marked(" ", below);
  return `--- ${path}\n+++ ${path}\n@@ -${range(removed)} +${range(added)} @@\n${body}`;
}

function linesOf(text: string): string[] {
  return text === "" ? [] : text.split(/(?<=\n)/);
}

function marked(sign: string, lines: string[]): string {
  return lines.map((line) => sign + (line.endsWith("\n") ? line : `${line}\n\\ No newline at end of file\n`)).join("");
}
