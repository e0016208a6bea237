// Reads key combinations, such as `ctrl+a Delete`, into xdotool's words.
import { Failure } from "../protocol.js";

/** X's names for what people and browsers call otherwise. xdotool itself knows ctrl, alt, shift, meta and super. */
const KEYSYMS = new Map(
  Object.entries({
    enter: "Return",
    return: "Return",
    esc: "Escape",
    escape: "Escape",
    tab: "Tab",
    space: "space",
    backspace: "BackSpace",
    del: "Delete",
    delete: "Delete",
    insert: "Insert",
    home: "Home",
    end: "End",
    pageup: "Prior",
    pagedown: "Next",
    up: "Up",
    down: "Down",
    left: "Left",
    right: "Right",
    cmd: "super",
    win: "super",
  }),
);

/** The names of the keys that are pressed together, for each press. A plus sign may be a key too. */
export function combinationsOf(text: string): string[][] {
  return (text.match(/\S+/g) ?? ["space"]).map((combination) => combination.split(/(?<=[^+])\+(?=.)/));
}

export function keyArguments(text: string): string[] {
  // xdotool would run a word such as `exec` as its next command. With a plus after it, it is only ever a key.
  return combinationsOf(text).map((names) => `${names.map(keysym).join("+")}+`);
}

function keysym(name: string): string {
  if (/^f\d+$/.test(name)) return name.toUpperCase();
  if (/^\w{2,}$|^[a-z\d]$/i.test(name)) return KEYSYMS.get(name.toLowerCase().replace(/^arrow/, "")) ?? name;
  if ([...name].length === 1) return `U${name.codePointAt(0)?.toString(16).padStart(4, "0")}`;
  throw unknownKey(name);
}

export function unknownKey(name: string): Failure {
  const cure = "Use X's names, joined by plus signs: Return, Tab, Page_Down, F5, ctrl+shift+t.";
  return new Failure("INVALID_ARGUMENT", `There is no key ${JSON.stringify(name)}. ${cure}`);
}
