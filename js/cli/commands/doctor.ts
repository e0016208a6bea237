import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { AgentOptions } from "../../../index.js";
import { checkModel } from "../../agent/model.js";
import { messageOf } from "../../error.js";
import { command } from "../command.js";
import { examine } from "../doctor/examination.js";
import { Report } from "../doctor/report.js";
import { type Format, repeated, single, UsageError } from "../flags.js";
import { choice, text } from "../formats.js";
import { interrupted } from "../interruption.js";

const setting: Format<[name: string, value: string | number | boolean]> = {
  placeholder: "NAME=VALUE",
  expected: "NAME=VALUE",
  parse(given) {
    const [, name, value] = /^(\w+)=(.+)$/s.exec(given) ?? [];
    // It may be a key, so it is not quoted.
    if (name === undefined || value === undefined) throw new UsageError("--set must be NAME=VALUE.");
    if (name === "apiKey") throw new UsageError("Others can read a command line. Put the key in --env-file.");
    if (value === "true" || value === "false") return [name, value === "true"];
    return [name, /^\d+(\.\d+)?$/.test(value) && !name.endsWith("Id") ? Number(value) : value];
  },
};

const TENANT_FLAGS = ["tenant", "data-dir", "volume"] as const;

export const doctor = command({
  summary: "Check a provider with your own key",
  details: [
    "It makes one sandbox, which the provider may bill, tries it, and always removes it. No tenant is touched.",
    "",
    "  tenantbox doctor --provider e2b --env-file .env",
    "  tenantbox doctor --provider opensandbox --set serverUrl=localhost:8080",
  ],
  refuses: TENANT_FLAGS,
  flags: {
    provider: { ...single(text("NAME"), "Such as e2b or docker. Default: auto"), short: "p" },
    "env-file": single(text("FILE"), "Read variables from this file. Those that are already set win"),
    set: repeated(setting, "Give a setting of sandbox.provider, such as image or serverUrl"),
    network: single(choice("none", "open"), "Default: none, or open if the provider has nothing else"),
    model: single(text("ID|FILE"), "Also run an agent turn: an AI Gateway id, or a module that exports a model"),
  },
  async run(flags) {
    const needless = TENANT_FLAGS.find((name) => flags[name] !== undefined);
    if (needless) throw new UsageError(`The check has a volume of its own, in memory. Remove --${needless}.`);
    if (flags["env-file"]) loadVariables(flags["env-file"]);
    const model = flags.model === undefined ? undefined : await loadModel(flags.model);
    const provider = { ...Object.fromEntries(flags.set), name: flags.provider ?? "auto" };

    const report = new Report(provider.name, flags.json);
    await examine({ provider, network: flags.network, model }, report);
    interrupted.throwIfAborted();
    await report.finish();
    return report.isOk ? 0 : 1;
  },
});

function loadVariables(file: string): void {
  if (!process.loadEnvFile) throw new UsageError("--env-file needs Node.js 20.12. Export the variables instead.");
  try {
    process.loadEnvFile(file);
  } catch (thrown) {
    throw new UsageError(`--env-file cannot be read: ${messageOf(thrown)}.`);
  }
}

async function loadModel(given: string): Promise<AgentOptions["model"]> {
  if (!/\.[cm]?[jt]s$/.test(given)) return given;
  try {
    const { default: model } = await import(pathToFileURL(resolve(given)).href);
    if (!model) throw new Error("It has no default export.");
    checkModel(model);
    return model;
  } catch (thrown) {
    throw new UsageError(`--model ${given} gives no model: ${messageOf(thrown)}`);
  }
}
