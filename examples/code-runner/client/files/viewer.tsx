import { useSignal } from "@preact/signals";
import type { Preview } from "../../shared/protocol.js";
import { failureOf } from "../api.js";
import { Highlighted } from "../editor/highlighted.js";
import { languageOf } from "../editor/syntax.js";
import { formatBytes, shortPath } from "../format.js";
import type { Remote } from "../state/remote.js";
import type { Workspace } from "../state/workspace.js";
import { Button } from "../ui/button.js";
import { Dialog } from "../ui/dialog.js";
import { useRemote } from "../ui/hooks.js";
import { Scroller } from "../ui/scroller.js";
import { Alert, Empty, Pending } from "../ui/states.js";

function Content({ path, remote }: { path: string; remote: Remote<Preview> }) {
  const preview = remote.data.value;
  const failure = remote.failure.value;
  if (failure?.code === "BLOCKED") {
    return (
      <Empty icon="shield" title="This file is protected">
        <p>{failure.message}</p>
      </Empty>
    );
  }
  if (!preview) return <Pending failure={failure} retry={remote.load} />;
  if (preview.size === 0) return <Empty icon="file" title="This file is empty" />;
  if (preview.type === "binary") return <Empty icon="file" title="This file is not text. Download it to open it." />;
  return (
    <Scroller label="Content">
      {preview.type === "image" ? (
        <img src={preview.dataUrl} alt={shortPath(path)} />
      ) : (
        <Highlighted code={preview.text} language={languageOf(path)} />
      )}
    </Scroller>
  );
}

export function Viewer({ workspace: { files, runner }, path }: { workspace: Workspace; path: string }) {
  const remote = useRemote(() => files.preview(path));
  const failure = useSignal<string>();
  const preview = remote.data.value;
  const text = preview?.type === "text" ? preview : undefined;
  const language = languageOf(path);

  const close = () => files.view(undefined);
  const fail = (error: unknown) => {
    failure.value = failureOf(error).message;
  };

  return (
    <Dialog title={shortPath(path)} isWide onClose={close}>
      <div class="viewer">
        <Content path={path} remote={remote} />
        {failure.value && <Alert>{failure.value}</Alert>}
      </div>
      <div class="dialog-actions">
        <p class="hint">
          {preview && formatBytes(preview.size)}
          {text?.isCut && " · Only the start is shown."}
        </p>
        <Button icon="trash" onClick={() => files.delete(path).then(close, fail)}>
          Delete
        </Button>
        {language && text && !text.isCut && (
          <Button
            icon="edit"
            onClick={() => {
              runner.edit({ language, code: text.text });
              close();
            }}
          >
            Copy to the editor
          </Button>
        )}
        <Button look="primary" icon="download" isDisabled={!preview} onClick={() => files.download(path).catch(fail)}>
          Download
        </Button>
      </div>
    </Dialog>
  );
}
