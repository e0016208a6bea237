// Runs the calls in a model's reply, for the APIs that leave that to their user.
import type { DispatchOptions } from "../../index.js";
import { invalid, messageOf } from "../error.js";
import { checkOptions } from "../options.js";
import type { Entry } from "./toolset.js";

/** A failure is returned as `{ error }`, since the API wants an answer to every call. */
export type CallTool = (name: string, input: unknown, toolCallId: string) => Promise<unknown>;

/** Answers each item that `answer` takes for a call. They run in order, since a later one may need an earlier one. */
export async function dispatch<Item, Answer>(
  entries: Entry[],
  items: readonly Item[],
  options: DispatchOptions | undefined,
  answer: (item: Item, call: CallTool) => Promise<Answer | undefined>,
): Promise<Answer[]> {
  checkOptions("dispatch", options, ["signal"]);
  if (!Array.isArray(items)) throw invalid("dispatch takes the model's reply, as its API gave it.");
  const call: CallTool = async (name, input, toolCallId) => {
    const tool = entries.find((entry) => entry.name === name)?.tool;
    if (!tool) return { error: `There is no tool ${name}. Use one of: ${entries.map((one) => one.name).join(", ")}.` };
    try {
      return await tool.execute(input, { abortSignal: options?.signal, toolCallId } as object);
    } catch (thrown) {
      return { error: messageOf(thrown) };
    }
  };
  const answers: Answer[] = [];
  for (const item of items) {
    options?.signal?.throwIfAborted();
    const one = await answer(item, call);
    if (one) answers.push(one);
  }
  options?.signal?.throwIfAborted();
  return answers;
}
