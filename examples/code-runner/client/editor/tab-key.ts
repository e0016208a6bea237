import { indentLess, indentMore } from "@codemirror/commands";
import type { Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";

/** Tab indents only once the user has typed or clicked, and until Escape. So tabbing through the page never sticks. */
export function tabKey(): Extension {
  let isEditing = false;
  return [
    EditorView.updateListener.of(({ transactions }) => {
      isEditing ||= transactions.some((change) => change.isUserEvent("input") || change.isUserEvent("delete"));
    }),
    EditorView.domEventObservers({
      click() {
        isEditing = true;
      },
      blur() {
        isEditing = false;
      },
      keydown({ key }) {
        if (key === "Escape") isEditing = false;
      },
    }),
    keymap.of([
      { key: "Tab", run: (view) => isEditing && indentMore(view), shift: (view) => isEditing && indentLess(view) },
    ]),
  ];
}
