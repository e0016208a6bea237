// What stderr shows of an error that ends the script.
import { inspect } from "../inspect/inspect";
import { origin, sourceLine } from "./stack";
import { isError } from "./types";

/** A longer line is minified code, or data. */
const LONGEST_EXCERPT = 300;

function excerpt(error: Error): string {
  const position = origin(String(error.stack));
  const text = position && sourceLine(position)?.trimEnd();
  if (!position || !text || text.length > LONGEST_EXCERPT) return "";
  const margin = text.slice(0, Math.max(0, position.column - 1)).replace(/[^\t]/g, " ");
  return `${position.file}:${position.line}\n${text}\n${margin}^\n\n`;
}

export function describeUncaught(thrown: unknown): string {
  try {
    if (isError(thrown)) return `${excerpt(thrown)}${inspect(thrown, { depth: 5 })}\n`;
    return `Uncaught ${typeof thrown === "string" ? thrown : inspect(thrown)}\n`;
  } catch {
    return "Uncaught exception, which threw another when it was printed\n";
  }
}
