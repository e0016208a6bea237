import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support.mjs";

const manual = readdirSync(join(ROOT, "docs"), { recursive: true })
  .filter((path) => path.endsWith(".md"))
  .map((path) => `docs/${path.replaceAll("\\", "/")}`);

/** The README and every page under docs/, as paths from the root. */
export const PAGES = ["README.md", ...manual.sort()];

export function textOf(page) {
  return readFileSync(join(ROOT, page), "utf8").replaceAll("\r\n", "\n");
}
