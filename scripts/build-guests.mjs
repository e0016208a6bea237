// Builds guests/, from packages that the lock files pin. Name guests to build only those.
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { buildJavaScript } from "../crates/javascript/build.mjs";
import { buildPython } from "../crates/python/build/index.mjs";
import { ROOT } from "./run.mjs";

const BUILDERS = { javascript: buildJavaScript, python: buildPython };

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BUILDERS);
for (const name of names) {
  if (!Object.hasOwn(BUILDERS, name)) throw new Error(`No guest is called ${name}. Use ${Object.keys(BUILDERS)}.`);
  const folder = join(ROOT, "guests", name);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  await BUILDERS[name](folder);
}
