import { highlightCode } from "@lezer/highlight";
import type { ComponentChild } from "preact";
import { useMemo } from "preact/hooks";
import type { Language } from "../../shared/protocol.js";
import { GRAMMARS, HIGHLIGHTER } from "./syntax.js";

const MAX_HIGHLIGHTED_CHARACTERS = 30_000;

function highlight(code: string, language: Language | undefined): ComponentChild[] {
  if (!language || code.length > MAX_HIGHLIGHTED_CHARACTERS) return [code];
  const parts: ComponentChild[] = [];
  highlightCode(
    code,
    GRAMMARS[language].language.parser.parse(code),
    HIGHLIGHTER,
    (text, classes) => parts.push(classes ? <span class={classes}>{text}</span> : text),
    () => parts.push("\n"),
  );
  return parts;
}

/** Code that is only to be read, in the editor's colours. */
export function Highlighted({ code, language }: { code: string; language?: Language }) {
  return <pre class="code">{useMemo(() => highlight(code, language), [code, language])}</pre>;
}
