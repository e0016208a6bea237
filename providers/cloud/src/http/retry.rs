//! When to try again, and after how long.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use super::{Failure, Outcome};

const MOST_RETRIES: u32 = 5;
const FIRST_WAIT: Duration = Duration::from_millis(125);
/// In all. A server that asks for more is reported at once, with the time that it named.
const MOST_WAITING: Duration = Duration::from_secs(60);

#[derive(Clone, Copy)]
pub enum Repeat {
    /// Doing it twice is the same as doing it once.
    Freely,
    /// Only if the server is known not to have acted.
    IfUnheard,
}

#[derive(Default)]
pub struct Backoff {
    retries: u32,
    waited: Duration,
}

impl Backoff {
    /// Waits before another try, or gives `false` if there is to be none.
    pub async fn wait(&mut self, retry_after: Option<Duration>) -> bool {
        let own = FIRST_WAIT * (1 << self.retries);
        // So that tenants who were refused together do not come back together.
        let jitter = own * (RandomState::new().hash_one(()) % 50) as u32 / 100;
        let wait = retry_after.unwrap_or_default().max(own).saturating_add(jitter);
        self.waited = self.waited.saturating_add(wait);
        if self.retries == MOST_RETRIES || self.waited > MOST_WAITING {
            return false;
        }
        self.retries += 1;
        tokio::time::sleep(wait).await;
        true
    }
}

pub async fn retry<T, Attempt>(repeat: Repeat, attempt: impl Fn() -> Attempt) -> Outcome<T>
where
    Attempt: Future<Output = Outcome<T>>,
{
    let (mut backoff, mut follows_doubt) = (Backoff::default(), false);
    loop {
        let failure = match attempt().await.map_err(|failure| Failure { follows_doubt, ..failure }) {
            Err(failure) if repeat.allows(&failure) => failure,
            outcome => return outcome,
        };
        if !backoff.wait(failure.retry_after).await {
            return Err(failure);
        }
        follows_doubt = !failure.was_turned_away();
        tracing::debug!(cause = ?failure.cause, "trying a request to a cloud again");
    }
}

impl Repeat {
    fn allows(self, failure: &Failure) -> bool {
        failure.may_pass() && (matches!(self, Self::Freely) || failure.was_turned_away())
    }
}
