import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const CARGO = process.env.CARGO ?? "cargo";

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
