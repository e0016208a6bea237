import type { TenantHome } from "../../../index.js";
import { SandboxError } from "../../index.js";
import { command, type Group } from "../command.js";
import { single, UsageError } from "../flags.js";
import { text } from "../formats.js";
import { formatTime, printDiff, printResult, table, visible } from "../output.js";
import { withExistingHome } from "../tenant.js";

const create = command({
  summary: "Take a snapshot, and print its id",
  operands: ["[LABEL]"],
  flags: { label: single(text("LABEL"), "The same as the argument") },
  run(flags, [label]) {
    if (label && flags.label) throw new UsageError("The label is given twice.");
    return withExistingHome(flags, {}, async (home) => {
      const created = await home.snapshot(label || flags.label);
      await printResult(flags, created, `${visible(created.id)}\n`);
    });
  },
});

const list = command({
  summary: "List the snapshots",
  flags: {},
  run: (flags) =>
    withExistingHome(flags, {}, async (home) => {
      const snapshots = await home.listSnapshots();
      const rows = snapshots.map(({ id, createdAt, label = "" }) => [id, formatTime(createdAt), label]);
      await printResult(flags, snapshots, table(rows));
    }),
});

const restore = command({
  summary: "Put /workspace back as a snapshot has it",
  operands: ["SNAPSHOT"],
  details: ["The audit is not rewound, and the other snapshots stay."],
  flags: {},
  run: (flags, [name = ""]) =>
    withExistingHome(flags, {}, async (home) => {
      const id = await idOf(home, name);
      await home.restore(id);
      await printResult(flags, { restored: id }, `Restored ${visible(id)}.\n`);
    }),
});

const diff = command({
  summary: "Show what differs from a later snapshot, or from the present",
  operands: ["SNAPSHOT", "[LATER]"],
  flags: {},
  run: (flags, [from = "", to]) =>
    withExistingHome(flags, {}, async (home) => {
      await printDiff(flags, await home.diff(await idOf(home, from), to && (await idOf(home, to))));
    }),
});

const remove = command({
  summary: "Delete a snapshot",
  operands: ["SNAPSHOT"],
  flags: {},
  run: (flags, [name = ""]) =>
    withExistingHome(flags, {}, async (home) => {
      const id = await idOf(home, name);
      await home.deleteSnapshot(id);
      await printResult(flags, { deleted: id }, `Deleted ${visible(id)}.\n`);
    }),
});

export const snapshot: Group = {
  summary: "Keep states of /workspace, and go back to them",
  details: ["A SNAPSHOT is an id, or a label that only one has."],
  commands: { create, list, restore, diff, delete: remove },
  fallback: create,
};

async function idOf(home: TenantHome, name: string): Promise<string> {
  const snapshots = await home.listSnapshots();
  if (snapshots.some(({ id }) => id === name)) return name;
  const [only, ...others] = snapshots.filter(({ label }) => label === name).map(({ id }) => id);
  if (only === undefined) {
    throw new SandboxError("NOT_FOUND", `There is no snapshot "${name}". "tenantbox snapshot list" shows them.`);
  }
  if (others.length > 0)
    throw new UsageError(`"${name}" labels ${[only, ...others].join(", ")}. Give one of these ids.`);
  return only;
}
