// The languages' grammars. The colours are in styles/code.css.
import { javascript } from "@codemirror/lang-javascript";
import { python } from "@codemirror/lang-python";
import { LanguageSupport, StreamLanguage } from "@codemirror/language";
import { shell } from "@codemirror/legacy-modes/mode/shell";
import { tagHighlighter, tags } from "@lezer/highlight";
import type { Language } from "../../shared/protocol.js";

export const GRAMMARS: Record<Language, LanguageSupport> = {
  bash: new LanguageSupport(StreamLanguage.define(shell)),
  javascript: javascript(),
  python: python(),
};

export const HIGHLIGHTER = tagHighlighter([
  { tag: tags.keyword, class: "syntax-keyword" },
  { tag: [tags.string, tags.regexp], class: "syntax-string" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.attributeName], class: "syntax-constant" },
  { tag: [tags.comment, tags.meta], class: "syntax-comment" },
  { tag: [tags.definition(tags.variableName), tags.className], class: "syntax-definition" },
  {
    tag: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.standard(tags.variableName)],
    class: "syntax-call",
  },
]);

const EXTENSIONS: [RegExp, Language][] = [
  [/\.(sh|bash)$/i, "bash"],
  [/\.[cm]?js$/i, "javascript"],
  [/\.py$/i, "python"],
];

export function languageOf(path: string): Language | undefined {
  return EXTENSIONS.find(([pattern]) => pattern.test(path))?.[1];
}
