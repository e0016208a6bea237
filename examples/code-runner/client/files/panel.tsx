import { useRef } from "preact/hooks";
import { WORKSPACE } from "../../shared/protocol.js";
import { count, formatBytes, visible } from "../format.js";
import type { Files } from "../state/files.js";
import type { Workspace } from "../state/workspace.js";
import { Button } from "../ui/button.js";
import { Empty, Pending, Spinner } from "../ui/states.js";
import { useDrop } from "./drop.js";
import { Tree } from "./tree.js";
import { Viewer } from "./viewer.js";

function UploadButton({ files }: { files: Files }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button look="quiet" icon="upload" onClick={() => input.current?.click()}>
        Upload
      </Button>
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          files.upload(Array.from(currentTarget.files ?? [], (file) => ({ path: `${WORKSPACE}/${file.name}`, file })));
          // Otherwise picking the same file again would be no change.
          currentTarget.value = "";
        }}
      />
    </>
  );
}

function Listing({ files, dropFolder }: { files: Files; dropFolder: string | undefined }) {
  const root = files.tree.data.value;
  const failure = files.tree.failure.value;
  if (!root || failure) return <Pending failure={failure} retry={() => files.load()} />;
  if (root.total === 0) {
    return (
      <Empty icon="folder" title="No files">
        <p>Drop some here, or write one from a script.</p>
      </Empty>
    );
  }
  return (
    <div class="listing">
      <Tree files={files} root={root} dropFolder={dropFolder} />
      {root.total > root.items.length && (
        <p class="hint">and {(root.total - root.items.length).toLocaleString()} more</p>
      )}
    </div>
  );
}

function Footer({ files, dropFolder }: { files: Files; dropFolder: string | undefined }) {
  const usage = files.usage.data.value;
  if (dropFolder) return <p class="footer">Drop to upload to {visible(dropFolder)}</p>;
  if (files.uploadsLeft.value > 0) {
    return (
      <p class="footer">
        <Spinner /> Uploading {count(files.uploadsLeft.value, "file")}
      </p>
    );
  }
  return <p class="footer">{usage && `${formatBytes(usage.usedBytes)} of ${formatBytes(usage.totalBytes)} used`}</p>;
}

export function FilesPanel({ workspace }: { workspace: Workspace }) {
  const { files } = workspace;
  const dropFolder = useDrop(files).value;
  const viewed = files.viewed.value;
  return (
    <section class={`panel files ${dropFolder ? "dropping" : ""}`} aria-labelledby="files-title">
      <div class="bar">
        <h2 id="files-title">Files</h2>
        <div class="actions">
          <UploadButton files={files} />
        </div>
      </div>
      <Listing files={files} dropFolder={dropFolder} />
      <Footer files={files} dropFolder={dropFolder} />
      {viewed && <Viewer key={viewed} workspace={workspace} path={viewed} />}
    </section>
  );
}
