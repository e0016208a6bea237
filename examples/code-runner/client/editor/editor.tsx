// CodeMirror, bound to a draft.
import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import type { Signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Language } from "../../shared/protocol.js";
import { LANGUAGE_NAMES } from "../format.js";
import { GRAMMARS, HIGHLIGHTER } from "./syntax.js";
import { tabKey } from "./tab-key.js";
import { typeOver } from "./type-over.js";

const NONCE = document.querySelector<HTMLElement>("[nonce]")?.nonce ?? "";

function extensionsFor(language: Language): Extension {
  return [
    GRAMMARS[language],
    syntaxHighlighting(HIGHLIGHTER),
    indentUnit.of(language === "python" ? "    " : "  "),
    indentOnInput(),
    lineNumbers(),
    highlightActiveLine(),
    highlightActiveLineGutter(),
    highlightSpecialChars(),
    bracketMatching(),
    closeBrackets(),
    history(),
    placeholder(`Write some ${LANGUAGE_NAMES[language]}, or pick an example.`),
    tabKey(),
    typeOver,
    keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...searchKeymap, ...historyKeymap]),
    EditorView.lineWrapping,
    EditorView.cspNonce.of(NONCE),
    EditorView.contentAttributes.of({ "aria-label": "Code editor", "aria-describedby": "editor-hint", tabindex: "0" }),
  ];
}

export function Editor({ language, draft }: { language: Language; draft: Signal<string> }) {
  const parent = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    const keepDraft = EditorView.updateListener.of(({ docChanged, state }) => {
      if (docChanged) draft.value = state.doc.toString();
    });
    const extensions = [extensionsFor(language), keepDraft];
    const view = new EditorView({ parent: parent.current ?? undefined, doc: draft.peek(), extensions });
    // As an edit, so that Undo brings back the code that an example replaced.
    const unsubscribe = draft.subscribe((insert) => {
      const { doc } = view.state;
      if (doc.eq(view.state.toText(insert))) return;
      view.dispatch({ changes: { from: 0, to: doc.length, insert }, annotations: isolateHistory.of("full") });
    });
    return () => {
      unsubscribe();
      view.destroy();
    };
  }, [language, draft]);

  return <div class="editor-host" ref={parent} />;
}
