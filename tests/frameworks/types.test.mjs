import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { compileAgent } from "../../dist/index.js";
import { installApp, typeErrors } from "./support.mjs";

test("the adapters fit their frameworks' types", () => {
  const source = readFileSync(new URL("fit.ts", import.meta.url), "utf8");
  assert.equal(typeErrors(installApp(), { "fit.mts": source, "fit.cts": source }), "");
});

test("the core's types, and a compiled agent, need no framework", async () => {
  const app = installApp({ hasFrameworks: false });
  await compileAgent({ dir: new URL("../../examples/agent", import.meta.url), outFile: `${app.folder}/agent.mts` });
  const source = `import { createTenantHome } from "tenantbox";
    import "tenantbox/ai-sdk";
    import agent from "./agent.mjs";
    const session = await (await createTenantHome({ tenantId: "acme", agent })).openSession("chat");
    session.systemPrompt satisfies string;`;
  assert.equal(typeErrors(app, { "use.mts": source }, { skipLibCheck: false }), "");
});
