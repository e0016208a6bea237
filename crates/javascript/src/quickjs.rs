//! Values in the guest, through the exports of the package `quickjs-wasi`.

use std::rc::Rc;

use tenantbox_command::{Bytes, Error, Result, Status, Stop};
use tenantbox_wasm::Instance;

use crate::imports::Imports;
use crate::system::System;

/// The address of a boxed JavaScript value. Whoever is given one frees it, or passes it on.
pub type Handle = u64;

/// What an import returns once it has left an exception pending.
pub const THROWN: Handle = 0;

/// A running guest, with what it takes to call into it.
pub struct QuickJs<'a, 'g> {
    pub instance: &'a mut Instance<'g>,
    pub imports: &'a mut Imports,
}

/// Addresses in the guest that hold for a whole run.
#[derive(Default)]
pub struct Places {
    context: u64,
    /// Where an export leaves a length.
    length: u64,
    /// The functions that `runtime/main.ts` offers the host.
    hooks: Handle,
}

impl QuickJs<'_, '_> {
    pub fn run_main(instance: &mut Instance, system: &Rc<System>) -> Result<Status> {
        let mut guest = QuickJs { instance, imports: &mut Imports::new(system) };
        let global = guest.call("qjs_get_global", &[])?;
        guest.imports.places = Places {
            context: guest.call("qjs_get_context_ptr", &[])?,
            length: guest.copy_in(&[0; 4])?,
            hooks: guest.property(global, "hooks")?,
        };
        guest.call_hook("main", &[])?;
        // It ends with a request to exit, unless its own handling of an error has failed.
        let exception = guest.call("qjs_get_exception", &[])?;
        Err(Error::failed(String::from_utf8_lossy(&guest.text(exception)?)))
    }

    pub fn call(&mut self, export: &str, arguments: &[u64]) -> Result<u64> {
        self.instance.call(self.imports, export, arguments)
    }

    /// For an export that gives null when it cannot allocate.
    fn allocate(&mut self, export: &str, arguments: &[u64]) -> Result<u64> {
        match self.call(export, arguments)? {
            0 => Err(self.imports.system.budget.stop(Stop::OutOfMemory).into()),
            address => Ok(address),
        }
    }

    /// Frees `arguments`. Gives [`THROWN`] if the hook throws.
    pub fn call_hook(&mut self, name: &str, arguments: &[Handle]) -> Result<Handle> {
        let hooks = self.imports.places.hooks;
        let hook = self.property(hooks, name)?;
        let list: Vec<_> = arguments.iter().flat_map(|&handle| (handle as u32).to_le_bytes()).collect();
        let result =
            self.lending(&list, |guest, list| guest.call("qjs_call", &[hook, hooks, arguments.len() as u64, list]))?;
        arguments.iter().chain([&hook]).try_for_each(|&handle| self.free(handle))?;
        if self.call("qjs_is_exception", &[result])? == 0 { Ok(result) } else { self.free(result).map(|()| THROWN) }
    }

    fn property(&mut self, object: Handle, name: &str) -> Result<Handle> {
        self.lending(name.as_bytes(), |guest, name| guest.allocate("qjs_get_prop_string", &[object, name]))
    }

    pub fn free(&mut self, handle: Handle) -> Result<()> {
        self.call("qjs_free_value", &[handle]).map(drop)
    }

    /// Copies `data` to the guest's heap, with a NUL after it.
    pub fn copy_in(&mut self, data: &[u8]) -> Result<u64> {
        let length = u32::try_from(data.len()).ok().filter(|&length| length < u32::MAX);
        let length = u64::from(length.ok_or_else(|| self.imports.system.budget.stop(Stop::OutOfMemory))?);
        let address = self.allocate("wasm_malloc", &[length + 1])?;
        self.instance.memory().write(address, data)?;
        self.instance.memory().write(address + length, &[0])?;
        Ok(address)
    }

    /// Gives `work` the address of a copy of `data`.
    fn lending<T>(&mut self, data: &[u8], work: impl FnOnce(&mut Self, u64) -> Result<T>) -> Result<T> {
        let address = self.copy_in(data)?;
        let value = work(self, address)?;
        self.call("wasm_free", &[address])?;
        Ok(value)
    }

    pub fn copy_out(&mut self, address: u64, length: u64) -> Result<Bytes> {
        let memory = self.instance.memory();
        let data = memory.get(address, length)?;
        self.imports.system.budget.reserve(data.len())?;
        Ok(Bytes::copy_from_slice(data))
    }

    /// Gives `work` the address and the length of a string's UTF-8, which has a NUL after it.
    pub fn with_text<T>(&mut self, string: Handle, work: impl FnOnce(&mut Self, u64, u64) -> Result<T>) -> Result<T> {
        let length_at = self.imports.places.length;
        let address = self.allocate("qjs_get_string_len", &[string, length_at])?;
        let length = self.instance.memory().read_u32(length_at)?;
        let value = work(self, address, length)?;
        self.call("qjs_free_cstring", &[address])?;
        Ok(value)
    }

    pub fn text(&mut self, string: Handle) -> Result<Bytes> {
        self.with_text(string, Self::copy_out)
    }

    /// The address and the length of a `Uint8Array`'s content. `None` leaves an exception pending.
    pub fn locate_bytes(&mut self, array: Handle) -> Result<Option<(u64, u64)>> {
        let Places { context, length, .. } = self.imports.places;
        let value = self.instance.memory().read_u64(array)?;
        let address = self.call("JS_GetUint8Array", &[context, length, value])?;
        let length = self.instance.memory().read_u32(length)?;
        Ok((address != 0).then_some((address, length)))
    }

    pub fn new_text(&mut self, text: &[u8]) -> Result<Handle> {
        self.lending(text, |guest, address| guest.allocate("qjs_new_string", &[address, text.len() as u64]))
    }

    pub fn new_bytes(&mut self, data: &[u8]) -> Result<Handle> {
        self.lending(data, |guest, address| guest.allocate("qjs_new_uint8_array", &[address, data.len() as u64]))
    }

    pub fn undefined(&mut self) -> Result<Handle> {
        self.allocate("qjs_get_undefined", &[])
    }

    pub fn throw_text(&mut self, text: &str) -> Result<Handle> {
        let text = self.new_text(text.as_bytes())?;
        let marker = self.allocate("qjs_throw", &[text])?;
        self.free(marker)?;
        self.free(text)?;
        Ok(THROWN)
    }
}
