// Reaches the environment server of the package's training/ folder, which is copied into the sandbox and runs there.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { BashOptions, BashResult, SandboxErrorCode, Session } from "../../../index.js";
import { SandboxError } from "../../error.js";
import { settingOf } from "../../tools.js";
import { runInstalled } from "../driver/install.js";
import { labelOf, runScript } from "../driver/script.js";

const PROGRAMS = join(__dirname, "../../../training");
/** The exit codes with which the script says what it lacks. */
const [NO_PYTHON, NOT_INSTALLED] = [96, 97];
/** Loading a benchmark takes longer than a step. */
const LOADING_MS = 120_000;
const LOADING_ROUTES = ["/check", "/get_env_profile", "/create"];
/** For Python to start, so that the server's own timeout comes first. */
const ALLOWANCE_MS = 15_000;
const CODES: Record<number, SandboxErrorCode> = {
  400: "INVALID_ARGUMENT",
  404: "NOT_FOUND",
  429: "RESOURCE_LIMIT",
  501: "UNSUPPORTED",
  504: "TIMEOUT",
};

interface Reply {
  status: number;
  data?: unknown;
  detail?: string;
}

export class EnvironmentServer {
  /** A line for each file: its name, and its content in base64. */
  readonly #sources = readdirSync(PROGRAMS)
    .filter((name) => name.endsWith(".py"))
    .map((name) => `${name} ${readFileSync(join(PROGRAMS, name), "base64")}\n`)
    .join("");
  /** Sets `$folder`. Other code or another Python gets another folder, and with it another server. */
  readonly #prelude: string;

  constructor(
    private readonly type: string,
    private readonly python: string,
    private readonly session: Session,
  ) {
    const version = createHash("sha256").update(this.#sources).update(python).digest("hex").slice(0, 12);
    this.#prelude = `folder="$HOME/.tenantbox/training-${version}"`;
  }

  async post<Data>(route: string, fields: object, signal?: AbortSignal): Promise<Data> {
    const { limits } = settingOf(this.session);
    const waitMs = Math.max(limits.timeoutMs, LOADING_ROUTES.includes(route) ? LOADING_MS : 0);
    const stdin = JSON.stringify({ route, body: { env_type: this.type, timeout: waitMs / 1000, ...fields } });
    const timeoutMs = Math.min(waitMs + ALLOWANCE_MS, limits.maxTimeoutMs);
    const label = labelOf(this.session, route, fields);
    const { status, data, detail } = this.#read(await this.#run(label, { stdin, signal, timeoutMs }));
    if (status === 200) return data as Data;
    throw new SandboxError(CODES[status] ?? "PROVIDER_UNREACHABLE", `${detail}`);
  }

  async #run(label: string, options: BashOptions): Promise<BashResult> {
    const script = [
      label,
      this.#prelude,
      `command -v "$TENANTBOX_PYTHON" >/dev/null || exit ${NO_PYTHON}`,
      `[ -f "$folder/installed" ] || exit ${NOT_INSTALLED}`,
      `"$TENANTBOX_PYTHON" "$folder/ask.py"`,
    ].join("\n");
    const run = () => runScript(this.session, script, { ...options, env: { TENANTBOX_PYTHON: this.python } });
    const program = { prelude: this.#prelude, sources: this.#sources, notInstalled: NOT_INSTALLED };
    return runInstalled(this.session, program, run, options.signal);
  }

  #read({ exitCode, stdout, stderr, truncated }: BashResult): Reply {
    if (exitCode === NO_PYTHON) {
      const cure = `Install Python 3.11 as images/${this.type}/Dockerfile does, or set types.${this.type}.python.`;
      throw new SandboxError("UNSUPPORTED", `The sandbox has no ${this.python}. ${cure}`);
    }
    if (truncated) throw new SandboxError("TOO_LARGE", "The result is over limits.outputBytes. Raise that limit.");
    try {
      return { ...JSON.parse(stdout) };
    } catch {
      const message = `The ${this.type} environment gave no result, and ended with ${exitCode}. ${stderr.slice(-1000)}`;
      throw new SandboxError("PROVIDER_UNREACHABLE", message.trim());
    }
  }
}
