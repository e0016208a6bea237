// A tool call of the agent's, with its result.
import { Highlighted } from "../editor/highlighted.js";
import { languageOf } from "../editor/syntax.js";
import type { ToolUse } from "../state/chat.js";
import { Icon } from "../ui/icon.js";
import { Scroller } from "../ui/scroller.js";
import { Badge, Spinner } from "../ui/states.js";

/** The input comes from a model, and so may have any shape. */
function field(value: unknown, name: string): string | undefined {
  const found = Object(value)[name];
  return typeof found === "string" || typeof found === "number" ? String(found) : undefined;
}

function Outcome({ output, isLive }: { output: unknown; isLive: boolean }) {
  const exitCode = field(output, "exitCode");
  if (output === undefined) return isLive ? <Spinner /> : <Badge tone="neutral">Stopped</Badge>;
  if (field(output, "error")) return <Badge tone="bad">Failed</Badge>;
  return exitCode ? (
    <Badge tone={exitCode === "0" ? "good" : "bad"}>exit {exitCode}</Badge>
  ) : (
    <Badge tone="good">Done</Badge>
  );
}

export function ToolCall({ use: { tool, input, output }, isLive }: { use: ToolUse; isLive: boolean }) {
  const command = field(input, "command");
  const subject = command ?? field(input, "path") ?? JSON.stringify(input);
  const content = field(input, "content") ?? field(output, "content");
  const stdout = field(output, "stdout");
  const stderr = field(output, "stderr") ?? field(output, "error");
  return (
    <details class="tool" open={tool === "bash"}>
      <summary>
        <Icon name="chevron" />
        <strong>{tool}</strong>
        <code>{subject}</code>
        <Outcome output={output} isLive={isLive} />
      </summary>
      <Scroller label={`The ${tool} call`}>
        {command && <Highlighted code={command} language="bash" />}
        {content && <Highlighted code={content} language={languageOf(subject)} />}
        {(stdout || stderr) && (
          <pre class="result">
            {stdout && <samp class="stdout">{stdout}</samp>}
            {stderr && <samp class="stderr">{stderr}</samp>}
          </pre>
        )}
      </Scroller>
    </details>
  );
}
