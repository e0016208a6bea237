// A stand-in for Anthropic's Messages API, which plays the steps that a test gives it.
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { json } from "node:stream/consumers";
import { issueCertificate } from "../certificate.mjs";

/**
 * A step is the model's text, `{ name, input }` for a call of a tool, or a function that gives one of those. Only `key`
 * is accepted. `turns` has the body of each request that was answered with a step, and `ca` signed its certificate.
 */
export async function startModelApi(t, key, steps, { isPlain = false } = {}) {
  const turns = [];
  const { ca, tls } = issueCertificate("IP:127.0.0.1");
  const server = (isPlain ? http : https).createServer(tls, async (request, response) => {
    const isMessage = request.method === "POST" && new URL(request.url, "http://api").pathname === "/v1/messages";
    if (!isMessage) return refuse(response, 404, "not_found_error", "No such route.");
    if (request.headers["x-api-key"] !== key) return refuse(response, 401, "authentication_error", "invalid x-api-key");
    const body = await json(request);
    turns.push(body);
    const step = steps[body.messages.filter(({ role }) => role === "assistant").length] ?? "No more steps.";
    answer(response, body.model, typeof step === "function" ? await step() : step, turns.length);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { host: `127.0.0.1:${server.address().port}`, ca, turns };
}

/** What the tools gave, as the last request has it. */
export function toolResultsIn(turns) {
  const blocks = turns.at(-1).messages.flatMap(({ content }) => content);
  return blocks.filter(({ type }) => type === "tool_result").map(({ content }) => content);
}

function refuse(response, status, type, message) {
  response.writeHead(status, { "content-type": "application/json", "x-should-retry": "false" });
  response.end(JSON.stringify({ type: "error", error: { type, message } }));
}

function answer(response, model, step, number) {
  const isText = typeof step === "string";
  const block = isText
    ? { type: "text", text: "" }
    : { type: "tool_use", id: `toolu_${number}`, name: step.name, input: {} };
  const delta = isText
    ? { type: "text_delta", text: step }
    : { type: "input_json_delta", partial_json: JSON.stringify(step.input) };
  const usage = { input_tokens: 1, output_tokens: 1 };
  const events = [
    {
      type: "message_start",
      message: { id: `msg_${number}`, type: "message", role: "assistant", model, content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: isText ? "end_turn" : "tool_use" }, usage },
    { type: "message_stop" },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
}
