// Downloads wait outside the workspace, and move into it during a call, which then counts them among its changes.
import { copyFileSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Workspace } from "../files.js";
import type { Download } from "./playwright.js";
import { clip } from "./text.js";

const FOLDER = "downloads";
const PATIENCE_MS = 10_000;
/** A page can start any number. The rest wait for later calls. */
const MOST_AT_ONCE = 20;

interface Entry {
  name: string;
  ended: Promise<unknown>;
  isAwaited?: boolean;
  file?: string;
  hasFailed?: boolean;
}

export class Downloads {
  readonly #entries = new Set<Entry>();

  add(download: Download): void {
    const ended = download.path().then(
      (file) => Object.assign(entry, { file }),
      () => Object.assign(entry, { hasFailed: true }),
    );
    const entry: Entry = { name: download.suggestedFilename(), ended };
    this.#entries.add(entry);
  }

  /** Gives the paths of those that have ended, and adds a note for each of the others. */
  async collect(workspace: Workspace, notes: string[]): Promise<string[]> {
    const entries = [...this.#entries].slice(0, MOST_AT_ONCE);
    const fresh = entries.filter(({ isAwaited }) => !isAwaited);
    await Promise.race([Promise.all(fresh.map(({ ended }) => ended)), sleep(PATIENCE_MS)]);
    return entries.flatMap((entry) => {
      const name = clip(entry.name, 200);
      entry.isAwaited = true;
      if (entry.file || entry.hasFailed) this.#entries.delete(entry);
      if (entry.file) return [move(entry.file, workspace, entry.name)];
      notes.push(
        entry.hasFailed ? `The download of ${name} failed.` : `${name} is still downloading. A later call saves it.`,
      );
      return [];
    });
  }
}

function move(file: string, workspace: Workspace, name: string): string {
  const target = workspace.newTarget(FOLDER, name);
  copyFileSync(file, target);
  rmSync(file);
  return workspace.shown(target);
}
