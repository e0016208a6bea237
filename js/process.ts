// What all the tenants in this process may use together.
import type { ProcessUsage } from "../index.js";
import { invalid } from "./error.js";
import { engine } from "./requests.js";

export function setProcessMemoryLimit(bytes: number): void {
  if (typeof bytes !== "number" || !(bytes > 0)) throw invalid("The limit must be a positive number of bytes.");
  engine.setMemoryLimit(bytes);
}

export function processUsage(): ProcessUsage {
  return engine.processUsage();
}
