// Answers one request: `node main.js FOLDER`, in the workspace, with JSON on stdin and stdout.
import { json } from "node:stream/consumers";
import { type Call, failed, type Reply, type Request } from "./protocol.js";

async function answer(): Promise<Reply> {
  const request = (await json(process.stdin)) as Request;
  const driver: { answer(call: Call): Promise<Reply> } = require(`./${request.driver}/index.js`);
  return driver.answer({ ...request, folder: process.argv[2] as string, workspace: process.cwd() });
}

answer()
  .catch(failed)
  .then((reply) => process.stdout.write(JSON.stringify(reply), () => process.exit()));
