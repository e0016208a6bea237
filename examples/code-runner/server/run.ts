// Runs the editor's code, and streams its output.
import type { BashResult } from "tenantbox";
import { z } from "zod";
import { LANGUAGES, type RunEvent, type RunResult, WORKSPACE } from "../shared/protocol.js";
import { some } from "./cut.js";
import { type Exchange, HttpError, readJson } from "./http.js";
import { streamJob } from "./jobs.js";
import { toCommand } from "./script.js";
import type { Tenant } from "./tenants.js";

/** A session runs one call at a time, so a second tab takes the next one, and does not wait. */
const SESSIONS = ["editor", "editor-2", "editor-3", "editor-4"];
const EXIT_ABORTED = 130;

const ScriptBody = z.object({ language: z.enum(LANGUAGES), code: z.string() });

function endingOf({ blocked, timedOut, exitCode }: BashResult, signal: AbortSignal): RunResult["ending"] {
  if (blocked) return "blocked";
  if (timedOut) return "timedOut";
  return signal.aborted && exitCode === EXIT_ABORTED ? "stopped" : "exited";
}

export async function runScript(tenant: Tenant, exchange: Exchange): Promise<void> {
  const script = await readJson(exchange, ScriptBody);
  const sessionId = SESSIONS.find((id) => !tenant.busySessions.has(id));
  if (!sessionId) throw new HttpError(429, "BUSY", `This tenant has ${SESSIONS.length} runs going. Stop one first.`);

  tenant.busySessions.add(sessionId);
  await streamJob<RunEvent>(tenant, exchange, async (send, signal) => {
    await using session = await tenant.home.openSession(sessionId);
    const result = await session.bash(toCommand(script), {
      cwd: WORKSPACE,
      signal,
      onOutput: (chunk) => send({ type: "output", ...chunk }),
    });
    const { exitCode, durationMs, truncated, changes } = result;
    const ending = endingOf(result, signal);
    send({ type: "finished", result: { exitCode, durationMs, ending, truncated, changes: some(changes) } });
  });
  tenant.busySessions.delete(sessionId);
}
