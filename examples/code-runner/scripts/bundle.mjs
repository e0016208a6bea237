// Bundles the server into dist/server.mjs, and the page into dist/public.
import { mkdir, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { APP, CHECKOUT } from "./prepare.mjs";

const useCheckout = {
  name: "tenantbox from the checkout",
  setup(build) {
    const path = pathToFileURL(join(CHECKOUT, "dist/index.js")).href;
    build.onResolve({ filter: /^tenantbox$/ }, () => ({ path, external: true }));
  },
};

const SERVER = {
  entryPoints: ["server/main.ts"],
  outfile: "dist/server.mjs",
  platform: "node",
  target: "node20",
  packages: "external",
  sourcemap: true,
  plugins: CHECKOUT ? [useCheckout] : [],
};

const PAGE = {
  entryPoints: {
    index: "client/index.html",
    icon: "client/icon.svg",
    app: "client/main.tsx",
    style: "client/styles/index.css",
  },
  outdir: "dist/public",
  target: "es2022",
  minify: true,
  loader: { ".html": "copy", ".svg": "copy", ".woff2": "file" },
};

/** Another runner may be starting from the same folder, and must never read half a file. */
async function replace({ path, contents }) {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(`${path}.${process.pid}`, contents);
  await rename(`${path}.${process.pid}`, path);
}

export async function bundle() {
  // Not imported at the top, as it may only just have been installed.
  const { build, stop } = await import("esbuild");
  const common = { absWorkingDir: APP, bundle: true, format: "esm", write: false };
  const results = await Promise.all([SERVER, PAGE].map((options) => build({ ...common, ...options })));
  await Promise.all(results.flatMap(({ outputFiles }) => outputFiles).map(replace));
  await stop();
}
