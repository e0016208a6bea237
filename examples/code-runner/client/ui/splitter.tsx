import { signal } from "@preact/signals";

const MIN = 20;
const MAX = 80;
const STEP = 5;

/** The editor's share of the height, in percent. */
const share = signal(56);
share.subscribe((value) => document.documentElement.style.setProperty("--editor-share", `${value}%`));

function resize(to: number): void {
  share.value = Math.round(Math.min(Math.max(to, MIN), MAX));
}

function onKeyDown(event: KeyboardEvent): void {
  const to = { ArrowUp: share.value - STEP, ArrowDown: share.value + STEP, Home: MIN, End: MAX }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  resize(to);
}

export function Splitter({ label }: { label: string }) {
  return (
    <hr
      class="splitter"
      tabIndex={0}
      aria-label={label}
      aria-valuenow={share.value}
      aria-valuemin={MIN}
      aria-valuemax={MAX}
      onKeyDown={onKeyDown}
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      onPointerMove={({ currentTarget, pointerId, clientY }) => {
        const area = currentTarget.parentElement?.getBoundingClientRect();
        if (area && currentTarget.hasPointerCapture(pointerId)) resize((100 * (clientY - area.top)) / area.height);
      }}
    />
  );
}
