// Compiled, never run, both as an ES module and as CommonJS. It fails when an adapter stops fitting its framework.
import type Anthropic from "@anthropic-ai/sdk";
import { Agent as MastraAgent } from "@mastra/core/agent";
import { Workspace } from "@mastra/core/workspace";
import { Agent, shellTool } from "@openai/agents";
import { generateText, type LanguageModel, stepCountIs, type UIMessage } from "ai";
import { createBashTool } from "bash-tool";
import { createDeepAgent } from "deepagents";
import { createAgent } from "langchain";
import type OpenAI from "openai";
import { createTenantHome, sandboxTool, workspaceTools } from "tenantbox";
import { aiSdkSandbox, bashToolSandbox } from "tenantbox/ai-sdk";
import { anthropicTools } from "tenantbox/anthropic";
import { deepagentsSandbox } from "tenantbox/deepagents";
import { langchainTools } from "tenantbox/langchain";
import { mastraSandbox, mastraTools } from "tenantbox/mastra";
import { openaiChatTools, openaiResponsesTools } from "tenantbox/openai";
import { openaiAgentsShell, openaiAgentsTools } from "tenantbox/openai-agents";

export async function use(model: LanguageModel, chat: UIMessage[], anthropic: Anthropic, openai: OpenAI) {
  const session = await (await createTenantHome({ tenantId: "acme", model })).openSession("chat");
  const tools = { ...session.toolset(), ...workspaceTools(session), ls: sandboxTool(session, "listFiles") };

  (await session.run("Hi.", { stopWhen: stepCountIs(3), instructions: "Be brief." })).text satisfies string;
  (await session.stream(chat, { addTools: workspaceTools(session) })).toUIMessageStreamResponse() satisfies Response;
  // @ts-expect-error The SDK's options keep their types.
  await session.run("Hi.", { temperature: "low" });
  await generateText({ model, prompt: "", tools, experimental_sandbox: aiSdkSandbox(session) });
  await createBashTool({ sandbox: bashToolSandbox(session) });

  new Agent({ name: "a", tools: [...openaiAgentsTools(tools), shellTool({ shell: openaiAgentsShell(session) })] });
  createAgent({ model: "any", tools: langchainTools(session) });
  createDeepAgent({ backend: deepagentsSandbox(session) });
  const workspace = new Workspace({ sandbox: mastraSandbox(session) });
  new MastraAgent({ id: "a", name: "a", instructions: "", model: "a/b", tools: mastraTools(tools), workspace });

  const claude = anthropicTools(workspaceTools(session));
  const reply = await anthropic.messages.create({ model: "", max_tokens: 1, messages: [], tools: claude.definitions });
  (await claude.dispatch(reply)) satisfies Anthropic.ToolResultBlockParam[];

  const completions = openaiChatTools(session.tools);
  const { choices } = await openai.chat.completions.create({ model: "", messages: [], tools: completions.definitions });
  for (const { message } of choices)
    (await completions.dispatch(message)) satisfies OpenAI.ChatCompletionMessageParam[];

  const responses = openaiResponsesTools(session);
  const response = await openai.responses.create({ tools: responses.definitions });
  (await responses.dispatch(response)) satisfies OpenAI.Responses.ResponseInput;
}
