//! Stores what processes that were left running have changed since their session's last call.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::Trip;
use crate::audit::Entry;
use crate::error::Result;
use crate::file_methods::WORKSPACE;
use crate::home::Home;
use crate::machines::Running;
use crate::session::Call;

/// For a machine that is about to be ended, and that no call is using. It blocks until done, or until `abort`.
pub fn save_work_of_jobs(
    home: &Arc<Home>,
    session_id: &str,
    running: &mut Running,
    abort: CancellationToken,
) -> Result<()> {
    let Some(fleet) = &home.fleet else { return Ok(()) };
    let _busy = home.busy();
    home.tenant().wake()?;
    let call = Call::new(home.clone(), session_id.into(), home.mount());
    let mut trip = Trip { abort, ..Trip::new(&call, fleet) };
    let revision = trip.store.revision();
    // A machine that fails now has nothing more to give.
    _ = trip.visit(running, |visit| visit.refresh());
    trip.record_sync(revision)
}

impl Trip<'_> {
    /// For a call that runs no script.
    pub(super) fn catch_up(&mut self) -> Result<()> {
        let Some(mut in_use) = self.fleet.running(&self.call.session_id) else { return Ok(()) };
        if !in_use.running().mirror.may_be_ahead() {
            return Ok(());
        }
        let revision = self.store.revision();
        if let Err(failure) = self.visit(in_use.running(), |visit| visit.refresh()) {
            // The volume has all that can still be had.
            self.diagnose(in_use, failure);
        }
        self.record_sync(revision)
    }

    /// Commits what has come since `revision`, with a record by which that can be undone.
    fn record_sync(&self, revision: u64) -> Result<()> {
        if self.store.revision() != revision {
            self.call.record(Entry { changes: Some(Vec::new()), ..self.call.entry("sync", WORKSPACE) });
            self.call.commit(|_| Ok(()))?;
        }
        Ok(())
    }
}
