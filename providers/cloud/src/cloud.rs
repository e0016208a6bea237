//! What each maker's client must do.

use std::time::Duration;

use tenantbox_machine::{Capabilities, Egress, Result, Spec, async_trait};

use crate::http::{Api, Outcome};
use crate::shell::Shell;

/// What most of them can honour.
pub const CAPABILITIES: Capabilities = Capabilities {
    image: true,
    cpu: true,
    memory: true,
    needs_memory_limit: false,
    root: true,
    egress: Egress::Rules,
    streams_input: false,
};

/// The plain facts about a maker.
pub struct Profile {
    /// As `sandbox.provider` has it.
    pub name: &'static str,
    /// As a sentence has it.
    pub title: &'static str,
    pub key_variables: &'static [&'static str],
    pub url_variable: &'static str,
    pub naming: Naming,
    /// The longest life on its smallest plan, which refuses a create that asks for more.
    pub lifetime_cap: Option<Duration>,
}

/// What becomes of the name that a sandbox is created with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// It is the sandbox's key, so a second create is refused.
    Unique,
    /// It can be searched for.
    Label,
    Forgotten,
}

pub struct Sandbox {
    pub id: String,
    pub state: State,
}

pub enum State {
    /// With the maker's word for how far it is.
    Starting(String),
    Running(Box<dyn Shell>),
    /// With the maker's reason, if it gave one.
    Ended(String),
}

/// A sandbox that does not exist is a failure with the status 404 or 410, in every method.
#[async_trait]
pub trait Cloud: Send + Sync {
    fn api(&self) -> &Api;

    /// Refuses what the maker's create cannot express.
    fn check(&self, _spec: &Spec) -> Result<()> {
        Ok(())
    }

    /// Sends the request [at most once](crate::http::Call::at_most_once).
    async fn create(&self, name: &str, spec: &Spec) -> Outcome<Sandbox>;

    /// The ids of what was created under a name. Where names are unique they serve as ids.
    async fn search(&self, name: &str) -> Outcome<Vec<String>> {
        Ok(if self.api().profile.naming == Naming::Unique { vec![name.into()] } else { Vec::new() })
    }

    async fn inspect(&self, id: &str, is_root: bool) -> Outcome<State>;

    async fn delete(&self, id: &str) -> Outcome<()>;

    /// The ids of any tenant's sandboxes that are past their lifetime, where the maker does not end them.
    async fn overdue(&self) -> Outcome<Vec<String>> {
        Ok(Vec::new())
    }
}
