import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";

interface Props<Id extends string> {
  /** Ties the tabs to their panel. */
  name: string;
  selected: Signal<Id>;
}

type TabsProps<Id extends string> = Props<Id> & { label: string; tabs: { id: Id; label: string }[] };

export function Tabs<Id extends string>({ name, label, tabs, selected }: TabsProps<Id>) {
  function select(id: Id) {
    selected.value = id;
    document.getElementById(`${name}-${id}`)?.focus();
  }

  function onKeyDown(event: KeyboardEvent, index: number) {
    const to = { ArrowLeft: index - 1, ArrowRight: (index + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    const tab = to === undefined ? undefined : tabs.at(to);
    if (!tab) return;
    event.preventDefault();
    select(tab.id);
  }

  return (
    <div class="tabs" role="tablist" aria-label={label}>
      {tabs.map(({ id, label }, index) => (
        <button
          key={id}
          id={`${name}-${id}`}
          type="button"
          role="tab"
          aria-selected={id === selected.value}
          aria-controls={`${name}-panel`}
          tabIndex={id === selected.value ? 0 : -1}
          onClick={() => select(id)}
          onKeyDown={(event) => onKeyDown(event, index)}
        >
          {label}
        </button>
      ))}
    </div>
  );
}

export function TabPanel<Id extends string>({ name, selected, children }: Props<Id> & { children: ComponentChildren }) {
  return (
    <div class="tab-panel" id={`${name}-panel`} role="tabpanel" aria-labelledby={`${name}-${selected.value}`}>
      {children}
    </div>
  );
}
