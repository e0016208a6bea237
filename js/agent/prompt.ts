// The system prompt.
import type { Agent, Skill } from "../../index.js";
import { parseSkill } from "./front-matter.js";
import { decodeDocument } from "./text.js";

/** The tools, of either toolset, with which a model can read a file. */
const READERS = ["bash", "readFile", "exec", "read_file"];
const MOST_DESCRIPTION_CHARACTERS = 1024;
const WORKSPACE = `# Your workspace

Your tools work in a sandbox. Files in /workspace are kept from one conversation to the next, and other files are not.`;

export function systemPrompt(agent: Agent | undefined, toolNames: string[]): string {
  const canRead = toolNames.some((name) => READERS.includes(name));
  const skills = agent?.skills ?? [];
  const skillSection = skills.length > 0 && (canRead ? listSkills(skills) : quoteSkills(skills));
  return [agent?.soul?.trim(), agent?.agentsMd?.trim(), canRead && WORKSPACE, skillSection]
    .filter(Boolean)
    .join("\n\n");
}

function listSkills(skills: readonly Skill[]): string {
  const items = skills.map(({ name, files }) => {
    const description = documentOf(files).description.slice(0, MOST_DESCRIPTION_CHARACTERS).toWellFormed();
    const path = `/agent/skills/${name}/${files?.["SKILL.md"] ? "SKILL.md" : ""}`;
    return `- ${name} (${path})${description && `: ${description}`}`;
  });
  const advice =
    "When a task matches a skill, read its SKILL.md first, and follow it. " +
    "Paths in a skill are relative to its folder, which is read-only.";
  return ["# Skills", "", advice, "", ...items].join("\n");
}

/** For a model that has no way to open them. */
function quoteSkills(skills: readonly Skill[]): string {
  const sections = skills.flatMap(({ name, files }) => {
    const { description, body } = documentOf(files);
    return [`## ${name}`, description, body];
  });
  return ["# Skills", ...sections].filter(Boolean).join("\n\n");
}

function documentOf(files: Skill["files"] | undefined) {
  const content = files?.["SKILL.md"] ?? "";
  return parseSkill(typeof content === "string" ? content : (decodeDocument(content) ?? ""));
}
