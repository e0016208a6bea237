// Runs a script for a person or a pipe.
import type { BashOptions, BashResult, Session } from "../../index.js";
import { interrupted, isReaderGone } from "./interruption.js";
import { formatBytes, print, printJson, warn } from "./output.js";
import { STREAMED_OUTPUT_BYTES } from "./sandbox.js";

/** Passes the output on as it comes, or with `json` prints the result as one line. */
export async function runScript(
  session: Session,
  script: string,
  { json, ...options }: BashOptions & { json: boolean },
): Promise<BashResult> {
  const onOutputBytes: BashOptions["onOutputBytes"] = ({ stream, bytes }) =>
    isReaderGone() || process[stream].write(bytes);
  const result = await session.bash(script, json ? options : { ...options, onOutputBytes });
  // An empty write ends after those before it, and so tells whether they got through.
  await (json ? printJson(result) : print(""));
  interrupted.throwIfAborted();
  if (result.truncated)
    warn(`Output past ${formatBytes(STREAMED_OUTPUT_BYTES)} was dropped. Write it to a file, and export that.`);
  return result;
}
