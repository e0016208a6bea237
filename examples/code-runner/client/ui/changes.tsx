import type { Change, Some } from "../../shared/protocol.js";
import { shortPath } from "../format.js";

const MARKS = { created: "+", modified: "~", deleted: "−" };

interface Props {
  changes: Some<Change>;
  limit?: number;
  onOpen: (path: string) => void;
}

/** The files that a call changed. */
export function Changes({ changes, limit, onOpen }: Props) {
  const shown = changes.items.slice(0, limit);
  if (shown.length === 0) return null;
  return (
    <ul class="changes" aria-label="Changed files">
      {shown.map(({ path, kind }) => (
        <li key={path}>
          <button type="button" class={kind} disabled={kind === "deleted"} onClick={() => onOpen(path)}>
            <span role="img" aria-label={kind} title={kind}>
              {MARKS[kind]}
            </span>
            {shortPath(path)}
          </button>
        </li>
      ))}
      {changes.total > shown.length && <li>and {(changes.total - shown.length).toLocaleString()} more</li>}
    </ul>
  );
}
