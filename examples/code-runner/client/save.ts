const KEEP_URL_MS = 60_000;

/** Hands bytes or text to the browser as a download, with a type that it will never show as a page. */
export function save(name: string, content: Blob | string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_URL_MS);
}
