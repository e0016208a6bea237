// What stderr shows of an error that ends the script.
import { inspect } from "../inspect/inspect";
import { origin, sourceLine, sources } from "./stack";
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

/** An overflow of the stack, or a module that does not link, leaves no frames. The script's name is all there is. */
function withFrame(error: Error): Error {
  const [script] = [...sources.keys()].filter((name) => name !== "[bootstrap]");
  if (script && !String(error.stack).includes("\n    at "))
    Reflect.set(error, "stack", `${error.stack}\n    at ${script}`);
  return error;
}

export function describeUncaught(thrown: unknown): string {
  try {
    if (isError(thrown)) return `${excerpt(thrown)}${inspect(withFrame(thrown), { depth: 5 })}\n`;
    return `Uncaught ${typeof thrown === "string" ? thrown : inspect(thrown)}\n`;
  } catch {
    return "Uncaught exception, which threw another when it was printed\n";
  }
}
