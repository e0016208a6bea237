import type { ComponentChildren } from "preact";

/** A box that scrolls. It takes the focus, so that the arrow keys can scroll it too. */
export function Scroller({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y: not every browser lets the keyboard reach a box that scrolls, and this is no fieldset.
    <div class="scroller" role="group" aria-label={label} tabIndex={0}>
      {children}
    </div>
  );
}
