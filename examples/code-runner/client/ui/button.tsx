import type { ComponentChildren } from "preact";
import { Icon, type IconName } from "./icon.js";

interface Props {
  icon?: IconName;
  /** The name of a button that has only an icon. */
  label?: string;
  look?: "plain" | "primary" | "quiet";
  type?: "button" | "submit";
  isDisabled?: boolean;
  onClick?: () => unknown;
  children?: ComponentChildren;
}

/** With `aria-disabled`, since a button that becomes `disabled` drops the keyboard's focus. */
export function Button({ icon, label, look = "plain", type = "button", isDisabled, onClick, children }: Props) {
  return (
    <button
      type={type}
      class={`button ${look} ${children ? "" : "square"}`}
      aria-label={label}
      title={label}
      aria-disabled={isDisabled}
      onClick={(event) => (isDisabled ? event.preventDefault() : onClick?.())}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

/** A shortcut's keys. */
export function Keys({ keys }: { keys: string[] }) {
  return (
    <span class="keys">
      {keys.map((key) => (
        <kbd key={key}>{key}</kbd>
      ))}
    </span>
  );
}
