// A scripted model on loopback, which speaks OpenAI's chat completions and Anthropic's messages.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const KEY = "made-up-key-0123456789";

function openaiEvents({ text, tool, input }, id) {
  const call = { index: 0, id, type: "function", function: { name: tool, arguments: JSON.stringify(input) } };
  const deltas = tool ? [{ tool_calls: [call] }] : text.split(/(?= )/).map((content) => ({ content }));
  const last = { delta: {}, finish_reason: tool ? "tool_calls" : "stop" };
  return [...deltas.map((delta) => ({ delta })), last].map((choice) => ({ choices: [choice] }));
}

function anthropicEvents({ text, tool, input }, id) {
  const [block, delta] = tool
    ? [
        { type: "tool_use", id, name: tool, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text },
      ];
  return [
    { type: "message_start", message: { id, usage: { input_tokens: 1 } } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage: { output_tokens: 1 } },
    { type: "message_stop" },
  ];
}

/** It answers each request with the next of `replies`: `{ text }`, `{ tool, input }` or `{ error }`. */
export async function startModel() {
  const model = { replies: [], requests: [] };
  const server = createServer(async (request, response) => {
    const count = model.requests.push({ headers: request.headers, body: await json(request) });
    const reply = model.replies.shift() ?? { error: "The script has no more replies." };
    if (reply.error) return response.writeHead(401).end(JSON.stringify({ error: { message: reply.error } }));
    const events = (request.url.endsWith("/messages") ? anthropicEvents : openaiEvents)(reply, `call-${count}`);
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}/v1` });
}
