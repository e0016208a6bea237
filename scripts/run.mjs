import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const CARGO = process.env.CARGO ?? "cargo";
/** `npm pack` prints the tarball's name to stdout, which the build must leave alone. */
const TO_STDERR = 2;

/** Runs a program in the checkout, and exits if it fails. `stdout` is as in `spawn`'s `stdio`. */
export function run(program, args, stdout = "inherit") {
  const options = { cwd: ROOT, stdio: ["ignore", stdout, "inherit"], encoding: "utf8", maxBuffer: 2 ** 28 };
  const result = spawnSync(program, args, options);
  if (result.error) {
    const cure = program === CARGO ? " Install Rust from https://rustup.rs." : "";
    console.error(`Could not run ${program}: ${result.error.message}.${cure}`);
  }
  if (result.status !== 0) process.exit(result.status ?? 1);
  return result.stdout;
}

/** Runs the npm that started this script. */
export function npm(...args) {
  if (!process.env.npm_execpath) throw new Error("Run this through npm, as in `npm test` or `npm run build`.");
  run(process.execPath, [process.env.npm_execpath, ...args], TO_STDERR);
}

/** Installs the package in `folder`, relative to the checkout, unless that was done since its lock file changed. */
export function installIfStale(folder) {
  const modified = (path) => statSync(join(ROOT, folder, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (modified("node_modules/.package-lock.json") > modified("package-lock.json")) return;
  // The npm that started this script passes its own flags down, such as --dry-run and --global.
  const flags = ["--ignore-scripts", "--include=dev", "--no-audit", "--no-fund", "--no-dry-run", "--no-global"];
  npm("ci", "--prefix", join(ROOT, folder), ...flags);
}
