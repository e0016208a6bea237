// The editor's code as a shell command, and back. The code is part of the command so that the audit has it.
import type { Script } from "../shared/protocol.js";

const INTERPRETERS = { javascript: "js-exec", python: "python3 -u" };

/** A quoted here-document passes any text on as it is, so long as no line of it is the delimiter. */
export function toCommand({ language, code }: Script): string {
  if (language === "bash") return code;
  const lines = new Set(code.split("\n"));
  let delimiter = "EOF";
  for (let attempt = 1; lines.has(delimiter); attempt++) delimiter = `EOF${attempt}`;
  return `${INTERPRETERS[language]} <<'${delimiter}'\n${code}\n${delimiter}`;
}

export function fromCommand(command: string): Script {
  const code = command.slice(command.indexOf("\n") + 1, command.lastIndexOf("\n"));
  const candidates: Script[] = [
    { language: "javascript", code },
    { language: "python", code },
  ];
  return candidates.find((script) => toCommand(script) === command) ?? { language: "bash", code: command };
}

export function quote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
