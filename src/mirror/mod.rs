//! Keeps a machine's `/workspace` the same as the volume's, around each command that runs there.
//!
//! A machine only runs `sh`. So a library of functions is installed on it, from `shell/`, and each script that the host
//! starts reads one [`order`] for them. A warm call is a single order: [`push`] what the volume has gained, run the
//! command, and report what differs from the machine's last listing, which the host then [`pull`]s in. Both directions
//! compare hashes with the [`ledger`], so only what changed is written, and a change on both sides is noticed.

mod archive;
mod command;
mod excludes;
mod files;
mod ledger;
mod link;
mod listing;
mod mark;
mod order;
mod pull;
mod push;
mod remarks;
mod setup;
mod store;
mod sync;
mod visit;

use std::sync::Weak;

use tenantbox_fs::Timestamp;

pub use self::command::{Command, Ending, KILLED, Sink, Stdin};
pub use self::excludes::Excludes;
use self::ledger::Ledger;
pub use self::link::Break;
pub use self::order::quote;
pub use self::remarks::Remarks;
use self::setup::Setup;
pub use self::store::Store;
pub use self::visit::{Failure, Visit};
use crate::sandbox::Sandbox;

/// What the host remembers of one machine.
#[derive(Default)]
pub struct Mirror {
    /// `None` until the library is installed.
    setup: Option<Setup>,
    /// Whose rules the ledger follows. A tenant's homes may take turns on a session.
    sandbox: Weak<Sandbox>,
    ledger: Ledger,
    history: History,
    /// Of the volume, when the machine last had all of it.
    revision: Option<u64>,
    /// Which of the machine's two listings the ledger is in step with.
    listing: bool,
    /// By the host's clock.
    reported_at: Option<Timestamp>,
    /// A push may have broken off. What it left is not a script's work, so no report is taken before the next push.
    is_half_pushed: bool,
    /// Nothing was running at the last report, so nothing has changed since.
    is_quiet: bool,
    oom_kills: u64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum History {
    /// No command has run on the machine.
    #[default]
    Blank,
    /// It may have files and a running command that the ledger knows nothing of.
    Unknown,
    Known,
}

impl Mirror {
    /// For a machine that an earlier process left.
    pub fn of_found_machine() -> Self {
        Self { history: History::Unknown, ..Self::default() }
    }

    pub fn has_been_used(&self) -> bool {
        self.history != History::Blank
    }

    /// Whether processes that were left running may have changed files since the last report.
    pub fn may_be_ahead(&self) -> bool {
        self.history == History::Known && !self.is_quiet && !self.is_half_pushed
    }

    fn has_gnu_tools(&self) -> bool {
        self.setup.as_ref().is_some_and(|setup| setup.has_gnu_tools)
    }
}
