// The keys that work anywhere on the page. The help dialog lists them from here.
import { signal } from "@preact/signals";
import { workspace } from "./state/app.js";

export const MOD = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";

export const isHelpOpen = signal(false);

interface Shortcut {
  keys: string[];
  does: string;
  matches(event: KeyboardEvent): boolean;
  act(): void;
}

function withMod(key: string, does: string, act: () => void): Shortcut {
  return { keys: [MOD, key], does, act, matches: (event) => (event.ctrlKey || event.metaKey) && event.key === key };
}

/** By the key's place, since what Shift makes of a digit depends on the layout. */
function goTo(digit: number, place: string, selector: string): Shortcut {
  return {
    keys: ["Ctrl", "Shift", String(digit)],
    does: `Go to the ${place}`,
    matches: (event) => event.ctrlKey && event.shiftKey && !event.altKey && event.code === `Digit${digit}`,
    act: () => document.querySelector<HTMLElement>(selector)?.focus(),
  };
}

function isTyping({ target }: KeyboardEvent): boolean {
  return target instanceof HTMLElement && (target.isContentEditable || target.matches("input, textarea"));
}

export const SHORTCUTS: Shortcut[] = [
  withMod("Enter", "Run the code", () => workspace.value?.runner.run()),
  withMod(".", "Stop the run, or the agent", () => workspace.value?.stop()),
  goTo(1, "files", '.files [role="treeitem"][tabindex="0"]'),
  goTo(2, "editor", ".editor .cm-content"),
  goTo(3, "output", '.output [role="log"]'),
  goTo(4, "timeline", '.activity [role="tab"][aria-selected="true"]'),
  goTo(5, "tenants", ".tenant select"),
  {
    keys: ["?"],
    does: "Show these shortcuts",
    matches: (event) => event.key === "?" && !isTyping(event),
    act: () => {
      isHelpOpen.value = true;
    },
  },
];

export function listenForShortcuts(): void {
  const onKeyDown = (event: KeyboardEvent) => {
    const shortcut = SHORTCUTS.find(({ matches }) => matches(event));
    if (!shortcut || document.querySelector("dialog[open]")) return;
    // In the chat's box, Enter is for the message, whatever is held down with it.
    if (event.key === "Enter" && event.target instanceof HTMLTextAreaElement) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) shortcut.act();
  };
  // Ahead of the editor, which has its own use for some of these.
  addEventListener("keydown", onKeyDown, { capture: true });
}
