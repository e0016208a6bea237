// Compiled, never run. It fails when index.d.ts and the code part ways, or when the types stop fitting their users.
import { generateText, type LanguageModel } from "ai";
import * as declared from "tenantbox";
import * as implemented from "../../js/index.js";

implemented satisfies typeof declared;
declared satisfies typeof implemented;

export async function use(model: LanguageModel): Promise<string> {
  const quiet = declared.defineCommand("quiet", async () => {});
  const upper = declared.defineCommand("upper", async (_, ctx) => ({ stdout: (await ctx.stdin.text()).toUpperCase() }));
  const sandbox = { secrets: [process.env.API_KEY], env: process.env, customCommands: [quiet, upper] };
  await using home = await declared.createTenantHome({ tenantId: "acme", sandbox });
  await using session = await home.openSession("chat");
  // @ts-expect-error An unknown option is refused.
  await session.bash("true", { timeout: 1 });
  await generateText({ model, prompt: "", tools: { shell: declared.bash(session) } });
  await using connector = await declared.connectorTools({ provider: "docker" }, { tenantId: "acme" });
  await generateText({ model, prompt: "", tools: connector });
  return (await generateText({ model, prompt: "", tools: session.tools })).text;
}
