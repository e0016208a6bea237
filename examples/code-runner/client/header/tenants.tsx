import { useSignal } from "@preact/signals";
import { TENANT_ID_RULE } from "../../shared/protocol.js";
import { failureOf } from "../api.js";
import { createTenant, info, switchTenant, workspace } from "../state/app.js";
import { Button } from "../ui/button.js";
import { Dialog } from "../ui/dialog.js";
import { Alert } from "../ui/states.js";

function NewTenant({ onClose }: { onClose: () => void }) {
  const name = useSignal("");
  const failure = useSignal<string>();

  function onSubmit(event: Event) {
    event.preventDefault();
    createTenant(name.value.trim()).then(onClose, (error) => {
      failure.value = failureOf(error).message;
    });
  }

  return (
    <Dialog title="New tenant" onClose={onClose}>
      <form onSubmit={onSubmit}>
        <div class="dialog-body">
          <p>A tenant has its own files, shell and audit. No other tenant can reach them.</p>
          <label class="field">
            Name
            <input
              autofocus
              autocomplete="off"
              autocapitalize="none"
              spellcheck={false}
              placeholder="initech"
              aria-invalid={failure.value !== undefined}
              aria-describedby="tenant-rule"
              value={name}
              onInput={({ currentTarget }) => {
                name.value = currentTarget.value;
                failure.value = undefined;
              }}
            />
          </label>
          <div id="tenant-rule">
            {failure.value ? <Alert>{failure.value}</Alert> : <p class="hint">{TENANT_ID_RULE}</p>}
          </div>
        </div>
        <div class="dialog-actions">
          <Button onClick={onClose}>Cancel</Button>
          <Button look="primary" type="submit">
            Create
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

export function TenantSwitcher() {
  const isCreating = useSignal(false);
  if (!workspace.value) return null;
  return (
    <div class="tenant">
      <label for="tenant">Tenant</label>
      <select id="tenant" value={workspace.value.id} onChange={(event) => switchTenant(event.currentTarget.value)}>
        {info.data.value?.tenants.map((id) => (
          <option key={id}>{id}</option>
        ))}
      </select>
      <Button icon="plus" label="New tenant" onClick={() => (isCreating.value = true)} />
      {isCreating.value && <NewTenant onClose={() => (isCreating.value = false)} />}
    </div>
  );
}
