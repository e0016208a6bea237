import { command } from "../command.js";
import { newSessionId, SANDBOX_FLAGS, STREAMED_OUTPUT_BYTES, sandboxOf } from "../sandbox.js";
import { Interpreter } from "../shell/interpreter.js";
import { readFromPipe } from "../shell/pipe.js";
import { readFromTerminal, recallHistory } from "../shell/terminal.js";
import { closing, withHome } from "../tenant.js";

export const shell = command({
  summary: "Work in the tenant's sandbox, a command at a time",
  details: [
    "Each command is one call, as an agent's is: the directory, variables and functions carry over, and its stdin is empty.",
    "Ctrl-C aborts the command that is running. exit or Ctrl-D leaves. Commands may also be piped in.",
  ],
  flags: SANDBOX_FLAGS,
  run: (flags) =>
    withHome(flags, sandboxOf(flags, STREAMED_OUTPUT_BYTES), async (home) => {
      const isInteractive = process.stdin.isTTY && process.stderr.isTTY;
      const session = await home.openSession(flags.session ?? (isInteractive ? "shell" : newSessionId("shell")));
      return closing(await Interpreter.open(session, flags.json), async (interpreter) => {
        if (!isInteractive) await readFromPipe(interpreter);
        else await readFromTerminal(interpreter, home.tenantId, await recallHistory(home.audit, session.id));
        return interpreter.status;
      });
    }),
});
