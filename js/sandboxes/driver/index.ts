// The host's end of a driver: a program from ../inside, which runs in the sandbox through the session's `bash`.
import { createHash } from "node:crypto";
import type { BashOptions, BashResult, CallOptions, Session } from "../../../index.js";
import { SandboxError } from "../../error.js";
import { isRecord } from "../../options.js";
import { WORKSPACE } from "../../shell.js";
import { settingOf } from "../../tools.js";
import { type DriverName, EXPORTS_FILE, type Reply, type Request } from "../inside/protocol.js";
import type { KindContext } from "../kind.js";
import { fetchImage } from "./bytes.js";
import { nodeFor } from "./host.js";
import { runInstalled } from "./install.js";
import { labelOf, noticesOf, runScript } from "./script.js";
import { sources } from "./sources.js";
import { inOrder } from "./tools.js";

/** The exit codes with which the script says what the sandbox lacks. */
const [NO_NODE, NOT_INSTALLED] = [69, 78];
/** Beyond an action's own time: for starting a program, and for waiting on a download. */
const ALLOWANCE_MS = 90_000;
/** About as much as the other tools give a model. */
export const MOST_ROOM = 24_000;

export interface DriverOptions extends CallOptions {
  /** How long the action is meant to take, beside the session's timeout. */
  extraMs?: number;
}

export class Driver {
  readonly #session: Session;
  readonly #node: string;
  /** Sets `$folder`. Other code or other settings get another folder, and with it another daemon. */
  readonly #prelude: string;
  readonly #network: Request["network"];
  /** From calls that gave no result to put them in. */
  #notes: string[] = [];

  private constructor(
    private readonly name: DriverName,
    private readonly settings: object,
    context: KindContext,
  ) {
    const { machine, network } = settingOf(context.session);
    this.#session = context.session;
    this.#node = nodeFor(context);
    this.#network = machine?.isNetworkOpen ? "open" : (network?.hosts ?? []);
    const version = createHash("sha256").update(JSON.stringify([sources(name), settings, this.#network]));
    this.#prelude = `folder="$HOME/.tenantbox/${name}-${version.digest("hex").slice(0, 12)}"`;
  }

  /** Rejects with `UNSUPPORTED` if the sandbox lacks a program. */
  static async connect(name: DriverName, settings: object, context: KindContext): Promise<Driver> {
    const driver = new Driver(name, settings, context);
    await driver.#ask("prepare", {}, {});
    return driver;
  }

  /** Calls run in order, so that one's screenshot is fetched before the next replaces it. */
  readonly call = inOrder(async (method: string, input: object, options: DriverOptions): Promise<object> => {
    const { value, image } = await this.#ask(method, input, options);
    const picture = image && { image: await fetchImage(this.#session, image, options.signal) };
    const notes = this.#notes.splice(0);
    return { ...(notes.length > 0 && { notes }), ...value, ...picture };
  });

  async #ask(method: string, input: object, { signal, extraMs = 0 }: DriverOptions) {
    const { limits } = settingOf(this.#session);
    const request: Request = {
      driver: this.name,
      settings: this.settings,
      method,
      input,
      network: this.#network,
      timeoutMs: limits.timeoutMs + extraMs,
      // A character may take 3 bytes, and the text is not all of a reply.
      room: Math.min(MOST_ROOM, Math.floor(limits.outputBytes / 5)),
    };
    const timeoutMs = Math.min(request.timeoutMs + ALLOWANCE_MS, limits.maxTimeoutMs);
    const label = labelOf(this.#session, method, input);
    const reply = this.#read(await this.#run(label, { stdin: JSON.stringify(request), signal, timeoutMs }));
    if (Array.isArray(reply.notes)) this.#notes.push(...reply.notes);
    if ("value" in reply) return reply;
    throw new SandboxError(reply.failure.code, [reply.failure.message, ...this.#notes.splice(0)].join(" "));
  }

  async #run(label: string, options: BashOptions): Promise<BashResult> {
    const script = [
      label,
      this.#prelude,
      `command -v "$TENANTBOX_NODE" >/dev/null || exit ${NO_NODE}`,
      `[ -f "$folder/installed" ] || exit ${NOT_INSTALLED}`,
      `"$TENANTBOX_NODE" "$folder/main.js" "$folder" || exit`,
      `[ ! -f "$folder/${EXPORTS_FILE}" ] || . "$folder/${EXPORTS_FILE}"`,
    ].join("\n");
    const env = { TENANTBOX_NODE: this.#node, NODE_OPTIONS: "" };
    const run = async () => {
      const result = await runScript(this.#session, script, { ...options, cwd: WORKSPACE, env });
      this.#notes.push(...noticesOf(result));
      return result;
    };
    const program = { prelude: this.#prelude, sources: sources(this.name), notInstalled: NOT_INSTALLED };
    return runInstalled(this.#session, program, run, options.signal);
  }

  #read({ exitCode, stdout, stderr, truncated }: BashResult): Reply {
    if (exitCode === NO_NODE) {
      const cure = `Install version 20 or later in its image, as images/${this.name}/Dockerfile does.`;
      throw new SandboxError("UNSUPPORTED", `The ${this.name} sandbox needs Node.js. ${cure}`);
    }
    if (truncated) throw new SandboxError("TOO_LARGE", "The result is over limits.outputBytes. Raise that limit.");
    const reply = exitCode === 0 ? parseReply(stdout) : undefined;
    if (reply) return reply;
    const message = `The ${this.name} driver gave no result, and ended with ${exitCode}. ${stderr.slice(-1000)}`;
    throw new SandboxError("PROVIDER_UNREACHABLE", message.trim());
  }
}

function parseReply(text: string): Reply | undefined {
  try {
    const reply = JSON.parse(text);
    return isRecord("value" in reply ? reply.value : reply.failure) ? reply : undefined;
  } catch {
    return undefined;
  }
}
