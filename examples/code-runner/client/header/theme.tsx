import { computed, signal } from "@preact/signals";
import { stored } from "../state/stored.js";
import { Button } from "../ui/button.js";

const darkQuery = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = signal<"light" | "dark">(darkQuery.matches ? "dark" : "light");
darkQuery.addEventListener("change", ({ matches }) => {
  systemTheme.value = matches ? "dark" : "light";
});

const choice = stored("theme", "system", ["system", "light", "dark"]);
const theme = computed(() => (choice.value === "system" ? systemTheme.value : choice.value));
theme.subscribe((value) => {
  document.documentElement.style.colorScheme = value;
});

/** Switching back to what the system has follows the system again. */
export function ThemeSwitch() {
  const other = theme.value === "dark" ? "light" : "dark";
  return (
    <Button
      look="quiet"
      icon={other === "dark" ? "moon" : "sun"}
      label={`Use the ${other} theme`}
      onClick={() => (choice.value = other === systemTheme.value ? "system" : other)}
    />
  );
}
