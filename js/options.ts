// Checks of the options that the addon never sees.
import { invalid } from "./error.js";

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Refuses what is not an object, and any key that is not among `known`. */
export function checkOptions(owner: string, options: unknown, known: readonly string[]): void {
  if (options === undefined || options === null) return;
  if (!isRecord(options)) throw invalid(`The options of ${owner} must be an object.`);
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown !== undefined) throw invalid(`Unknown option ${unknown}. ${owner} takes: ${known.join(", ")}.`);
}
