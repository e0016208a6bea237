/** The host's hook is not waited for, and its faults cost neither a call nor the process. */
export function guardHook<Event>(name: string, hook: (event: Event) => unknown): (event: Event) => void {
  const tell = async (event: Event) => hook(event);
  const warn = (cause: unknown) => process.emitWarning(new Error(`tenantbox: ${name} failed`, { cause }));
  return (event) => void tell(event).catch(warn);
}
