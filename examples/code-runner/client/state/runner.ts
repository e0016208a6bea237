// The editor's drafts, and the last run.
import { batch, type Signal, signal } from "@preact/signals";
import {
  type Change,
  LANGUAGES,
  type Language,
  type RunEvent,
  type RunResult,
  type Script,
} from "../../shared/protocol.js";
import { type Api, failureOf } from "../api.js";
import { EXAMPLES } from "../editor/examples.js";
import { Job } from "./job.js";
import { Output } from "./output.js";
import { stored } from "./stored.js";

export class Runner {
  readonly language: Signal<Language>;
  readonly drafts: Record<Language, Signal<string>>;
  readonly job: Job<RunEvent>;
  readonly output = signal<Output>();
  readonly result = signal<RunResult>();
  /** Why the run has no result. */
  readonly failure = signal<string>();

  constructor(
    api: Api,
    tenantId: string,
    private readonly onEnd: (changes: Change[]) => void,
  ) {
    const draft = (language: Language) => stored<string>(`${tenantId}:${language}`, EXAMPLES[language][0].code);
    this.language = stored<Language>(`${tenantId}:language`, "bash", LANGUAGES);
    this.drafts = { bash: draft("bash"), javascript: draft("javascript"), python: draft("python") };
    this.job = new Job(api, "/run");
  }

  edit({ language, code }: Script): void {
    this.language.value = language;
    this.drafts[language].value = code;
  }

  async run(): Promise<void> {
    if (this.job.isRunning.value) return;
    const language = this.language.value;
    const output = new Output();
    this.show(output);
    try {
      await this.job.run({ language, code: this.drafts[language].value } satisfies Script, (event) => {
        if (event.type === "output") return output.add(event);
        output.publish();
        this.result.value = event.result;
      });
    } catch (error) {
      this.failure.value = failureOf(error).message;
    }
    this.onEnd(this.result.value?.changes.items ?? []);
  }

  clear(): void {
    this.show(undefined);
  }

  private show(output: Output | undefined): void {
    batch(() => {
      this.output.value = output;
      this.result.value = undefined;
      this.failure.value = undefined;
    });
  }
}
