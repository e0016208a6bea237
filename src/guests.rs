//! Joins the WebAssembly guests to the host's options and to a call.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use tenantbox_command::Registry;

use crate::error::{Code, Error, Result};
use crate::guard::Verdict;
use crate::input::{Input, Value};
use crate::session::Call;

/// Where the package is installed.
pub static PACKAGE_FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// The guests that a home has turned on.
pub struct Guests;

impl Guests {
    /// Runs on the event loop.
    pub fn read(javascript: Input, python: Input) -> Result<Self> {
        match [javascript, python].into_iter().find(|option| !matches!(option.value, Value::Missing)) {
            Some(option) => Err(Error::new(Code::Unsupported, format_args!("{} is not available.", option.name()))),
            None => Ok(Self),
        }
    }

    /// Runs on a worker, as the home opens.
    pub fn warm_up(&self) -> Result<()> {
        Ok(())
    }

    pub fn command_names(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// A line for each guest, for the model.
    pub fn describe(&self) -> Vec<String> {
        Vec::new()
    }
}

pub fn add_commands(_registry: &mut Arc<Registry>, _call: &Arc<Call>, _verdict: &Verdict) {}
