//! A call's way onto its session's machine, and what is done when that machine fails.

mod bash;
mod files;
mod jobs;
mod variables;

use std::time::Duration;

use tenantbox_budget::Interrupt;
use tenantbox_machine::{Condition, Fault, Network};
use tokio_util::sync::CancellationToken;

pub use self::bash::run;
pub use self::files::access_files;
pub use self::jobs::save_work_of_jobs;
use super::Call;
use crate::error::{Code, Error, Result};
use crate::machines::{Fleet, InUse, Running};
use crate::mirror::{Break, Failure, Remarks, Store, Visit};

/// For a provider to say whether a machine still runs.
const LONGEST_DIAGNOSIS: Duration = Duration::from_secs(30);

/// One call's use of machines.
struct Trip<'a> {
    call: &'a Call,
    fleet: &'a Fleet,
    store: Store,
    remarks: Remarks,
    abort: CancellationToken,
}

/// Why work was not done on a machine.
enum Setback {
    /// The machine has been ended, and a new one may do better.
    Replaced(Error),
    Final(Error),
}

impl<'a> Trip<'a> {
    fn new(call: &'a Call, fleet: &'a Fleet) -> Self {
        Self { call, fleet, store: call.store(), remarks: Remarks::default(), abort: CancellationToken::new() }
    }

    fn acquire(&mut self, interrupt: &Interrupt) -> Result<InUse> {
        let in_use = self.fleet.acquire(&self.call.home, &self.call.session_id, interrupt)?;
        let abort = self.abort.clone();
        interrupt.on_abort(move || abort.cancel());
        Ok(in_use)
    }

    fn visit<T>(&mut self, running: &mut Running, work: impl FnOnce(&mut Visit) -> T) -> T {
        work(&mut Visit {
            machine: &running.machine,
            mirror: &mut running.mirror,
            choice: &self.fleet.choice,
            store: &self.store,
            remarks: &mut self.remarks,
            runtime: self.fleet.runtime(),
            abort: &self.abort,
        })
    }

    /// `None` if the provider cannot be asked.
    fn condition(&self, in_use: &mut InUse) -> Option<Condition> {
        let asking = async { tokio::time::timeout(LONGEST_DIAGNOSIS, in_use.running().machine.condition()).await };
        self.fleet.runtime().block_on(asking).ok()?.ok()
    }

    /// Whether a machine that has died can have left any trace of what it did.
    fn is_sealed(&self) -> bool {
        self.fleet.choice.spec.network == Network::None && !self.fleet.choice.has_proxy
    }

    /// Ends the machine if it is of no more use.
    fn diagnose(&self, mut in_use: InUse, failure: Failure) -> Setback {
        let cause = match failure {
            Failure::Other(error) => return Setback::Final(error),
            Failure::Link(Break::Aborted) => return Setback::Final(Error::new(Code::Closed, "The call was aborted.")),
            Failure::Spoiled(error) => {
                in_use.discard_because("could not take its files");
                return if error.code == Code::Unsupported { Setback::Final(error) } else { Setback::Replaced(error) };
            }
            Failure::Lost => Break::Garbled,
            Failure::Link(cause) => cause,
        };
        let error = match &cause {
            Break::Refused(error) | Break::Broken(error) => error.clone().into(),
            Break::Late => Error::new(Code::Timeout, "The sandbox does not answer. Check the load of its host."),
            _ => Error::new(
                Code::ProviderUnreachable,
                "The sandbox's shell ended early, or its answer made no sense. Check its image and its memory.",
            ),
        };
        let is_the_providers = matches!(&cause, Break::Refused(error) | Break::Broken(error)
            if !matches!(error.fault, Fault::Gone | Fault::ResourceLimit));
        match self.condition(&mut in_use) {
            Some(Condition::OutOfMemory) => in_use.discard_because("ran out of memory"),
            Some(Condition::Gone) => in_use.discard_because("had ended"),
            _ if is_the_providers => return Setback::Final(error),
            _ => in_use.discard_because("no longer worked"),
        }
        Setback::Replaced(error)
    }
}

/// Gives `attempt` a second machine if the first was found dead.
fn at_most_twice<T>(mut attempt: impl FnMut() -> std::result::Result<T, Setback>) -> Result<T> {
    let outcome = attempt().or_else(|setback| match setback {
        Setback::Replaced(_) => attempt(),
        last => Err(last),
    });
    outcome.map_err(|(Setback::Replaced(error) | Setback::Final(error))| error)
}
