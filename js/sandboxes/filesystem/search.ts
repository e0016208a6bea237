// Finds files by name. A model writes the patterns, so they never become regular expressions, which can run away.
import { posix } from "node:path";
import type { FileEntry } from "../../../index.js";

/** Tells whether a path fits, by its names from the top of the search down. */
type Matcher = (names: string[]) => boolean;

/** `entries` is a listing, which has each folder before its content. */
export function searchEntries(entries: FileEntry[], pattern: string, excluded: string[]): string[] {
  const isWanted = matcher(/[*?/]/.test(pattern) ? pattern : `*${pattern}*`);
  const exclusions = excluded.map(matcher);
  const top = posix.dirname(entries[0]?.path ?? "/");
  const leftOut = new Set<string>();
  const found: string[] = [];
  for (const { path } of entries) {
    const names = posix.relative(top, path).toLowerCase().split("/");
    if (leftOut.has(posix.dirname(path)) || exclusions.some((isExcluded) => isExcluded(names))) leftOut.add(path);
    else if (isWanted(names)) found.push(path);
  }
  return found;
}

/** As in a .gitignore, a glob of one name fits at any depth. */
function matcher(glob: string): Matcher {
  const parts = glob.toLowerCase().split("/");
  const steps = parts.filter((part) => part !== "" && part !== ".");
  const whole = steps.length === 1 ? ["**", ...steps] : steps;
  const fitsName = (step: string, name: string) =>
    fits([...step], [...name], "*", (wanted, character) => wanted === "?" || wanted === character);
  return (names) => fits(whole, names, "**", fitsName);
}

/** `any` stands for any run of items. Only the last one met is ever tried again, which bounds the work. */
function fits(pattern: string[], items: string[], any: string, fitsOne: (wanted: string, item: string) => boolean) {
  let [step, at] = [0, 0];
  let retry: { step: number; at: number } | undefined;
  for (let item = items[at]; item !== undefined; item = items[at]) {
    const wanted = pattern[step];
    if (wanted === any) retry = { step: ++step, at };
    else if (wanted !== undefined && fitsOne(wanted, item)) [step, at] = [step + 1, at + 1];
    else if (retry) [step, at] = [retry.step, ++retry.at];
    else return false;
  }
  return pattern.slice(step).every((wanted) => wanted === any);
}
