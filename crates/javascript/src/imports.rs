//! What QuickJS imports. `runtime/core/engine.ts` and the hooks in `runtime/main.ts` are the other side.

use std::rc::Rc;

use tenantbox_command::{Error, Result};
use tenantbox_wasm::{Host, Instance};

use crate::quickjs::{Handle, Places, QuickJs, THROWN};
use crate::reply::{Failure, Reply};
use crate::system::System;

/// Imports within imports, as when modules load one another. Each level takes a native stack.
const MOST_NESTING: usize = 48;
const MOST_ARGUMENTS: u64 = 3;
/// A bad byte becomes three, in a string that doubles as it grows.
const MENDING_GROWTH: usize = 6;
/// -1, as an `i32` arrives.
const JOB_THREW: u64 = u32::MAX as u64;

pub struct Imports {
    pub system: Rc<System>,
    pub places: Places,
    nesting: usize,
}

impl Imports {
    pub fn new(system: &Rc<System>) -> Self {
        Self { system: system.clone(), places: Places::default(), nesting: 0 }
    }
}

impl Host for Imports {
    fn import(&mut self, instance: &mut Instance, name: &str, arguments: &[u64; 12]) -> Result<u64> {
        if self.nesting == MOST_NESTING {
            return Err(Error::failed(tenantbox_wasm::STACK_OVERFLOW));
        }
        self.nesting += 1;
        let result = QuickJs { instance, imports: self }.serve(name, arguments);
        self.nesting -= 1;
        result
    }
}

impl QuickJs<'_, '_> {
    fn serve(&mut self, import: &str, arguments: &[u64; 12]) -> Result<u64> {
        match (import, *arguments) {
            ("host_call", [name, name_length, _this, count, list, ..]) => {
                let memory = self.instance.memory();
                let name = String::from_utf8_lossy(memory.get(name, name_length)?).into_owned();
                let handles = (0..count.min(MOST_ARGUMENTS)).map(|index| memory.read_u32(list + 4 * index));
                let handles = handles.collect::<Result<Vec<_>>>()?;
                self.engine_function(&name, &handles)
            }
            ("host_module_normalize", [importer, specifier, ..]) => {
                self.ask_loader("resolve", &[importer, specifier], None)
            }
            ("host_module_load", [name, length_at, ..]) => self.ask_loader("load", &[name], Some(length_at)),
            ("host_promise_rejection", [promise, reason, is_handled, ..]) => {
                let hook = if is_handled == 0 { "rejected" } else { "handled" };
                match self.call_hook(hook, &[promise, reason])? {
                    THROWN => self.call("qjs_get_exception", &[]).and_then(|exception| self.free(exception))?,
                    result => self.free(result)?,
                }
                Ok(0)
            }
            ("host_get_timezone_offset", [high, low, ..]) => {
                let offset = self.imports.system.zones.local_offset((high << 32 | low).cast_signed());
                Ok(offset.cast_unsigned().into())
            }
            _ => Err(Error::failed(format_args!("the interpreter called {import}, which is not served"))),
        }
    }

    /// Passes C strings to a hook, and gives its answer as one that QuickJS will free.
    fn ask_loader(&mut self, hook: &str, c_strings: &[u64], length_at: Option<u64>) -> Result<u64> {
        let mut arguments = Vec::new();
        for &address in c_strings {
            let length = self.instance.memory().c_string(address)?.len();
            arguments.push(self.call("qjs_new_string", &[address, length as u64])?);
        }
        let answer = self.call_hook(hook, &arguments)?;
        if answer == THROWN {
            return Ok(THROWN);
        }
        let text = self.text(answer)?;
        self.free(answer)?;
        if let Some(length_at) = length_at {
            self.instance.memory().write_u32(length_at, text.len() as u64)?;
        }
        self.copy_in(&text)
    }

    fn engine_function(&mut self, name: &str, arguments: &[Handle]) -> Result<Handle> {
        match (name, arguments) {
            ("request", &[text]) => self.request(text, None),
            ("request", &[text, bytes]) => self.request(text, Some(bytes)),
            ("evaluate", &[source, filename, flags]) => self.evaluate(source, filename, flags),
            ("runMicrotasks", []) => self.run_microtasks(),
            ("encodeUtf8", &[text]) => {
                self.with_text(text, |guest, address, length| guest.call("qjs_new_uint8_array", &[address, length]))
            }
            ("decodeUtf8", &[bytes]) => self.decode_utf8(bytes),
            ("className", &[value]) => self.call("qjs_get_class_name", &[value]),
            ("promiseResult", &[promise]) => self.call("qjs_promise_result", &[promise]),
            ("promiseState", &[promise]) => self.number_from("qjs_promise_state", &[promise]),
            ("heapBytes", []) => self.number_from("qjs_get_allocated_size", &[]),
            _ => self.throw_text("EINVAL"),
        }
    }

    /// QuickJS reads valid UTF-8 in place. It would mend the rest otherwise than the standard does.
    fn decode_utf8(&mut self, bytes: Handle) -> Result<Handle> {
        let Some((address, length)) = self.locate_bytes(bytes)? else { return Ok(THROWN) };
        let memory = self.instance.memory();
        let data = memory.get(address, length)?;
        if str::from_utf8(data).is_ok() {
            return self.call("qjs_new_string", &[address, length]);
        }
        self.imports.system.budget.reserve(data.len().saturating_mul(MENDING_GROWTH))?;
        let mended = String::from_utf8_lossy(data).into_owned();
        self.new_text(mended.as_bytes())
    }

    fn number_from(&mut self, export: &str, arguments: &[u64]) -> Result<Handle> {
        let number = self.call(export, arguments)? as f64;
        self.call("qjs_new_number", &[number.to_bits()])
    }

    fn request(&mut self, text: Handle, bytes: Option<Handle>) -> Result<Handle> {
        let mut line = self.text(text)?;
        let mut payload = line.split_off(line.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1));
        if let Some(bytes) = bytes {
            let Some((address, length)) = self.locate_bytes(bytes)? else { return Ok(THROWN) };
            payload = self.copy_out(address, length)?;
        }
        match self.imports.system.answer(&line, payload) {
            Ok(Reply::Nothing) => self.undefined(),
            Ok(Reply::Json(json)) => self.new_text(json.as_bytes()),
            Ok(Reply::Bytes(data)) => self.new_bytes(&data),
            Err(Failure::Thrown(code)) => self.throw_text(&code),
            Err(Failure::Fatal(error)) => Err(error),
        }
    }

    fn evaluate(&mut self, source: Handle, filename: Handle, flags: Handle) -> Result<Handle> {
        let flags = f64::from_bits(self.call("qjs_get_float64", &[flags])?) as u64;
        self.with_text(filename, |guest, filename, _| {
            guest.with_text(source, |guest, source, length| guest.call("qjs_eval", &[source, length, filename, flags]))
        })
    }

    fn run_microtasks(&mut self) -> Result<Handle> {
        loop {
            match self.call("qjs_execute_pending_job", &[])? {
                0 => return self.undefined(),
                JOB_THREW => return Ok(THROWN),
                _ => {}
            }
        }
    }
}
