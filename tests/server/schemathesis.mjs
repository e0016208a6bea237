// Has Schemathesis make requests from the OpenAPI description, against a service that this starts. It fails on a 5xx,
// and on an answer that the description does not allow. It needs python3 with venv, and a build.
//   node tests/server/schemathesis.mjs [EXAMPLES_FOR_EACH_ROUTE]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { startServer } from "../service/server.mjs";
import { scratchFolder } from "../support.mjs";
import { pinsOf, virtualEnvironment } from "../venv.mjs";
import { logOf, send } from "./support.mjs";

const REQUIREMENTS = fileURLToPath(new URL("requirements.txt", import.meta.url));
const venv = virtualEnvironment(`schemathesis-${pinsOf(REQUIREMENTS)}`, ["--requirement", REQUIREMENTS]);
const CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance";
/** A made-up script may loop, and each made-up tenant has a volume that would stay open. */
const config = { sandbox: { limits: { timeoutMs: 1000, maxTimeoutMs: 2000, idleMs: 2000 } }, caps: { leaseMs: 2000 } };

/** Says whether it found nothing. */
async function examine(server, description) {
  const token = `Authorization: Bearer ${server.token}`;
  const common = ["--header", token, "--checks", CHECKS, "--max-examples", process.argv[2] ?? "50"];
  const args = ["run", description, "--url", server.url, ...common, "--suppress-health-check", "all"];
  const child = spawn(join(venv.folder, "bin/schemathesis"), args, { cwd: scratchFolder(), stdio: "inherit" });
  return (await once(child, "exit"))[0] === 0;
}

/** A made-up lease or profile turns a request away at once. This description has neither, and only one tenant. */
async function focused(server) {
  const { body: api } = await send(server, "GET", "/openapi.json");
  for (const operation of Object.values(api.paths).flatMap(Object.values)) {
    operation.parameters = operation.parameters
      .filter((parameter) => parameter.in !== "header")
      .map((parameter) => (parameter.name === "tenant" ? { ...parameter, schema: { enum: ["acme"] } } : parameter));
  }
  const file = join(scratchFolder(), "openapi.json");
  writeFileSync(file, JSON.stringify(api));
  return file;
}

venv.install();
const server = await startServer({ config });
const passes = [await examine(server, `${server.url}/openapi.json`), await examine(server, await focused(server))];

const counts = new Map();
for (const [, status, count] of (await send(server, "GET", "/metrics")).body.matchAll(/status="(\d+)"} (\d+)/g)) {
  counts.set(status, (counts.get(status) ?? 0) + Number(count));
}
console.log("Answers by status:", Object.fromEntries(counts));
const errors = logOf(server).filter(({ level }) => level === "ERROR");
if (errors.length > 0) console.log("Errors in the service's log:", errors);
const { exitCode } = await server.stop();
process.exitCode = passes.every(Boolean) && errors.length === 0 && exitCode === 0 ? 0 : 1;
