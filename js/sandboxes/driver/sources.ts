// The compiled files of ../inside, on their way into a sandbox.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { DriverName } from "../inside/protocol.js";

const INSIDE = join(__dirname, "../inside");

const packed = new Map<DriverName, string>();

/** A line for each file that the driver needs: its path, and its content in base64. */
export function sources(driver: DriverName): string {
  const scriptsIn = (folder: string) => readdirSync(join(INSIDE, folder)).filter((name) => name.endsWith(".js"));
  const pack = () => {
    const paths = [...scriptsIn("."), ...scriptsIn(driver).map((name) => `${driver}/${name}`)].sort();
    return paths.map((path) => `${path} ${readFileSync(join(INSIDE, path), "base64")}\n`).join("");
  };
  const lines = packed.get(driver) ?? pack();
  packed.set(driver, lines);
  return lines;
}
