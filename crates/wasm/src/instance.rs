use tenantbox_budget::Budget;
use tenantbox_command::{Error, Result};
use wasmtime::Trap;

use crate::bridge::{Arguments, Bridge, Event, Order};
use crate::engine::{FIBER_BYTES, Ticking};
use crate::footprint::Footprint;
use crate::guest::Import;
use crate::{Guest, Memory, Wasi, wasi};

/// What `Error::Failed` says when a guest has used up its native stack.
pub const STACK_OVERFLOW: &str = "stack overflow: the recursion is too deep";

/// A guest bounds its recursion over all its fibers together, so the few that are nested as a rule stay nearly empty.
const CHEAP_FIBERS: usize = 6;
const CHEAP_FIBER_BYTES: usize = 1 << 20;

/// Serves what a guest imports from outside WASI.
pub trait Host {
    /// May block, and may call `instance` again. `arguments` is padded with zeros to twelve. The result is ignored if
    /// the import has none. An error ends the run: it comes out of [`Instance::call`], and the guest never sees it.
    fn import(&mut self, instance: &mut Instance, name: &str, arguments: &[u64; 12]) -> Result<u64>;
}

/// One run of a guest, bound by its call's deadline, abort and memory limit.
pub struct Instance<'a> {
    guest: &'a Guest,
    bridge: Bridge,
    footprint: Footprint,
    wasi: Wasi,
    budget: Budget,
    /// Calls in progress. Each has a fiber of its own.
    depth: usize,
    fibers_counted: usize,
    _ticking: Ticking,
}

impl<'a> Instance<'a> {
    /// Runs none of the guest's code: call its `_initialize`, if it has one.
    pub fn new(guest: &'a Guest, wasi: Wasi) -> Result<Self> {
        let budget = wasi.process().budget().clone();
        let footprint = Footprint::admit(guest.initial_memory_bytes + FIBER_BYTES, &budget)?;
        let (bridge, _ticking) = (Bridge::new(guest), Ticking::start());
        let mut instance = Self { guest, bridge, footprint, wasi, budget, depth: 0, fibers_counted: 1, _ticking };
        match instance.next_event(None)? {
            Event::Returned(Err(cause)) => Err(Error::failed(format_args!("cannot start: {cause:#}"))),
            _ => Ok(instance),
        }
    }

    /// Calls an export, and gives its result or 0.
    ///
    /// Fails with `Error::Exit` if the guest exits, `Error::Stopped` at a limit, `Error::Failed` at a trap such as a
    /// stack overflow, and with whatever `host` failed with. After a failure, drop the instance.
    pub fn call(&mut self, host: &mut dyn Host, export: &str, arguments: &[u64]) -> Result<u64> {
        let export = self.guest.exports.get(export).ok_or_else(|| Error::failed(format_args!("no export {export}")))?;
        let mut padded = Arguments::default();
        padded.iter_mut().zip(arguments).for_each(|(slot, argument)| *slot = *argument);
        self.count_fiber()?;
        self.depth += 1;
        let result = self.budget.clone().nest(|| self.serve(host, Order::Call(export.clone(), padded)));
        self.depth -= 1;
        result
    }

    pub fn memory(&mut self) -> Memory<'_> {
        self.bridge.memory()
    }

    pub fn wasi(&mut self) -> &mut Wasi {
        &mut self.wasi
    }

    fn count_fiber(&mut self) -> Result<()> {
        if self.depth == self.fibers_counted {
            self.footprint.grow(if self.depth < CHEAP_FIBERS { CHEAP_FIBER_BYTES } else { FIBER_BYTES })?;
            self.fibers_counted += 1;
        }
        Ok(())
    }

    /// Gives `order`, and serves the guest until it has been carried out.
    fn serve(&mut self, host: &mut dyn Host, mut order: Order) -> Result<u64> {
        loop {
            order = Order::Return(match self.next_event(Some(order))? {
                Event::Returned(result) => return result.map_err(|cause| explain(&cause)),
                Event::Growing(bytes) => self.footprint.grow(bytes).map(|()| 0)?,
                Event::Import(index, arguments) => match &self.guest.imports[index] {
                    Import::Wasi(function) => wasi::call(*function, &mut self.wasi, self.bridge.memory(), &arguments)?,
                    Import::Host(name) => host.import(self, name, &arguments)?,
                },
            });
        }
    }

    fn next_event(&mut self, mut order: Option<Order>) -> Result<Event> {
        loop {
            self.budget.poll()?;
            if let Some(event) = self.bridge.resume(order.take()) {
                return Ok(event);
            }
        }
    }
}

fn explain(cause: &wasmtime::Error) -> Error {
    match cause.downcast_ref::<Trap>() {
        Some(Trap::StackOverflow) => Error::failed(STACK_OVERFLOW),
        _ => Error::failed(format_args!("the interpreter crashed: {cause:#}")),
    }
}
