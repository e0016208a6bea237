import { MOD, SHORTCUTS } from "../shortcuts.js";
import { Keys } from "../ui/button.js";
import { Dialog } from "../ui/dialog.js";

const GROUPS = {
  Anywhere: SHORTCUTS,
  "In the editor": [
    { keys: ["Tab"], does: "Indent, once you have typed or clicked" },
    { keys: ["Esc", "Tab"], does: "Leave the editor" },
    { keys: [MOD, "/"], does: "Comment a line out, or in" },
    { keys: [MOD, "F"], does: "Find and replace" },
  ],
  "In the files": [
    { keys: ["↑", "↓", "←", "→"], does: "Move, and close or open a folder" },
    { keys: ["Enter"], does: "View a file" },
    { keys: ["Delete"], does: "Delete a file or a folder" },
  ],
};

export function Help({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <div class="dialog-body help">
        {Object.entries(GROUPS).map(([title, shortcuts]) => (
          <section key={title}>
            <h3>{title}</h3>
            <dl>
              {shortcuts.map(({ keys, does }) => (
                <div key={does}>
                  <dt>{does}</dt>
                  <dd>
                    <Keys keys={keys} />
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
