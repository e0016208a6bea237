import type { Sandbox, SandboxOperation, Toolset } from "../index.js";

declare module "./service.js" {
  interface SandboxTypes {
    bfcl: TrainingSandbox<"bfcl">;
    appworld: TrainingSandbox<"appworld">;
  }

  interface SandboxTypeSettings {
    bfcl: TrainingSettings;
    appworld: TrainingSettings;
  }
}

export interface TrainingSettings {
  /** The interpreter that has the benchmark's package, as the sandbox finds it. Default `python3`. */
  python?: string | undefined;
}

export interface TrainingSandbox<Type extends string = "bfcl" | "appworld">
  extends Sandbox<Type, Record<keyof TrainingMethods, Toolset[string]>>,
    TrainingMethods {}

type OnInstance<Output> = SandboxOperation<{ instance_id: string }, [instance_id: string], Output>;

export interface TrainingMethods {
  list_tasks: SandboxOperation<{ split?: string }, [split?: string], { task_ids: string[] }>;
  /** `state` is the system message and the user's first. */
  create_instance: SandboxOperation<
    { task_id: string },
    [task_id: string],
    { instance_id: string; task_id: string; state: TrainingMessage[] }
  >;
  /** For a model that takes its tools as JSON Schemas. A BFCL task may add some at a later turn. */
  get_info: OnInstance<{ tools: { name: string; description: string; parameters: object }[] }>;
  step: SandboxOperation<
    { instance_id: string; action: TrainingAction },
    [instance_id: string, action: TrainingAction],
    TrainingStep
  >;
  /** From 0 to 1, and with `sparse` one of the two. `reason` says why a BFCL episode failed. */
  evaluate: SandboxOperation<
    { instance_id: string; sparse?: boolean },
    [instance_id: string, sparse?: boolean],
    { score: number; reason?: string }
  >;
  release_instance: OnInstance<{ success: true }>;
}

/** The assistant's text, or its message in the form of OpenAI's Chat Completions. */
export type TrainingAction =
  | string
  | { role?: "assistant"; content?: string | null | undefined; tool_calls?: readonly object[] | null | undefined };

export interface TrainingMessage {
  role: "system" | "user" | "assistant" | "tool";
  content: string;
  /** For a tool's result: the tool, and the `id` of the call if it had one. */
  name?: string;
  tool_call_id?: string;
}

export interface TrainingStep {
  /** The messages that follow the action. */
  state: TrainingMessage[];
  /** The score at the last step, and 0 before. */
  reward: number;
  is_terminated: boolean;
  info: Record<string, unknown>;
}
