// The other end of `inChild`.
process.once("message", async ({ module, name, argument }) => {
  const result = await (await import(module))[name](argument);
  process.send(result, () => process.exit());
});
