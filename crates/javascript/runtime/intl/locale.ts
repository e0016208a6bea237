import { unavailable } from "../core/errors";

export type Locales = string | string[] | undefined;

export function localeName(locales: Locales): string {
  const [first = "default"] = [locales ?? []].flat().map(String);
  return first === "default" || first === "en" ? "en-US" : first;
}

/** The entry for a locale, or for its language. Formatting in another locale's way would be wrong, so that throws. */
export function conventions<T>(table: Record<string, T>, locales: Locales, what: string): T {
  const name = localeName(locales);
  const key = Object.keys(table).find((key) => key.toLowerCase() === name.toLowerCase() || key.startsWith(`${name}-`));
  const found = table[key ?? ""];
  if (!found) throw unavailable(`Formatting ${what} for ${name}`, `It has ${Object.keys(table).join(", ")}.`);
  return found;
}

export interface Part {
  type: string;
  value: string;
}
