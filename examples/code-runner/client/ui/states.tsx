// What a panel shows when it is empty, loading or has failed.
import type { ComponentChildren } from "preact";
import type { Failure } from "../../shared/protocol.js";
import { Button } from "./button.js";
import { Icon, type IconName } from "./icon.js";

export type Tone = "good" | "bad" | "warn" | "neutral";

export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <strong>{title}</strong>
      {children}
    </div>
  );
}

export function Badge({ tone, icon, children }: { tone: Tone; icon?: IconName; children: ComponentChildren }) {
  return (
    <span class={`badge ${tone}`}>
      {icon && <Icon name={icon} />}
      {children}
    </span>
  );
}

export function Alert({ tone = "bad", children }: { tone?: Tone; children: ComponentChildren }) {
  return (
    <div class={`callout ${tone}`} role="alert">
      {children}
    </div>
  );
}

export function Spinner() {
  return <span class="spinner" aria-hidden="true" />;
}

/** Stands in for what has not loaded. */
export function Pending({ failure, retry }: { failure: Failure | undefined; retry: () => unknown }) {
  if (!failure) {
    return (
      <p class="loading" role="status">
        <Spinner /> Loading
      </p>
    );
  }
  return (
    <Empty icon="alert" title="This could not be loaded">
      <p role="alert">{failure.message}</p>
      <Button onClick={retry}>Try again</Button>
    </Empty>
  );
}
