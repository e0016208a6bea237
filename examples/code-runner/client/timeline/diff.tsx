import type { Timeline } from "../state/timeline.js";
import { useRemote } from "../ui/hooks.js";
import { Scroller } from "../ui/scroller.js";
import { Pending } from "../ui/states.js";
import { parseDiff } from "./parse-diff.js";

export function Diff({ timeline, seq }: { timeline: Timeline; seq: number }) {
  const remote = useRemote(() => timeline.diff(seq));
  const diff = remote.data.value;
  if (!diff) return <Pending failure={remote.failure.value} retry={remote.load} />;
  if (!diff.text) return <p class="hint">No file's content changed.</p>;
  return (
    <>
      <Scroller label="Diff">
        <pre class="diff">
          {Array.from(parseDiff(diff.text), ({ kind, text }, index) => (
            <span key={index} class={kind}>
              {`${text}\n`}
            </span>
          ))}
        </pre>
      </Scroller>
      {diff.isCut && <p class="hint">Only the start of this diff is shown.</p>}
    </>
  );
}
