// A scripted model for the AI SDK, in any version.

const USAGE = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

/** Makes one of `calls`, each `[toolName, input]`, at each step, and then says "done". `Mock` is from "ai/test". */
export function scriptedModel(Mock, calls = []) {
  const remaining = [...calls];
  const nextStep = () => {
    const [toolName, input] = remaining.shift() ?? [];
    const call = { type: "tool-call", toolCallId: `call-${remaining.length}`, toolName, input: JSON.stringify(input) };
    return { call: toolName && call, finishReason: { unified: toolName ? "tool-calls" : "stop" }, usage: USAGE };
  };
  return new Mock({
    async doGenerate() {
      const { call, ...ending } = nextStep();
      return { content: [call ?? { type: "text", text: "done" }], ...ending, warnings: [] };
    },
    async doStream() {
      const { call, ...ending } = nextStep();
      const text = [
        { type: "text-start", id: "t" },
        { type: "text-delta", id: "t", delta: "do" },
        { type: "text-delta", id: "t", delta: "ne" },
        { type: "text-end", id: "t" },
      ];
      return { stream: ReadableStream.from([...(call ? [call] : text), { type: "finish", ...ending }]) };
    },
  });
}

/** What the tools gave, over all of a turn's steps. */
export function toolOutputs(steps) {
  return steps.flatMap((step) => step.toolResults.map(({ output }) => output));
}
