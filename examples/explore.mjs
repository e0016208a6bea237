// Loads tenantbox's own source into a tenant's workspace, then explores and edits it through the tools, as an agent
// would. The files on disk are only read.
//   node examples/explore.mjs [CHECKOUT]
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createTenantHome, defineCommand } from "tenantbox";

const API_KEY = "example-key-0123456789";

function readSource(checkout) {
  const under = (folder) =>
    readdirSync(join(checkout, folder), { recursive: true }).map((name) => `${folder}/${name.replaceAll("\\", "/")}`);
  const paths = ["package.json", ...["src", "crates", "js"].flatMap(under).filter((path) => /\.(rs|ts)$/.test(path))];
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(checkout, path))]));
}

/** Calls a tool as a model would, and prints the exchange. */
async function call(session, tool, input) {
  console.log(tool === "bash" ? `\n$ ${input.command}` : `\n${tool} ${JSON.stringify(input)}`);
  const { stdout = "", stderr = "", content = "", exitCode, error } = await session.tools[tool].execute(input);
  if (error) throw new Error(error);
  process.stdout.write(stdout + stderr + content + (exitCode ? `[exit ${exitCode}]\n` : ""));
}

const ticket = defineCommand(
  "ticket",
  async ([title], ctx) => ({ stdout: `Filed "${title}" for ${ctx.tenantId}: ${await ctx.stdin.text()}` }),
  { description: "Files a ticket. Takes its title, and its text on stdin." },
);

const dataDir = mkdtempSync(join(tmpdir(), "tenantbox-example-"));
const options = {
  tenantId: "acme",
  dataDir,
  workspaceFiles: {
    ...readSource(process.argv[2] ?? fileURLToPath(new URL("..", import.meta.url))),
    ".env": "DB_PASSWORD=example\n",
    "deploy.conf": `api_key = ${API_KEY}\n`,
  },
  sandbox: { secrets: [API_KEY], customCommands: [ticket] },
};

let home = await createTenantHome(options);
try {
  let session = await home.openSession("chat-1");
  const bash = (command) => call(session, "bash", { command });

  console.log("# Explore");
  await bash("ls; jq -r '.name + \": \" + .description' package.json");
  await bash(
    `for crate in crates/*; do echo "$(find $crate -name '*.rs' | xargs cat | wc -l) $crate"; done | sort -rn | head -5`,
  );
  await bash("grep -rn 'pub const MARKER' src");
  await call(session, "readFile", { path: "src/lib.rs", limit: 5 });

  console.log("\n# Edit, and report through a command that the host defined");
  await call(session, "writeFile", { path: "notes/plan.md", content: "Rename MARKER to PLACEHOLDER.\n" });
  await bash(
    "cd src; grep -rlw MARKER . | xargs sed -i 's/\\bMARKER\\b/PLACEHOLDER/g'; grep -rcw PLACEHOLDER . | grep -v :0",
  );
  await bash("ticket 'Review the rename' < ../notes/plan.md");

  console.log("\n# Meet the guardrails");
  await bash("cat ../deploy.conf");
  await bash("cat ../.env");
  await bash('rm -rf "$BUILD_DIR/"');
  await call(session, "bash", { command: "while :; do :; done", timeout: 0.2 });

  console.log("\n# Close the home, and open it again");
  await home.close();
  home = await createTenantHome(options);
  session = await home.openSession("chat-1");
  await bash("pwd; grep -n 'pub const PLACEHOLDER' redact/mod.rs");

  const { ok, records } = await home.audit.verify();
  console.log(`\nThe audit has ${records} records, and its chain is ${ok ? "whole" : "broken"}.`);
} finally {
  await home.close();
  rmSync(dataDir, { recursive: true });
}
