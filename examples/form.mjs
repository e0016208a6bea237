// An agent fills in a form in Chromium, and saves a screenshot to its workspace:   node examples/form.mjs [DATA_DIR]
// It needs Linux, `apt-get install bubblewrap chromium` and `npm install --no-save playwright-core`.
// The model follows a script, so this needs no key. Put any AI SDK model in its place.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { MockLanguageModelV3 } from "ai/test";
import { SandboxService } from "tenantbox";

const FORM = `<h1>Sign up</h1>
<form method="post">
  <label>Email <input name="email"></label>
  <label>Plan <select name="plan"><option>Free<option>Team</select></label>
  <button>Send</button>
</form>`;

const site = createServer(async (request, response) => {
  const isSent = request.method === "POST";
  if (isSent) console.log(`The site received: ${await text(request)}`);
  response.writeHead(200, { "content-type": "text/html" }).end(isSent ? "<h1>Thank you</h1>" : FORM);
});
await once(site.listen(0, "127.0.0.1"), "listening");
const host = `127.0.0.1:${site.address().port}`;

// Like a real model, the script finds each element's ref in the snapshot that the last tool gave.
const call = (toolName, input) => ({ type: "tool-call", toolCallId: toolName, toolName, input: JSON.stringify(input) });
const script = [
  () => call("browser_navigate", { url: `http://${host}/` }),
  (ref) => call("browser_type", { ref: ref("Email"), text: "me@example.com" }),
  (ref) => call("browser_select_option", { ref: ref("Plan"), values: ["Team"] }),
  (ref) => call("browser_click", { ref: ref("Send") }),
  () => call("browser_take_screenshot", { filename: "signed-up.png" }),
  () => ({ type: "text", text: "You are signed up. The proof is in signed-up.png." }),
];
const model = new MockLanguageModelV3({
  async doGenerate({ prompt }) {
    const { snapshot, error } = prompt.at(-1).content[0].output?.value ?? {};
    if (error) throw new Error(error);
    const ref = (name) => new RegExp(`"${name}".*?ref=(\\w+)`).exec(snapshot)[1];
    return {
      content: [script.shift()(ref)],
      finishReason: { unified: script.length > 0 ? "tool-calls" : "stop" },
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    };
  },
});

const service = new SandboxService({
  dataDir: process.argv[2],
  sandbox: { provider: "local", allowedHosts: [host], allowedMethods: ["GET", "POST"] },
});
try {
  const [browser] = await service.connect({ userId: "acme", sessionId: "sign-up", types: ["browser"] });
  const turn = await browser.run("Sign me@example.com up for the Team plan, and keep a screenshot.", { model });
  console.log(turn.text);
  for (const { path, size } of await browser.listFiles()) console.log(`${path}: ${size} bytes`);
} finally {
  await service.stop();
  site.close().closeAllConnections();
}
