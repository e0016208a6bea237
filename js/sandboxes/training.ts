// The `bfcl` and `appworld` sandboxes: episodes of a benchmark, to train or to test a model on.
import type { TrainingAction, TrainingMessage, TrainingSettings } from "../../index.js";
import { checkSettings, flag, text } from "./driver/tools.js";
import { type Kind, operation } from "./kind.js";
import { EnvironmentServer } from "./training/server.js";

const INSTANCE = { instance_id: text("What create_instance gave.", 200) };
const MESSAGE = {
  type: "object",
  properties: {
    content: { type: ["string", "null"] },
    tool_calls: { type: ["array", "null"], items: { type: "object" }, maxItems: 100 },
  },
};

interface OnInstance {
  instance_id: string;
}

export const bfcl = trainingKind("bfcl", 'Calls go in it as <tool_call>{"name": …, "arguments": {…}}</tool_call>.');
export const appworld = trainingKind("appworld", "Code goes in it as a fenced block of Python.");

function trainingKind(type: string, howToAct: string): Kind<TrainingSettings> {
  return {
    needsRealOs: true,
    settings: ["python"],
    async create({ session, settings }) {
      checkSettings(type, settings, { python: { ...text("The interpreter."), minLength: 1 } });
      const server = new EnvironmentServer(type, settings.python ?? "python3", session);
      await server.post("/check", {});
      return { operations: { ...starting(server), ...playing(server, howToAct) } };
    },
  };
}

function starting(server: EnvironmentServer) {
  return {
    list_tasks: operation({
      description: "List the ids of the benchmark's tasks.",
      input: { split: text("Which set of tasks.", 200) },
      run: async (params: { split?: string }, { signal }) => ({
        task_ids: await server.post("/get_env_profile", { params }, signal),
      }),
    }),
    create_instance: operation({
      description: "Start an episode of a task, and get its id and its first messages.",
      input: { task_id: text("One of those that list_tasks gives.", 200) },
      required: ["task_id"],
      async run(input: { task_id: string }, { signal }) {
        const { state, info } = await server.post<{ state: TrainingMessage[]; info: object }>("/create", input, signal);
        return { ...info, state };
      },
    }),
  };
}

function playing(server: EnvironmentServer, howToAct: string) {
  return {
    get_info: operation({
      description: "Get the tools that an episode offers at present, with their JSON Schemas.",
      input: INSTANCE,
      required: ["instance_id"],
      run: (input: OnInstance, { signal }) => server.post("/get_info", input, signal),
    }),
    step: operation({
      description: "Act in an episode, and get the messages that follow.",
      input: {
        ...INSTANCE,
        action: { anyOf: [{ type: "string" }, MESSAGE], description: `The assistant's message. ${howToAct}` },
      },
      required: ["instance_id", "action"],
      run({ instance_id, action }: OnInstance & { action: TrainingAction }, { signal }) {
        const messages = { role: "assistant", ...(typeof action === "string" ? { content: action } : action) };
        return server.post("/step", { instance_id, messages }, signal);
      },
    }),
    evaluate: operation({
      description: "Score an episode as it stands, from 0 to 1.",
      input: { ...INSTANCE, sparse: flag("Give only 0 or 1.") },
      required: ["instance_id"],
      async run({ instance_id, sparse }: OnInstance & { sparse?: boolean }, { signal }) {
        const fields = { instance_id, params: { sparse } };
        const result = await server.post<number | { accuracy: number }>("/evaluate", fields, signal);
        const { accuracy, ...rest } = typeof result === "number" ? { accuracy: result } : result;
        return { score: accuracy, ...rest };
      },
    }),
    release_instance: operation({
      description: "End an episode, and free what it holds.",
      input: INSTANCE,
      required: ["instance_id"],
      async run(input: OnInstance, { signal }) {
        await server.post("/release", input, signal);
        return { success: true };
      },
    }),
  };
}
