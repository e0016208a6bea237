import { RUN_TIMEOUT_MS, type RunResult } from "../../shared/protocol.js";
import { formatDuration } from "../format.js";
import { save } from "../save.js";
import type { Runner } from "../state/runner.js";
import type { Workspace } from "../state/workspace.js";
import { Button } from "../ui/button.js";
import { Changes } from "../ui/changes.js";
import { useFollowEnd } from "../ui/hooks.js";
import { Alert, Badge, Empty, Spinner } from "../ui/states.js";

const SHOWN_CHANGES = 6;

function Ending({ result: { ending, exitCode } }: { result: RunResult }) {
  const exit = `exit ${exitCode}`;
  switch (ending) {
    case "blocked":
      return <Badge tone="warn" icon="shield">{`Blocked · ${exit}`}</Badge>;
    case "timedOut":
      return <Badge tone="bad" icon="clock">{`Timed out at ${RUN_TIMEOUT_MS / 1000} s · ${exit}`}</Badge>;
    case "stopped":
      return <Badge tone="neutral">{`Stopped · ${exit}`}</Badge>;
    case "exited":
      return <Badge tone={exitCode === 0 ? "good" : "bad"}>{exit}</Badge>;
  }
}

function Status({ runner }: { runner: Runner }) {
  const result = runner.result.value;
  return (
    <p class="run-status" role="status">
      {runner.job.isRunning.value ? (
        <>
          <Spinner /> Running
        </>
      ) : (
        result && (
          <>
            <Ending result={result} /> {formatDuration(result.durationMs)}
          </>
        )
      )}
    </p>
  );
}

function Log({ runner }: { runner: Runner }) {
  const tail = runner.output.value?.tail.value;
  const result = runner.result.value;
  return (
    // It is not read out as it grows, since there may be a megabyte of it. The status says when it is complete.
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must be able to reach it.
    <div class="log" role="log" aria-label="Output" aria-live="off" tabIndex={0} {...useFollowEnd()}>
      {!tail && (
        <Empty icon="terminal" title="Nothing has run yet">
          <p>Run the code above, and its output appears here as it is printed.</p>
        </Empty>
      )}
      <pre>
        {tail?.chunks.map(({ stream, text }, index) => (
          <samp key={index} class={stream}>
            {text}
          </samp>
        ))}
      </pre>
      {result && tail?.chunks.length === 0 && <p class="hint">It printed nothing.</p>}
      {runner.failure.value && <Alert>{runner.failure.value}</Alert>}
    </div>
  );
}

function Footer({ workspace: { runner, files } }: { workspace: Workspace }) {
  const result = runner.result.value;
  return (
    <div class="output-footer">
      {runner.output.value?.tail.value.isCut && <p>Only the end is shown. Download the output for the rest.</p>}
      {result?.truncated && <p>The script printed more than the sandbox keeps, and the excess was dropped.</p>}
      {result && <Changes changes={result.changes} limit={SHOWN_CHANGES} onOpen={(path) => files.view(path)} />}
    </div>
  );
}

export function OutputPanel({ workspace }: { workspace: Workspace }) {
  const { runner } = workspace;
  const output = runner.output.value;
  return (
    <section class="panel output" aria-labelledby="output-title">
      <div class="bar">
        <h2 id="output-title">Output</h2>
        <Status runner={runner} />
        <div class="actions">
          <Button
            look="quiet"
            icon="download"
            label="Download the output"
            isDisabled={!output}
            onClick={() => output && save("output.txt", output.text())}
          />
          <Button
            look="quiet"
            icon="trash"
            label="Clear the output"
            isDisabled={!output || runner.job.isRunning.value}
            onClick={() => runner.clear()}
          />
        </div>
      </div>
      <Log runner={runner} />
      <Footer workspace={workspace} />
    </section>
  );
}
