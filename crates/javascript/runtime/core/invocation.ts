// What differs from one run to the next. Everything else is in the snapshot.
import type { Invocation } from "./host";

/** Filled in as a run starts. `cwd` follows `process.chdir`. */
export const invocation: Invocation = {
  name: "node",
  args: [],
  env: [],
  cwd: "/",
  pid: 0,
  bootstrap: null,
  memoryBytes: 0,
};
