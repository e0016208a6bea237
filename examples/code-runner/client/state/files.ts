// The file tree, and what can be done to a file.
import { signal } from "@preact/signals";
import { type Entry, MAX_UPLOAD_BYTES, type Preview, type Some, type Usage, WORKSPACE } from "../../shared/protocol.js";
import { type Api, failureOf } from "../api.js";
import { count, formatBytes, nameOf, parentOf, shortPath } from "../format.js";
import { save } from "../save.js";
import { Remote } from "./remote.js";
import { notify, report } from "./toasts.js";

/** How many folders open by themselves, at first or after a run. */
const MAX_REVEALED = 5;

export interface Folder extends Some<Entry> {
  /** The folders in it that are open, by path. */
  children: Map<string, Folder>;
  /** Why it could not be listed. */
  failure?: string;
}

export interface Upload {
  path: string;
  file: File;
}

export class Files {
  readonly tree = new Remote(() => this.list(WORKSPACE));
  readonly usage = new Remote(() => this.api.call<Usage>("GET", "/usage"));
  /** The path of the file that is on show. */
  readonly viewed = signal<string>();
  readonly uploadsLeft = signal(0);
  private readonly isOpen = new Map<string, boolean>();

  constructor(
    private readonly api: Api,
    private readonly onChange: () => Promise<void>,
  ) {}

  async load(): Promise<void> {
    await Promise.all([this.tree.load(), this.usage.load()]);
  }

  setOpen(folder: string, isOpen: boolean): void {
    this.isOpen.set(folder, isOpen);
    this.tree.load();
  }

  /** Opens the folders above these paths, as of the next load. */
  reveal(paths: string[]): void {
    for (const parent of [...new Set(paths.map(parentOf))].slice(0, MAX_REVEALED)) {
      for (let folder = parent; folder; folder = parentOf(folder)) this.isOpen.set(folder, true);
    }
  }

  view(path: string | undefined): void {
    this.viewed.value = path;
  }

  /** A read is audited, so it changes the timeline. */
  preview(path: string): Promise<Preview> {
    return this.api.call<Preview>("GET", "/preview", { query: { path } }).finally(this.onChange);
  }

  async download(path: string): Promise<void> {
    const response = await this.api.fetch("GET", "/file", { query: { path } }).finally(this.onChange);
    save(nameOf(path), await response.blob());
  }

  async delete(path: string): Promise<void> {
    await this.api.call("DELETE", "/file", { query: { path } }).finally(this.onChange);
    notify(`Deleted ${shortPath(path)}. You can undo that in the timeline.`);
  }

  async upload(uploads: Upload[]): Promise<void> {
    const stored: string[] = [];
    this.uploadsLeft.value += uploads.length;
    for (const upload of uploads) {
      await this.store(upload).then(
        () => stored.push(upload.path),
        (error) => report(`${shortPath(upload.path)} was not uploaded. ${failureOf(error).message}`),
      );
      this.uploadsLeft.value--;
    }
    this.reveal(stored);
    await this.onChange();
    const [first, second] = stored;
    if (first) notify(`Uploaded ${second ? count(stored.length, "file") : shortPath(first)}.`);
  }

  private async store({ path, file }: Upload): Promise<void> {
    if (file.size > MAX_UPLOAD_BYTES) throw new Error(`The limit for a file is ${formatBytes(MAX_UPLOAD_BYTES)}.`);
    await this.api.call("PUT", "/file", { query: { path }, body: file });
  }

  private async list(path: string): Promise<Folder> {
    const entries = await this.api.call<Some<Entry>>("GET", "/folder", { query: { path } });
    const folders = entries.items.filter(({ type }) => type === "directory").map(({ path }) => path);
    const opensByItself = path === WORKSPACE && folders.length <= MAX_REVEALED;
    const open = folders.filter((folder) => this.isOpen.get(folder) ?? opensByItself);
    const children = await Promise.all(open.map(async (folder) => [folder, await this.tryList(folder)] as const));
    return { ...entries, children: new Map(children) };
  }

  private tryList(path: string): Promise<Folder> {
    return this.list(path).catch((error) => ({
      items: [],
      total: 0,
      children: new Map(),
      failure: failureOf(error).message,
    }));
  }
}
