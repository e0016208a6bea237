// The little that is used of the optional peers, which the build does not install. tests/frameworks has the real ones.
// Each has one build for `import` and one for `require`, which do not know each other's objects. So its adapter has two
// entries, .mts and .ts, that hand their build to the code that they share.
declare module "@langchain/core/tools" {
  export const DynamicStructuredTool: new (fields: object) => object;
}

declare module "@openai/agents" {
  export function tool(options: object): object;
}

declare module "deepagents" {
  export class BaseSandbox {
    ls(path: string): unknown;
    read(path: string, ...rest: unknown[]): unknown;
    grep(pattern: string, path: string, ...rest: unknown[]): unknown;
    glob(pattern: string, path: string): unknown;
  }
}
