// Type-checks and runs each ```ts block of the README and docs/, as a module of its own in a fresh folder.
// - `model`, `home` and `session` are given, and ./agent is examples/agent.
// - A line `console.log(...); // text` must print that text.
// - After `<!-- not run: reason -->`, a block is only type-checked. One that names an engine or a cloud must have that.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { transform } from "esbuild";
import { installApp, typeErrors } from "../frameworks/support.mjs";
import { LOCAL } from "../providers/support.mjs";
import { ROOT, scratchFolder } from "../support.mjs";
import { PAGES, textOf } from "./pages.mjs";

const OTHER_PROVIDER = /"(docker|kubernetes|e2b|daytona|vercel|northflank|together|opensandbox|agentbay|auto)\w*"/;

const DECLARATIONS = `declare const model: import("ai/test").MockLanguageModelV3 & import("@mastra/core/agent").MastraLanguageModel;
declare const home: import("tenantbox").TenantHome;
declare const session: import("tenantbox").Session;`;

const PRELUDE = `import { MockLanguageModelV3 } from "ai/test";
import { createTenantHome } from "tenantbox";
import { scriptedModel } from ${JSON.stringify(new URL("../agent/model.mjs", import.meta.url))};
globalThis.model = scriptedModel(MockLanguageModelV3, [["bash", { command: "echo hi" }]]);
globalThis.home = await createTenantHome({ tenantId: "given", model });
globalThis.session = await home.openSession("given");`;

function snippetsOf(page) {
  const text = textOf(page);
  return [...text.matchAll(/^(<!-- not run: .+ -->\n+)?```ts\n([\s\S]*?)^```$/gm)].map((match) => {
    const line = text.slice(0, match.index).split("\n").length;
    return { name: `${page.replace(/\W/g, "-")}-${line}`, code: match[2], isRun: !match[1] };
  });
}

const app = installApp();
const snippets = PAGES.flatMap(snippetsOf);
writeFileSync(join(app.folder, "prelude.mjs"), PRELUDE);

async function outputOf(name, code) {
  const [file, cwd] = [join(app.folder, `${name}.mjs`), scratchFolder()];
  writeFileSync(file, (await transform(code, { loader: "ts", target: "node20" })).code);
  cpSync(join(ROOT, "examples/agent"), join(cwd, "agent"), { recursive: true });
  const args = ["--import", pathToFileURL(join(app.folder, "prelude.mjs")).href, file];
  return (await promisify(execFile)(process.execPath, args, { cwd, timeout: 120_000 })).stdout;
}

test("every snippet type-checks", () => {
  assert.equal(snippets.length, PAGES.map(textOf).join("").split("```ts").length - 1);
  const files = Object.fromEntries(snippets.map(({ name, code }) => [`${name}.mts`, code]));
  assert.equal(typeErrors(app, { ...files, "given.d.ts": DECLARATIONS }), "");
});

for (const { name, code } of snippets.filter(({ isRun }) => isRun)) {
  test(`${name} runs`, { skip: code.includes('"local"') && LOCAL.skip }, async () => {
    assert.doesNotMatch(code, OTHER_PROVIDER, "It would reach a default socket, kubeconfig or cloud.");
    const output = await outputOf(name, code);
    for (const [, promised] of code.matchAll(/console\.log\(.*\); \/\/ (.+)$/gm)) {
      assert.ok(output.includes(promised), `Expected ${promised} in:\n${output}`);
    }
  });
}
