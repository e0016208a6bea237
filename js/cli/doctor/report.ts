// Runs the doctor's steps, and tells how each went as soon as it is known.
import { messageOf, SandboxError } from "../../error.js";
import { interrupted } from "../interruption.js";
import { print, printResult, toJson, visible } from "../output.js";

interface Step {
  name: string;
  status: "ok" | "failed" | "skipped";
  durationMs: number;
  message: string;
  code?: string;
}

export class Report {
  readonly #steps: Step[] = [];

  constructor(
    private readonly provider: string,
    private readonly json: boolean,
  ) {}

  get isOk(): boolean {
    return this.#steps.every(({ status }) => status === "ok");
  }

  /** `work` says what it found, or throws. Each step builds on the earlier ones, so none runs after a failure. */
  step(name: string, work: () => Promise<string>): Promise<void> {
    if (this.isOk && !interrupted.aborted) return this.finalStep(name, work);
    return this.#add({ name, status: "skipped", durationMs: 0, message: "" });
  }

  /** Runs whatever came before. */
  async finalStep(name: string, work: () => Promise<string>): Promise<void> {
    const start = performance.now();
    const outcome = await work().then(
      (message) => ({ status: "ok" as const, message }),
      (thrown) => ({ status: "failed" as const, ...describe(thrown) }),
    );
    await this.#add({ name, durationMs: Math.round(performance.now() - start), ...outcome });
  }

  progress(message: string): void {
    process.stderr.write(`${this.json ? toJson({ progress: { message } }) : visible(message)}\n`);
  }

  finish(): Promise<void> {
    const { provider, json, isOk: ok } = this;
    const failed = this.#steps.filter(({ status }) => status === "failed").map(({ name }) => name);
    const verdict = ok ? "The provider works." : `Failed: ${failed.join(", ")}.`;
    return printResult({ json }, { provider, ok, steps: this.#steps }, `\n${verdict}\n`);
  }

  async #add(step: Step): Promise<void> {
    this.#steps.push(step);
    // A reader that has gone is an interruption, and must not keep the sandbox from being removed.
    if (!this.json) await print(lineOf(step)).catch(() => {});
  }
}

function describe(thrown: unknown): { code: string; message: string } {
  if (interrupted.aborted && !(thrown instanceof SandboxError)) return { code: "FAILED", message: "Interrupted." };
  return { code: thrown instanceof SandboxError ? thrown.code : "FAILED", message: messageOf(thrown) };
}

function lineOf({ name, status, durationMs, code, message }: Step): string {
  const time = status === "skipped" ? "" : `${(durationMs / 1000).toFixed(1)} s`;
  const words = code && code !== "FAILED" ? `${code}: ${message}` : message;
  return `${`${status.padEnd(8)}${name.padEnd(10)}${time.padStart(7)}  ${visible(words)}`.trimEnd()}\n`;
}
