import { invalid } from "../error.js";
import { isRecord } from "../options.js";

/** A string is an id that the AI SDK's default provider resolves. */
export function checkModel(model: unknown): void {
  if (model === undefined || model === null || (typeof model === "string" && model !== "")) return;
  if (isRecord(model) && [model.doGenerate, model.doStream].some((method) => typeof method === "function")) return;
  const cure = typeof model === "function" ? "Call the provider with a model's id." : "Pass what a provider returns.";
  throw invalid(`model must be an AI SDK language model, or a model's id. ${cure}`);
}
