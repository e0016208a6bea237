// One call on the timeline: a line that sums it up, and opens to its code, its diff and Undo.
import { useSignal } from "@preact/signals";
import type { Call } from "../../shared/protocol.js";
import { failureOf } from "../api.js";
import { Highlighted } from "../editor/highlighted.js";
import { count, formatDuration, formatTime, LANGUAGE_NAMES, shortPath, visible } from "../format.js";
import { notify } from "../state/toasts.js";
import type { Workspace } from "../state/workspace.js";
import { Button } from "../ui/button.js";
import { Changes } from "../ui/changes.js";
import { Icon, type IconName } from "../ui/icon.js";
import { Scroller } from "../ui/scroller.js";
import { Alert, Badge, type Tone } from "../ui/states.js";
import { Diff } from "./diff.js";

const SHOWN_CHANGES = 20;
const MAX_SUMMARY_CHARACTERS = 200;

const KINDS: Record<string, { title: string; icon: IconName }> = {
  bash: { title: "Script", icon: "terminal" },
  readFile: { title: "Read", icon: "eye" },
  writeFile: { title: "Write", icon: "edit" },
  guardrail_block: { title: "File access", icon: "shield" },
  network: { title: "Request", icon: "globe" },
  restore: { title: "Restore", icon: "undo" },
  undo: { title: "Undo", icon: "undo" },
};

interface Props {
  workspace: Workspace;
  call: Call;
  isUndone: boolean;
}

function summaryOf({ subject, language, undoes }: Call): string {
  if (undoes !== undefined) return `Took back #${undoes}`;
  if (!language) return shortPath(subject.text);
  const [firstLine = ""] = subject.text.trim().split("\n", 1);
  return visible(firstLine.slice(0, MAX_SUMMARY_CHARACTERS));
}

function toneOf({ isBlocked, exitCode, reason, changes }: Call): Tone {
  if (isBlocked) return "warn";
  if (exitCode || reason) return "bad";
  return exitCode === 0 || changes.total > 0 ? "good" : "neutral";
}

function Summary({ call, isUndone }: Omit<Props, "workspace">) {
  const { title, icon } = KINDS[call.kind] ?? { title: call.kind, icon: "clock" };
  const date = new Date(call.createdAt);
  return (
    <summary>
      <span class={`marker ${toneOf(call)}`}>
        <Icon name={call.isBlocked ? "shield" : icon} />
      </span>
      <span class="call-title">
        <strong>{call.language ? LANGUAGE_NAMES[call.language] : title}</strong>
        {call.byAgent && <Badge tone="neutral">Agent</Badge>}
        {call.isBlocked && <Badge tone="warn">Blocked</Badge>}
        {!call.isBlocked && Boolean(call.exitCode) && <Badge tone="bad">exit {call.exitCode}</Badge>}
        {call.changes.total > 0 && <Badge tone="good">{count(call.changes.total, "change")}</Badge>}
        {isUndone && <Badge tone="neutral">Undone</Badge>}
        <time dateTime={date.toISOString()} title={date.toLocaleString()}>
          #{call.seq} · {formatTime(call.createdAt)}
        </time>
        <Icon name="chevron" />
      </span>
      <code>{summaryOf(call)}</code>
      {call.reason && <span class={`callout ${toneOf(call)}`}>{call.reason}</span>}
    </summary>
  );
}

function Details({ workspace: { timeline, files, runner }, call, isUndone }: Props) {
  const { seq, language, subject, changes, durationMs, hash } = call;
  const refusal = useSignal<string>();
  const isUndoing = useSignal(false);

  async function undo() {
    isUndoing.value = true;
    refusal.value = await timeline.undo(seq).then(
      () => void notify(`Call #${seq} is undone.`),
      (error) => failureOf(error).message,
    );
    isUndoing.value = false;
  }

  return (
    <div class="call-details">
      {language && (
        <Scroller label="Code">
          <Highlighted code={subject.isCut ? `${subject.text}…` : subject.text} language={language} />
        </Scroller>
      )}
      <Changes changes={changes} limit={SHOWN_CHANGES} onOpen={(path) => files.view(path)} />
      {changes.total > 0 && <Diff timeline={timeline} seq={seq} />}
      {refusal.value && <Alert>{refusal.value}</Alert>}
      <div class="actions">
        <p class="hint" title={`This record's hash is ${hash}`}>
          <code>{hash.slice(0, 8)}</code>
          {durationMs !== undefined && ` · ${formatDuration(durationMs)}`}
        </p>
        {language && !subject.isCut && (
          <Button look="quiet" icon="edit" onClick={() => runner.edit({ language, code: subject.text })}>
            Edit
          </Button>
        )}
        {changes.total > 0 && (
          <Button icon="undo" isDisabled={isUndone || isUndoing.value} onClick={undo}>
            Undo
          </Button>
        )}
      </div>
    </div>
  );
}

export function CallItem(props: Props) {
  const isOpen = useSignal(false);
  return (
    <li class="call">
      <details onToggle={({ currentTarget }) => (isOpen.value = currentTarget.open)}>
        <Summary {...props} />
        {isOpen.value && <Details {...props} />}
      </details>
    </li>
  );
}
