use std::collections::HashMap;
use std::sync::Arc;

use wasmtime::{ExternType, InstancePre, Linker, Module, ModuleExport};

use crate::bridge::{self, Export, Side};
use crate::{Cache, engine, wasi};

/// Why a guest could not be compiled or linked.
pub type LoadError = wasmtime::Error;

/// A compiled module. Make one for the process, and an [`Instance`](crate::Instance) for each run.
pub struct Guest {
    pub(crate) linked: InstancePre<Side>,
    pub(crate) imports: Vec<Import>,
    pub(crate) exports: HashMap<String, Arc<Export>>,
    pub(crate) memory: ModuleExport,
    pub(crate) initial_memory_bytes: usize,
}

pub(crate) enum Import {
    Wasi(wasi::Function),
    Host(String),
}

impl Guest {
    /// Compiles `wasm`, which takes seconds, unless `cache` has it. `name` starts the name of its file there.
    pub fn load(name: &str, wasm: &[u8], cache: &Cache) -> Result<Self, LoadError> {
        let module = cache.module(engine::get()?, name, wasm)?;
        module.initialize_copy_on_write_image()?;
        let (linked, imports) = link(&module)?;
        let (Some(memory), Some(ExternType::Memory(memory_type))) =
            (module.get_export_index("memory"), module.get_export("memory"))
        else {
            wasmtime::bail!("the module exports no memory");
        };
        let initial_memory_bytes = usize::try_from(memory_type.minimum() * memory_type.page_size())?;
        Ok(Self { linked, imports, exports: exported_functions(&module), memory, initial_memory_bytes })
    }
}

/// Whatever function the module imports, it gets one that crosses the bridge.
fn link(module: &Module) -> wasmtime::Result<(InstancePre<Side>, Vec<Import>)> {
    let mut linker = Linker::new(module.engine());
    linker.allow_shadowing(true);
    let mut imports = Vec::new();
    for import in module.imports() {
        let ExternType::Func(signature) = import.ty() else { continue };
        bridge::define_import(&mut linker, &import, signature, imports.len())?;
        imports.push(match import.module() {
            wasi::MODULE => Import::Wasi(wasi::function(import.name())),
            _ => Import::Host(import.name().into()),
        });
    }
    Ok((linker.instantiate_pre(module)?, imports))
}

fn exported_functions(module: &Module) -> HashMap<String, Arc<Export>> {
    let functions = module.exports().filter_map(|export| {
        let function = Export::new(module.get_export_index(export.name())?, export.ty().func()?);
        Some((export.name().into(), Arc::new(function)))
    });
    functions.collect()
}
