// The plain definitions and dispatchers, through the makers' SDKs and a server on loopback that plays the model.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { sandboxError } from "../support.mjs";
import {
  abortingScript,
  BESIDE_IMAGE,
  firstExitCode,
  IMAGE,
  IMAGE_URL,
  installApp,
  scenario,
  seeingTools,
} from "./support.mjs";

const app = installApp();
const { anthropicTools } = await app.import("tenantbox/anthropic");
const { openaiChatTools, openaiResponsesTools } = await app.import("tenantbox/openai");
const QUESTION = { role: "user", content: "Go." };

/** Answers every request with `reply`. Gives the options for a client, and the bodies that came. */
async function serve(t, reply) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push(await json(request));
    response.writeHead(200, { "content-type": "application/json", connection: "close" }).end(JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return { requests, client: { baseURL: `http://127.0.0.1:${server.address().port}`, apiKey: "made-up" } };
}

const toolUses = (calls) => calls.map(([name, input], index) => ({ type: "tool_use", id: `${index}`, name, input }));
const asFunction = ([name, input]) => ({ name, arguments: JSON.stringify(input) });
const numbered = (results) => results.map((result, index) => [`${index}`, result]);

test("Anthropic's Messages API", async (t) => {
  const { tools, calls, results } = await scenario(app, t);
  const { client, requests } = await serve(t, { content: [{ type: "text", text: "On it." }, ...toolUses(calls)] });
  const { definitions, dispatch } = anthropicTools(tools);
  const ask = (messages) =>
    new Anthropic(client).messages.create({ model: "any", max_tokens: 9, tools: definitions, messages });
  const reply = await ask([QUESTION]);
  await ask([
    QUESTION,
    { role: "assistant", content: reply.content },
    { role: "user", content: await dispatch(reply) },
  ]);
  assert.deepEqual([requests[0].tools[0].name, requests[0].tools[0].input_schema.required], ["bash", ["command"]]);
  const sent = requests[1].messages[2].content;
  assert.deepEqual(
    sent.map((block) => [block.tool_use_id, JSON.parse(block.content)]),
    numbered(results),
  );
  assert.ok(sent.every(({ type, is_error }) => type === "tool_result" && !is_error));
});

test("OpenAI's Chat Completions API", async (t) => {
  const { tools, calls, results } = await scenario(app, t);
  const tool_calls = calls.map((call, index) => ({ id: `${index}`, type: "function", function: asFunction(call) }));
  const { client, requests } = await serve(t, { choices: [{ message: { role: "assistant", tool_calls } }] });
  const { definitions, dispatch } = openaiChatTools(tools);
  const ask = (messages) => new OpenAI(client).chat.completions.create({ model: "any", tools: definitions, messages });
  const completion = await ask([QUESTION]);
  const { message } = completion.choices[0];
  await ask([QUESTION, message, ...(await dispatch(message))]);
  assert.deepEqual(requests[0].tools[0].function.parameters.required, ["command"]);
  assert.deepEqual(
    requests[1].messages.slice(2).map((answer) => [answer.tool_call_id, JSON.parse(answer.content)]),
    numbered(results),
  );
  assert.deepEqual(await dispatch({ role: "assistant", content: "done" }), []);
  await assert.rejects(dispatch(completion), sandboxError("INVALID_ARGUMENT"));
});

test("OpenAI's Responses API", async (t) => {
  const { tools, calls, results } = await scenario(app, t);
  const output = calls.map((call, index) => ({ type: "function_call", call_id: `${index}`, ...asFunction(call) }));
  const { client, requests } = await serve(t, { output: [{ type: "reasoning" }, ...output] });
  const { definitions, dispatch } = openaiResponsesTools(tools);
  const ask = (input) => new OpenAI(client).responses.create({ model: "any", tools: definitions, input });
  await ask(await dispatch(await ask([QUESTION])));
  assert.deepEqual([requests[0].tools[0].name, requests[0].tools[0].strict], ["bash", false]);
  assert.deepEqual(
    requests[1].input.map((answer) => [answer.call_id, JSON.parse(answer.output)]),
    numbered(results),
  );
});

test("a screenshot is an image, in each API's form", async (t) => {
  const tools = await seeingTools(app, t);
  const look = ["look", {}];
  const [{ content }] = await anthropicTools(tools).dispatch({ content: toolUses([look]) });
  assert.deepEqual(content, [
    { type: "text", text: BESIDE_IMAGE },
    { type: "image", source: { type: "base64", media_type: "image/png", data: IMAGE.data } },
  ]);

  const response = { output: [{ type: "function_call", call_id: "1", ...asFunction(look) }] };
  assert.deepEqual((await openaiResponsesTools(tools).dispatch(response))[0].output, [
    { type: "input_text", text: BESIDE_IMAGE },
    { type: "input_image", image_url: IMAGE_URL },
  ]);

  const calls = [look, ["bash", { command: "true" }]];
  const tool_calls = calls.map((call, index) => ({ id: `${index}`, function: asFunction(call) }));
  const [looked, ran, shown] = await openaiChatTools(tools).dispatch({ role: "assistant", tool_calls });
  assert.deepEqual([looked.content, ran.role, shown.role], [BESIDE_IMAGE, "tool", "user"]);
  assert.deepEqual(shown.content[1], { type: "image_url", image_url: { url: IMAGE_URL } });
});

test("a call that fails still gets an answer", async (t) => {
  const { tools } = await scenario(app, t);
  const calls = [
    ["constructor", {}],
    ["bash", {}],
    ["read_file", { file_path: "absent" }],
  ];
  const answers = await anthropicTools(tools).dispatch({ content: toolUses(calls) });
  assert.deepEqual(
    answers.map(({ is_error }) => is_error),
    [true, true, true],
  );
  assert.match(answers[0].content, /no tool constructor.*bash/);
  const output = [{ type: "function_call", call_id: "1", name: "bash", arguments: '{"command": "ec' }];
  assert.match((await openaiResponsesTools(tools).dispatch({ output }))[0].output, /not valid JSON/);
});

test("an abort stops the running call, and those after it", async (t) => {
  const { command, sandbox, signal } = abortingScript();
  const opened = await app.open(t, { sandbox });
  const content = toolUses([
    ["bash", { command }],
    ["writeFile", { path: "a", content: "" }],
  ]);
  await assert.rejects(anthropicTools(opened.session).dispatch({ content }, { signal }), { name: "AbortError" });
  assert.deepEqual([await firstExitCode(opened), await opened.session.listFiles()], [130, []]);
});
