// Turns CODE_RUNNER_MODEL, such as "anthropic/claude-sonnet-4-5", into an AI SDK model.
import type { LanguageModel } from "ai";

export interface Model {
  name: string;
  model: LanguageModel;
  apiKey: string | undefined;
}

type Provider = (id: string, env: NodeJS.ProcessEnv) => Promise<Omit<Model, "name">>;

const anthropic: Provider = async (id, { ANTHROPIC_API_KEY: apiKey, ANTHROPIC_BASE_URL: baseURL }) => {
  if (!apiKey) throw new Error("An anthropic/ model needs ANTHROPIC_API_KEY.");
  const { createAnthropic } = await import("@ai-sdk/anthropic");
  return { apiKey, model: createAnthropic({ apiKey, baseURL })(id) };
};

const openai: Provider = async (id, { OPENAI_API_KEY: apiKey, OPENAI_BASE_URL: url }) => {
  if (!apiKey && !url) throw new Error("An openai/ model needs OPENAI_API_KEY, or OPENAI_BASE_URL for a local server.");
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  const baseURL = url || "https://api.openai.com/v1";
  return { apiKey, model: createOpenAICompatible({ name: "openai", apiKey, baseURL })(id) };
};

const PROVIDERS = new Map(Object.entries({ anthropic, openai }));

export async function readModel(env: NodeJS.ProcessEnv): Promise<Model | undefined> {
  const name = env.CODE_RUNNER_MODEL;
  if (!name) return undefined;
  const [, prefix = "", id = ""] = /^(\w+)\/(.+)$/.exec(name) ?? [];
  const provider = PROVIDERS.get(prefix);
  if (!provider) throw new Error(`CODE_RUNNER_MODEL must be anthropic/<model> or openai/<model>, not "${name}".`);
  return { name, ...(await provider(id, env)) };
}
