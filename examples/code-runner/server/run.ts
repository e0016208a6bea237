// Runs the editor's code, and streams its output.
import type { BashResult } from "tenantbox";
import { z } from "zod";
import { LANGUAGES, type RunEvent, type RunResult, WORKSPACE } from "../shared/protocol.js";
import { some } from "./cut.js";
import { type Exchange, HttpError, readJson } from "./http.js";
import { streamJob } from "./jobs.js";
import { toCommand } from "./script.js";
import type { Tenant } from "./tenants.js";

const EXIT_ABORTED = 130;

const ScriptBody = z.object({ language: z.enum(LANGUAGES), code: z.string() });

function endingOf({ blocked, timedOut, exitCode }: BashResult, signal: AbortSignal): RunResult["ending"] {
  if (blocked) return "blocked";
  if (timedOut) return "timedOut";
  return signal.aborted && exitCode === EXIT_ABORTED ? "stopped" : "exited";
}

export async function runScript(tenant: Tenant, exchange: Exchange): Promise<void> {
  const script = await readJson(exchange, ScriptBody);
  const { editors, busy } = tenant;
  const session = editors.find((editor) => !busy.has(editor));
  if (!session) throw new HttpError(429, "BUSY", `This tenant has ${editors.length} runs going. Stop one first.`);

  busy.add(session);
  await streamJob<RunEvent>(tenant, exchange, async (send, signal) => {
    const result = await session.bash(toCommand(script), {
      cwd: WORKSPACE,
      signal,
      onOutput: (chunk) => send({ type: "output", ...chunk }),
    });
    const { exitCode, durationMs, truncated, changes } = result;
    const ending = endingOf(result, signal);
    send({ type: "finished", result: { exitCode, durationMs, ending, truncated, changes: some(changes) } });
  });
  busy.delete(session);
}
