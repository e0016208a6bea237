// The tree, as a flat list of rows. One of them is in the tab order, and the arrow keys move between them.
import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import type { Entry } from "../../shared/protocol.js";
import { formatBytes, parentOf, visible } from "../format.js";
import type { Files, Folder } from "../state/files.js";
import { report } from "../state/toasts.js";
import { Button } from "../ui/button.js";
import { Icon } from "../ui/icon.js";

const ICONS = { directory: "folder", file: "file", symlink: "link", other: "file" } as const;

interface Row extends Entry {
  level: number;
  position: number;
  siblings: number;
  /** What is in it, if it is an open folder. */
  content: Folder | undefined;
}

function rowsOf({ items, total, children }: Folder, level = 1): Row[] {
  return items.flatMap((entry, index) => {
    const content = children.get(entry.path);
    const row = { ...entry, level, position: index + 1, siblings: total, content };
    return [row, ...(content ? rowsOf(content, level + 1) : [])];
  });
}

function detailOf({ type, size, content }: Row): string {
  if (type === "file") return formatBytes(size);
  if (!content) return "";
  if (content.failure) return "unreadable";
  if (content.total === 0) return "empty";
  return content.total > content.items.length ? `${content.items.length} of ${content.total.toLocaleString()}` : "";
}

/** For the mouse. The keyboard has Delete, and the viewer's buttons. */
function RowActions({ files, row: { type, path } }: { files: Files; row: Row }) {
  return (
    <span class="row-actions">
      {type === "file" && (
        <Button look="quiet" icon="download" label="Download" onClick={() => files.download(path).catch(report)} />
      )}
      <Button look="quiet" icon="trash" label="Delete" onClick={() => files.delete(path).catch(report)} />
    </span>
  );
}

interface Props {
  files: Files;
  root: Folder;
  dropFolder: string | undefined;
}

export function Tree({ files, root, dropFolder }: Props) {
  const tree = useRef<HTMLDivElement>(null);
  const lastFocused = useSignal<string>();
  const rows = rowsOf(root);
  const current = rows.find(({ path }) => path === lastFocused.value) ?? rows[0];

  const focus = (index: number) => tree.current?.querySelectorAll<HTMLElement>("[role=treeitem]")[index]?.focus();
  const open = ({ type, path, content }: Row) =>
    type === "directory" ? files.setOpen(path, !content) : files.view(path);

  function remove(row: Row, index: number) {
    const next = rows.findIndex(({ level }, other) => other > index && level <= row.level);
    focus(index > 0 ? index - 1 : next);
    files.delete(row.path).catch(report);
  }

  function onKeyDown(event: KeyboardEvent, row: Row, index: number) {
    const isClosedFolder = row.type === "directory" && !row.content;
    const action = {
      ArrowUp: () => focus(index - 1),
      ArrowDown: () => focus(index + 1),
      ArrowLeft: () => (row.content ? open(row) : focus(rows.findIndex(({ path }) => path === parentOf(row.path)))),
      ArrowRight: () => (isClosedFolder ? open(row) : row.content?.total && focus(index + 1)),
      Home: () => focus(0),
      End: () => focus(rows.length - 1),
      Enter: () => open(row),
      " ": () => open(row),
      Delete: () => event.repeat || remove(row, index),
    }[event.key];
    if (!action || event.target !== event.currentTarget) return;
    event.preventDefault();
    action();
  }

  return (
    <div class="tree" role="tree" aria-label="Files" ref={tree}>
      {rows.map((row, index) => (
        <div
          key={row.path}
          role="treeitem"
          class={row.path === dropFolder ? "drop-target" : undefined}
          style={{ "--level": row.level }}
          title={row.content?.failure ?? visible(row.name)}
          tabIndex={row === current ? 0 : -1}
          aria-level={row.level}
          aria-posinset={row.position}
          aria-setsize={row.siblings}
          aria-expanded={row.type === "directory" ? row.content !== undefined : undefined}
          data-folder={row.type === "directory" ? row.path : parentOf(row.path)}
          onFocus={() => (lastFocused.value = row.path)}
          onClick={({ target }) => (target as Element).closest("button") || open(row)}
          onKeyDown={(event) => onKeyDown(event, row, index)}
        >
          <Icon name="chevron" />
          <Icon name={ICONS[row.type]} />
          <span class="name">{visible(row.name)}</span>
          <span class="detail">{detailOf(row)}</span>
          <RowActions files={files} row={row} />
        </div>
      ))}
    </div>
  );
}
