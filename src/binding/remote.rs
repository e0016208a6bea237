//! What a service's client must do in its own process, by the same rules as the service.

use napi::bindgen_prelude::Unknown;
use napi_derive::napi;

use super::{Engine, copy};
use crate::input::Input;
use crate::redact::Redactor;

/// For what the host's own tools return, which never reaches the service.
#[napi]
pub struct RedactorHandle {
    redactor: Redactor,
}

#[napi]
impl RedactorHandle {
    #[napi(catch_unwind)]
    pub fn redact(&self, text: String) -> String {
        self.redactor.text(text)
    }
}

#[napi]
impl Engine {
    /// Gives the fault of an id, if it has one.
    #[napi(catch_unwind)]
    pub fn check_id(&self, name: String, id: Unknown) -> Option<String> {
        Input::new(name, copy(id)).id().err().map(|error| error.message)
    }

    #[napi(catch_unwind)]
    pub fn create_redactor(&self, secrets: Vec<String>) -> napi::Result<RedactorHandle> {
        let redactor = Redactor::new(secrets).map_err(|error| napi::Error::from_reason(error.message))?;
        Ok(RedactorHandle { redactor })
    }
}
