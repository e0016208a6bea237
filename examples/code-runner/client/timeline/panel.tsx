import { useSignal } from "@preact/signals";
import type { Call } from "../../shared/protocol.js";
import { count } from "../format.js";
import { type Timeline, undoneCalls } from "../state/timeline.js";
import { notify, report } from "../state/toasts.js";
import type { Workspace } from "../state/workspace.js";
import { Button } from "../ui/button.js";
import { Icon } from "../ui/icon.js";
import { Empty, Pending } from "../ui/states.js";
import { CallItem } from "./call.js";

const FILTERS = [
  { name: "All", none: "No calls yet", keeps: () => true },
  { name: "Changes", none: "No changes here", keeps: (call: Call) => call.changes.total > 0 },
  { name: "Blocks", none: "No blocks here", keeps: (call: Call) => call.isBlocked },
] as const;

type Filter = (typeof FILTERS)[number];

function Calls({ workspace, filter }: { workspace: Workspace; filter: Filter }) {
  const { timeline } = workspace;
  const page = timeline.calls.data.value;
  const failure = timeline.calls.failure.value;
  if (!page || failure) return <Pending failure={failure} retry={() => timeline.load()} />;
  const calls = page.calls.filter(filter.keeps);
  const undone = undoneCalls(page.calls);
  return (
    <div class="calls">
      {calls.length === 0 ? (
        <Empty icon="clock" title={filter.none}>
          <p>Each run, read and write is recorded, with what it changed or why it was blocked.</p>
        </Empty>
      ) : (
        <ol aria-label="Calls">
          {calls.map((call) => (
            <CallItem key={call.seq} workspace={workspace} call={call} isUndone={undone.has(call.seq)} />
          ))}
        </ol>
      )}
      {page.next && <Button onClick={() => timeline.loadOlder()}>Load older calls</Button>}
    </div>
  );
}

function ChainStatus({ timeline: { chain } }: { timeline: Timeline }) {
  async function verify() {
    await chain.load();
    if (chain.failure.value) report(chain.failure.value);
    else if (chain.data.value?.ok) notify("Each record matches the hash of the one before it.");
    else notify("A record has been edited or removed since it was written.", "bad");
  }

  const status = chain.failure.value ? undefined : chain.data.value;
  return (
    <div class="footer chain">
      {status ? (
        <p class={status.ok ? "good" : "bad"} title={`The chain's head is ${status.head}`}>
          <Icon name={status.ok ? "check" : "alert"} />
          <strong>{status.ok ? "Chain verified" : "Chain broken"}</strong>
          {status.ok && <span>{count(status.records, "record")}</span>}
        </p>
      ) : (
        <p>The chain has not been checked</p>
      )}
      <Button look="quiet" onClick={verify}>
        Verify
      </Button>
    </div>
  );
}

export function TimelinePanel({ workspace }: { workspace: Workspace }) {
  const chosen = useSignal<Filter>(FILTERS[0]);
  return (
    <>
      <fieldset class="filters" aria-label="Show">
        {FILTERS.map((filter) => (
          <button
            key={filter.name}
            type="button"
            aria-pressed={filter === chosen.value}
            onClick={() => (chosen.value = filter)}
          >
            {filter.name}
          </button>
        ))}
      </fieldset>
      <Calls workspace={workspace} filter={chosen.value} />
      <ChainStatus timeline={workspace.timeline} />
    </>
  );
}
