// Finds the file that `require` or `import` names.
import { exports as matchExports, imports as matchImports, type Package } from "resolve.exports";
import { codedError } from "../core/errors";
import { host } from "../core/host";
import { fileURLToPath } from "../node/file-url";
import { constants } from "../node/fs/arguments";
import { readFile } from "../node/fs/content";
import { path } from "../node/path";

export type Way = "require" | "import";
type Manifest = Package & { main?: string; type?: string };

const EXTENSIONS = ["", ".js", ".json", ".ts", ".mjs", ".cjs", ".mts", ".cts"];
const manifests = new Map<string, Manifest | undefined>();

export function readText(file: string): string {
  return readFile(file, "utf8") as string;
}

export function parseJsonFile(file: string): unknown {
  const text = readText(file).replace(/^\ufeff/, "");
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new SyntaxError(`${file}: ${(error as Error).message}`);
  }
}

function isFile(file: string): boolean {
  try {
    return (host("stat", { path: file, follow: true }).mode & constants.S_IFMT) !== constants.S_IFDIR;
  } catch {
    return false;
  }
}

function manifestIn(folder: string): Manifest | undefined {
  const file = `${folder}/package.json`;
  if (!manifests.has(folder)) manifests.set(folder, isFile(file) ? (parseJsonFile(file) as Manifest) : undefined);
  return manifests.get(folder);
}

function ancestors(folder: string): string[] {
  return folder === "/" ? [folder] : [folder, ...ancestors(path.dirname(folder))];
}

function packageFolder(folder: string): string | undefined {
  return ancestors(folder).find(manifestIn);
}

/** What the file's name or its package says that it is. Otherwise only its syntax can tell. */
export function declaredFormat(file: string): string | undefined {
  if (/\.m[jt]s$/.test(file)) return "module";
  if (/\.(c[jt]s|json)$/.test(file)) return "commonjs";
  const folder = packageFolder(path.dirname(file));
  return folder && manifestIn(folder)?.type;
}

/** TypeScript's imports name the `.js` files that it would be compiled to. */
function asFile(file: string): string | undefined {
  const extension = EXTENSIONS.find((extension) => isFile(file + extension));
  return extension === undefined ? [file.replace(/(?<=\.[cm]?)js$/, "ts")].find(isFile) : file + extension;
}

function asFileOrFolder(file: string): string | undefined {
  const found = asFile(file);
  if (found) return found;
  const main = manifestIn(file)?.main;
  const entry = main && (asFile(path.join(file, main)) ?? asFile(path.join(file, main, "index")));
  return entry || asFile(path.join(file, "index"));
}

function throughMap(match: typeof matchExports, folder: string, entry: string, way: Way): string | undefined {
  try {
    return match(manifestIn(folder) as Manifest, entry, { require: way === "require" })?.[0];
  } catch {
    const message = `Package subpath '${entry}' is not defined in ${folder}/package.json`;
    throw codedError(Error, "ERR_PACKAGE_PATH_NOT_EXPORTED", message);
  }
}

function inPackage(specifier: string, folder: string, way: Way): string | undefined {
  const [, name, subpath] = /^((?:@[^/]+\/)?[^/]*)(.*)$/s.exec(specifier) ?? [];
  const own = packageFolder(folder);
  const roots = ancestors(folder).map((ancestor) => path.join(ancestor, "node_modules", `${name}`));
  if (own && manifestIn(own)?.name === name && manifestIn(own)?.exports) roots.unshift(own);
  for (const root of roots) {
    const target = manifestIn(root)?.exports ? throughMap(matchExports, root, `.${subpath}`, way) : subpath;
    const found = asFileOrFolder(path.join(root, target ?? ""));
    if (found) return found;
  }
  return undefined;
}

function locate(specifier: string, folder: string, way: Way): string | undefined {
  if (specifier.startsWith("file:")) return asFile(fileURLToPath(specifier));
  if (/^(\.{1,2}(\/|$)|\/)/.test(specifier)) {
    const file = path.resolve(folder, specifier) + (/(^|\/)\.{0,2}$/.test(specifier) ? "/" : "");
    return asFileOrFolder(file) ?? (way === "import" ? asFile(file.replace(/[?#][^/]*$/, "")) : undefined);
  }
  const own = specifier.startsWith("#") && packageFolder(folder);
  if (!own) return inPackage(specifier, folder, way);
  const target = throughMap(matchImports as typeof matchExports, own, specifier, way);
  return target && locate(target, own, way);
}

function notFound(specifier: string, importer: string, way: Way): Error {
  const isPackage = /^[@\w]/.test(specifier) && !specifier.startsWith("file:");
  const advice = isPackage ? "\njs-exec has no npm. It finds only Node's own modules, and those in node_modules." : "";
  if (way === "require") {
    const stack = importer === specifier ? "" : `\nRequire stack:\n- ${importer}`;
    return Object.assign(new Error(`Cannot find module '${specifier}'${stack}${advice}`), { code: "MODULE_NOT_FOUND" });
  }
  const subject = isPackage ? `package '${specifier}'` : `module '${path.resolve(path.dirname(importer), specifier)}'`;
  return codedError(Error, "ERR_MODULE_NOT_FOUND", `Cannot find ${subject} imported from ${importer}${advice}`);
}

/** The file's real path. `importer` is an absolute path, which need not exist. */
export function resolveFile(specifier: string, importer: string, way: Way): string {
  const file = locate(specifier, path.dirname(importer), way);
  if (!file) throw notFound(specifier, importer, way);
  return file.startsWith("/dev/") ? file : host("realPath", { path: file });
}
