import { BASE } from "../../shared/protocol.js";
import { isHelpOpen } from "../shortcuts.js";
import { Button } from "../ui/button.js";
import { Help } from "./help.js";
import { TenantSwitcher } from "./tenants.js";
import { ThemeSwitch } from "./theme.js";

export function Header() {
  return (
    <header class="header">
      <h1>
        <img src={`${BASE}/icon.svg`} alt="" width={24} height={24} />
        tenantbox <span>Code runner</span>
      </h1>
      <TenantSwitcher />
      <div class="actions">
        <Button look="quiet" icon="keyboard" label="Keyboard shortcuts" onClick={() => (isHelpOpen.value = true)} />
        <ThemeSwitch />
      </div>
      {isHelpOpen.value && <Help onClose={() => (isHelpOpen.value = false)} />}
    </header>
  );
}
