import { useSignal } from "@preact/signals";
import { ChatPanel } from "./chat/panel.js";
import { EditorPanel } from "./editor/panel.js";
import { FilesPanel } from "./files/panel.js";
import { Header } from "./header/header.js";
import { OutputPanel } from "./output/panel.js";
import { info, start, workspace } from "./state/app.js";
import type { Workspace } from "./state/workspace.js";
import { TimelinePanel } from "./timeline/panel.js";
import { Splitter } from "./ui/splitter.js";
import { Pending } from "./ui/states.js";
import { TabPanel, Tabs } from "./ui/tabs.js";
import { Toasts } from "./ui/toasts.js";

function Activity({ workspace }: { workspace: Workspace }) {
  const tab = useSignal<"timeline" | "chat">("timeline");
  const { chat } = workspace;
  const tabs = [
    { id: "timeline", label: "Timeline" } as const,
    ...(chat ? [{ id: "chat", label: "Chat" } as const] : []),
  ];
  return (
    <section class="panel activity" aria-label="Activity">
      <div class="bar">
        <Tabs name="activity" label="Activity" tabs={tabs} selected={tab} />
      </div>
      <TabPanel name="activity" selected={tab}>
        {chat && tab.value === "chat" ? <ChatPanel chat={chat} /> : <TimelinePanel workspace={workspace} />}
      </TabPanel>
    </section>
  );
}

function Panels({ workspace }: { workspace: Workspace }) {
  return (
    <main class="panels">
      <FilesPanel workspace={workspace} />
      <div class="bench">
        <EditorPanel runner={workspace.runner} />
        <Splitter label="Height of the editor" />
        <OutputPanel workspace={workspace} />
      </div>
      <Activity workspace={workspace} />
    </main>
  );
}

export function App() {
  const current = workspace.value;
  return (
    <>
      <Header />
      {current ? (
        // The key makes every component anew, so that none keeps anything of the last tenant's.
        <Panels key={current.id} workspace={current} />
      ) : (
        <main class="splash">
          <Pending failure={info.failure.value} retry={start} />
        </main>
      )}
      <Toasts />
    </>
  );
}
