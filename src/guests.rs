//! Joins the WebAssembly guests to the host's options and to a call.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::{fs, io};

use tenantbox_command::{Context, Registry, Runnable};
use tenantbox_javascript::{self as javascript, JavaScript};
use tenantbox_net::Client;
use tenantbox_python::{self as python, Python};
use tenantbox_wasm::{Cache, LoadError};

use crate::error::{Code, Error, Result};
use crate::guard::Verdict;
use crate::input::{Input, Value};
use crate::session::Call;
use crate::sync::lock;
use crate::{memory, network};

/// Where the package is installed.
pub static PACKAGE_FOLDER: OnceLock<PathBuf> = OnceLock::new();

static JAVASCRIPT: Loaded<JavaScript> = Loaded::new("javascript", JavaScript::load);
static PYTHON: Loaded<Python> = Loaded::new("python", Python::load);

/// The guests that a home has turned on.
pub struct Guests {
    javascript: Option<JavaScriptOptions>,
    has_python: bool,
}

#[derive(Clone)]
struct JavaScriptOptions {
    bootstrap: Option<Arc<str>>,
}

impl Guests {
    /// Runs on the event loop.
    pub fn read(javascript: Input, python: Input) -> Result<Self> {
        let has_python = match python.value {
            Value::Missing => false,
            Value::Boolean(is_on) => is_on,
            _ => return Err(python.must_be("true or false")),
        };
        Ok(Self { javascript: read_javascript(javascript)?, has_python })
    }

    /// Runs on a worker, as the home opens, so that no call's time goes to compiling.
    pub fn warm_up(&self) -> Result<()> {
        if self.javascript.is_some() {
            JAVASCRIPT.load()?;
        }
        if self.has_python {
            PYTHON.load()?;
        }
        Ok(())
    }

    pub fn command_names(&self) -> Vec<&'static str> {
        let javascript = self.javascript.is_some().then_some(javascript::COMMAND_NAMES);
        let python = self.has_python.then_some(python::COMMAND_NAMES);
        [javascript, python].into_iter().flatten().flatten().copied().collect()
    }

    /// A line for each guest, for the model.
    pub fn describe(&self) -> Vec<String> {
        let javascript = self.javascript.is_some().then_some(javascript::DESCRIPTION);
        let python = self.has_python.then_some(python::DESCRIPTION);
        [javascript, python].into_iter().flatten().map(String::from).collect()
    }
}

fn read_javascript(option: Input) -> Result<Option<JavaScriptOptions>> {
    match option.value {
        Value::Missing | Value::Boolean(false) => Ok(None),
        Value::Boolean(true) => Ok(Some(JavaScriptOptions { bootstrap: None })),
        Value::Record(_) => {
            let [bootstrap] = option.fields(["bootstrap"])?;
            Ok(Some(JavaScriptOptions { bootstrap: bootstrap.optional(Input::text)?.map(Arc::from) }))
        }
        _ => Err(option.must_be("true, false or an object")),
    }
}

/// Gives a call the commands of its home's guests.
pub fn add_commands(registry: &mut Arc<Registry>, call: &Arc<Call>, verdict: &Verdict) {
    let guests = &call.home.sandbox.guests;
    let mut add = |names: &[&str], program: Arc<dyn Runnable>| {
        names.iter().for_each(|name| Arc::make_mut(registry).add_custom(name, Arc::clone(&program)));
    };
    if let Some((javascript, options)) = JAVASCRIPT.guest.get().zip(guests.javascript.clone()) {
        let main =
            move |context: &mut Context, client: &Client| javascript.run(context, client, options.bootstrap.as_deref());
        add(javascript::COMMAND_NAMES, network::program(call, verdict, 1, main));
    }
    if let Some(python) = PYTHON.guest.get().filter(|_| guests.has_python) {
        let main = |context: &mut Context, client: &Client| python.run(context, client);
        add(python::COMMAND_NAMES, network::program(call, verdict, 1, main));
    }
}

type Loader<T> = fn(&dyn Fn(&str) -> io::Result<Vec<u8>>, &Cache) -> std::result::Result<T, LoadError>;

/// A guest that the first home to want it loads for the whole process. After a failure, the next home tries again.
struct Loaded<T> {
    name: &'static str,
    loader: Loader<T>,
    loading: Mutex<()>,
    guest: OnceLock<T>,
}

impl<T> Loaded<T> {
    const fn new(name: &'static str, loader: Loader<T>) -> Self {
        Self { name, loader, loading: Mutex::new(()), guest: OnceLock::new() }
    }

    fn load(&self) -> Result<()> {
        let _loading = lock(&self.loading);
        if self.guest.get().is_none() {
            let folder = PACKAGE_FOLDER.get().cloned().unwrap_or_default().join("guests").join(self.name);
            let loaded = (self.loader)(&|file| fs::read(folder.join(file)), &Cache::of_this_user());
            // Compiling takes hundreds of megabytes that nothing needs again.
            memory::return_to_system();
            let guest = loaded.map_err(|cause| self.failure(&folder, &cause))?;
            self.guest.get_or_init(|| guest);
        }
        Ok(())
    }

    fn failure(&self, folder: &Path, cause: &LoadError) -> Error {
        let (name, folder) = (self.name, folder.display());
        let cure = "Install tenantbox again, or in a checkout run `npm run build`.";
        Error::new(Code::Unsupported, format_args!("sandbox.{name} could not load {folder}: {cause:#}. {cure}"))
    }
}
