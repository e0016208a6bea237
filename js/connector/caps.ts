// What a model may ask for.
import type { ConnectorOptions, ProvisionInput } from "../../index.js";
import { invalid, SandboxError } from "../error.js";
import type { Base } from "./config.js";

const MIB = 2 ** 20;
const DEFAULT_CPU = 1;
const DEFAULT_MEMORY = 512 * MIB;
/** It is stored with the id. */
const MOST_ENV_CHARACTERS = 64 * 1024;
/** Their machines have no size of their own, so one that is given none could use all that there is. */
const UNSIZED_PROVIDERS = ["docker", "kubernetes"];

/** A request with the defaults filled in. `memory` is in bytes. */
export interface Shape {
  image?: string | undefined;
  cpu?: number | undefined;
  memory?: number | undefined;
}

export class Caps {
  readonly images: readonly string[];
  readonly maxCpu: number;
  readonly maxMemory: number;
  readonly maxSandboxes: number;
  readonly defaults: Shape;

  constructor(options: ConnectorOptions, { provider, limits }: Base) {
    const listed = readImages(options.images ?? []);
    const hostMemory = provider.memory === undefined ? undefined : bytesOf("sandbox.provider.memory", provider.memory);
    const ownMemory = hostMemory ?? limits.memoryBytes;
    this.maxCpu = positive("maxCpu", options.maxCpu ?? Math.max(provider.cpu ?? 0, 2));
    this.maxMemory = bytesOf("maxMemory", options.maxMemory ?? Math.max(ownMemory ?? 0, 2048 * MIB));
    this.maxSandboxes = positive("maxSandboxes", options.maxSandboxes ?? 4);
    if (!Number.isInteger(this.maxSandboxes)) throw invalid("maxSandboxes must be a whole number.");

    const isUnsized = UNSIZED_PROVIDERS.includes(provider.name);
    const needsCpu = isUnsized || (options.maxCpu ?? provider.cpu) !== undefined;
    const needsMemory = isUnsized || (options.maxMemory ?? hostMemory) !== undefined;
    const image = provider.image ?? listed.find((name) => !name.endsWith("*"));
    this.images = [...new Set(image === undefined ? listed : [image, ...listed])];
    this.defaults = {
      image,
      cpu: needsCpu ? Math.min(provider.cpu ?? DEFAULT_CPU, this.maxCpu) : undefined,
      memory: needsMemory ? Math.min(ownMemory ?? DEFAULT_MEMORY, this.maxMemory) : undefined,
    };
  }

  shape({ image, cpu, memory }: ProvisionInput): Shape {
    const { defaults } = this;
    // A model that says 512 does not mean bytes.
    const bytes = memory === undefined ? defaults.memory : bytesOf("memory", memory, MIB);
    return { image: image || defaults.image, cpu: cpu ?? defaults.cpu, memory: bytes };
  }

  check(request: ProvisionInput): void {
    const { image, cpu = 0, memory = 0 } = this.shape(request);
    if (image && !this.images.some((pattern) => matches(pattern, image))) {
      throw new SandboxError("PERMISSION_DENIED", `That image is not allowed. ${this.describeImages()}`);
    }
    if (cpu > this.maxCpu) throw overCap(`cpu may be at most ${this.maxCpu}.`);
    if (memory > this.maxMemory) throw overCap(`memory may be at most ${this.describeMemory()}.`);
    if (JSON.stringify(request.env ?? {}).length > MOST_ENV_CHARACTERS) {
      throw overCap(`env may have at most ${MOST_ENV_CHARACTERS} characters.`);
    }
  }

  /** `active` are the ids of the tenant's sandboxes. */
  checkRoom(active: string[]): void {
    if (active.length < this.maxSandboxes) return;
    const cure = `Use or terminate one of: ${active.join(", ")}.`;
    throw new SandboxError("RESOURCE_LIMIT", `The limit is ${this.maxSandboxes} sandboxes at a time. ${cure}`);
  }

  describeImages(): string {
    if (this.images.length === 0) return "Leave it out: only the default image is offered.";
    return `Leave it out for the default, or use one of: ${this.images.join(", ")}.`;
  }

  describeMemory(): string {
    return `${Math.floor(this.maxMemory / MIB)} MiB`;
  }
}

function readImages(images: unknown): string[] {
  const isPattern = (image: unknown) => typeof image === "string" && /^([^*]+\*?|\*)$/.test(image);
  if (Array.isArray(images) && images.every(isPattern)) return images;
  throw invalid('images must be an array of names, each with a * at its end at most, such as "python:*".');
}

function matches(pattern: string, image: string): boolean {
  if (!pattern.endsWith("*")) return image === pattern;
  const start = pattern.slice(0, -1);
  // python:5000/other and python.example/other are images of other registries, which "python*" does not mean.
  const namesRegistry = start === "" || start.includes("/");
  return image.startsWith(start) && (namesRegistry || !image.includes("/"));
}

/** Every unit is a power of 1024. `bareUnit` is that of a number with none. */
function bytesOf(name: string, size: unknown, bareUnit = 1): number {
  const text = typeof size === "string" || typeof size === "number" ? String(size) : "";
  const [, digits, unit] = /^(\d+(?:\.\d+)?) ?(?:([kmgt])i?b?)?$/i.exec(text) ?? [];
  const bytes = Math.floor(Number(digits) * (unit ? 1024 ** ("kmgt".indexOf(unit.toLowerCase()) + 1) : bareUnit));
  if (bytes > 0) return bytes;
  throw invalid(`${name} must be a size above 0, such as "512m" or "2g".`);
}

function positive(name: string, value: unknown): number {
  if (typeof value === "number" && Number.isFinite(value) && value > 0) return value;
  throw invalid(`${name} must be a number above 0.`);
}

function overCap(rule: string): SandboxError {
  return new SandboxError("RESOURCE_LIMIT", `${rule} Ask for less.`);
}
