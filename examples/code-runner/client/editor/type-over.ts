import { EditorView } from "@codemirror/view";

/** Types over a selection in the browser's stead. Chromium would add inline styles, which the page's policy forbids. */
export const typeOver = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const { state } = view;
    const { from, to, empty } = state.selection.main;
    if (inputType !== "insertText" || !data || empty) return false;
    const typed = () => state.update(state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    // Such as the one that puts a typed bracket round the selection.
    const isHandled = state.facet(EditorView.inputHandler).some((handle) => handle(view, from, to, data, typed));
    if (!isHandled) view.dispatch(typed());
    return true;
  },
});
