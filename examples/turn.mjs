// One agent turn, with the agent in ./agent:   node examples/turn.mjs
// The model follows a script, so this needs no key. Put any AI SDK model in its place.
import { MockLanguageModelV3 } from "ai/test";
import { createTenantHome, loadAgent } from "tenantbox";

const SKILL = "/agent/skills/sales-report";
const call = (toolName, input) => ({ type: "tool-call", toolCallId: toolName, toolName, input: JSON.stringify(input) });
const script = [
  call("readFile", { path: `${SKILL}/SKILL.md` }),
  call("bash", { command: `mkdir reports; awk -f ${SKILL}/totals.awk sales.csv | sort | tee reports/sales.txt` }),
  call("notify", { text: "The sales report is ready." }),
  { type: "text", text: "The report is in reports/sales.txt." },
];
const model = new MockLanguageModelV3({
  doGenerate: async () => ({
    content: [script.shift()],
    finishReason: { unified: script.length > 0 ? "tool-calls" : "stop" },
    usage: { inputTokens: {}, outputTokens: {} },
    warnings: [],
  }),
});

const notify = {
  name: "notify",
  description: "Sends the user a short message.",
  inputSchema: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
  execute: ({ text }) => console.log(`Notified: ${text}`),
};

const home = await createTenantHome({
  tenantId: "acme",
  volumePath: ":memory:",
  workspaceFiles: { "sales.csv": "region,amount\nnorth,120\nsouth,80\nnorth,30\n" },
  agent: await loadAgent(new URL("agent", import.meta.url)),
  model,
});
const session = await home.openSession("chat-1", { addTools: [notify] });

const { text } = await session.run("Make a sales report.");
console.log(`${text}\n\n${await session.readFile("reports/sales.txt")}`);
for (const { kind, subject } of await home.audit.list()) console.log(`${kind}: ${subject}`);
await home.close();
