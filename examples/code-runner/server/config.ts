// The settings, all of which come from the environment.
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type Model, readModel } from "./model.js";

const DEFAULT_PORT = 3000;

export interface Config {
  port: number;
  dataDir: string;
  allowedHosts: string[];
  model: Model | undefined;
}

function readPort(text: string | undefined): number {
  if (!text) return DEFAULT_PORT;
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new Error(`PORT must be from 0 to 65535, not "${text}".`);
  return Number(text);
}

export async function readConfig(env: NodeJS.ProcessEnv): Promise<Config> {
  return {
    port: readPort(env.PORT),
    dataDir: resolve(env.CODE_RUNNER_DATA_DIR || fileURLToPath(new URL("../data", import.meta.url))),
    allowedHosts: env.CODE_RUNNER_ALLOWED_HOSTS?.split(/[\s,]+/).filter(Boolean) ?? [],
    model: await readModel(env),
  };
}
