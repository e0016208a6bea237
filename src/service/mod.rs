//! `tenantbox serve`: the homes and sessions of this process, over HTTP.
//!
//! The [`listener`] hands each request to [`admission`], which checks its token and the tenant's caps. One of the
//! [`routes`] reads its arguments as the binding would, and starts the same work. What changes something is a [`call`],
//! which outlives its connection, and which the tenant's [`ledger`] gives again to a retry.

mod account;
mod admission;
mod ask;
mod body;
mod call;
mod config;
mod events;
mod handle;
mod heard;
mod ledger;
mod listener;
mod logs;
mod mcp;
mod meter;
mod metrics;
mod narrow;
mod openapi;
mod parcel;
mod refusal;
mod replier;
mod routes;
mod run;
mod schemas;
mod server;
mod stall;
mod tokens;
mod wire;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use bytes::Bytes;

use self::account::{Account, Totals};
use self::config::Config;
pub use self::mcp::{Exchanges, Said};
use self::run::Run;
pub use self::server::Server;
use self::tokens::Tokens;
use crate::error::Result;
use crate::sync::lock;

/// What all requests share.
struct Service {
    config: Config,
    tokens: Tokens,
    run: Run,
    /// By tenant id.
    accounts: Mutex<HashMap<String, Arc<Account>>>,
    totals: Totals,
    metrics: metrics::Metrics,
    mcp: Arc<Exchanges>,
    /// Set with the routes.
    openapi: OnceLock<Bytes>,
    is_draining: AtomicBool,
}

impl Service {
    fn new(config: Config, token: &str, mcp: Arc<Exchanges>) -> Result<Self> {
        Ok(Self {
            run: Run::begin(&config.data_dir)?,
            tokens: Tokens::new(token),
            accounts: Mutex::default(),
            totals: Totals::new(&config.caps),
            metrics: metrics::Metrics::new(),
            mcp,
            openapi: OnceLock::new(),
            is_draining: false.into(),
            config,
        })
    }

    fn account(&self, tenant_id: &str) -> Arc<Account> {
        let mut accounts = lock(&self.accounts);
        if let Some(account) = accounts.get(tenant_id) {
            return account.clone();
        }
        let account = Arc::new(Account::new(tenant_id, &self.config.caps, &self.totals));
        accounts.insert(tenant_id.into(), account.clone());
        account
    }

    fn all_accounts(&self) -> Vec<Arc<Account>> {
        lock(&self.accounts).values().cloned().collect()
    }

    fn is_draining(&self) -> bool {
        self.is_draining.load(Ordering::SeqCst)
    }

    /// Lets go of what clients have left behind.
    fn sweep(&self) {
        self.run.sweep();
        lock(&self.accounts).retain(|_, account| Arc::strong_count(account) > 1 || !account.is_blank());
        self.all_accounts().iter().for_each(Account::sweep);
    }
}

/// A route's work is dropped with its connection. This goes on to its end.
async fn see_through(work: impl Future<Output = ()> + Send + 'static) {
    _ = tokio::spawn(work).await;
}

/// For names that must not be guessed.
fn random_name() -> Result<String> {
    Ok(tenantbox_machine::random_name()?)
}
