// Files and folders that are dragged in from the desktop.
import { type Signal, useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { WORKSPACE } from "../../shared/protocol.js";
import type { Files, Upload } from "../state/files.js";
import { report } from "../state/toasts.js";

/** A reader gives a folder's entries a batch at a time. */
async function readFolder(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return entries;
    entries.push(...batch);
  }
}

async function uploadsOf(entry: FileSystemEntry, into: string): Promise<Upload[]> {
  const path = `${into}/${entry.name}`;
  if (entry.isFile) {
    return [
      { path, file: await new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)) },
    ];
  }
  const children = await readFolder(entry as FileSystemDirectoryEntry);
  return (await Promise.all(children.map((child) => uploadsOf(child, path)))).flat();
}

async function readDropped({ items }: DataTransfer, into: string): Promise<Upload[]> {
  const uploads = Array.from(items, (item) => {
    const entry = item.webkitGetAsEntry();
    if (entry) return uploadsOf(entry, into);
    const file = item.getAsFile();
    return file ? [{ path: `${into}/${file.name}`, file }] : [];
  });
  return (await Promise.all(uploads)).flat();
}

function folderAt({ target }: DragEvent): string {
  return (target instanceof Element && target.closest("[data-folder]")?.getAttribute("data-folder")) || WORKSPACE;
}

/** Uploads what is dropped anywhere on the page. Gives the folder that a drop would go to, during a drag. */
export function useDrop(files: Files): Signal<string | undefined> {
  const folder = useSignal<string>();

  useEffect(() => {
    function onDrag(event: DragEvent) {
      const { dataTransfer, type } = event;
      if (!dataTransfer?.types.includes("Files")) return;
      // Otherwise the editor would paste the file, or the browser would leave the page to show it.
      event.preventDefault();
      event.stopPropagation();
      folder.value = type === "dragover" ? folderAt(event) : undefined;
      if (type === "drop") readDropped(dataTransfer, folderAt(event)).then((uploads) => files.upload(uploads), report);
    }
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(type, onDrag, { capture: true, signal: listening.signal });
    }
    return () => listening.abort();
  }, [files, folder]);

  return folder;
}
