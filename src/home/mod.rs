//! A handle on one tenant: its volume, under one set of the host's options.

mod failure;
mod fork;
mod location;
mod options;
mod record;
mod tenant;
mod volume;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::Serialize;
use tenantbox_budget::Interrupt;
use tenantbox_fs::{Mounts, Programs, Volume};

pub use self::location::Location;
pub use self::options::HomeOptions;
use self::tenant::Lease;
pub use self::tenant::Tenant;
pub use self::volume::Usage;
use crate::audit::{self, Filter, Record, Verification};
use crate::diagnostics::contain;
use crate::error::{Code, Error, Reply, Result};
use crate::gate::{Gate, Pass};
use crate::idle::{Busy, Idle};
use crate::machines::{self, Fleet};
use crate::network::{self, Network};
use crate::programs;
use crate::sandbox::{Limits, Sandbox};
use crate::session::SharedSession;
use crate::sync::lock;
use crate::workers::{self, Lane};

pub struct Home {
    pub sandbox: Arc<Sandbox>,
    pub audit: audit::Writer,
    /// `None` on the virtual provider.
    pub fleet: Option<Fleet>,
    location: Location,
    lease: Lease,
    programs: Programs,
    gate: Arc<Gate>,
    idle: Idle,
    /// For the host's own access to the volume and the audit.
    lane: Lane,
    /// Each open session, and how many handles it has. Held here, a session outlives a handle that was only forgotten.
    sessions: Mutex<HashMap<String, (Arc<SharedSession>, usize)>>,
}

/// What a model should be told about the sandbox.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    has_shell: bool,
    has_secrets: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    network: Option<network::Description>,
    #[serde(skip_serializing_if = "Option::is_none")]
    machine: Option<machines::Description>,
    guest_commands: Vec<&'static str>,
    guest_notes: Vec<String>,
    limits: Limits,
}

impl Home {
    pub fn open(options: HomeOptions, listener: audit::Listener, reply: Reply<Arc<Self>>) {
        workers::spawn(move || {
            let redactor = options.sandbox.redactor.clone();
            reply(contain(|| Self::open_now(options, listener)).map_err(|error| redactor.error(error)));
        });
    }

    fn open_now(options: HomeOptions, listener: audit::Listener) -> Result<Arc<Self>> {
        let _span = tracing::info_span!("open", tenant = options.location.tenant_id).entered();
        options.sandbox.guests.warm_up()?;
        Self::on(Lease::take(&options.location)?, options, listener)
    }

    fn on(lease: Lease, options: HomeOptions, listener: audit::Listener) -> Result<Arc<Self>> {
        if options.syncs_commits {
            lease.tenant.volume.sync_commits().map_err(|error| lease.tenant.failed(error))?;
        }
        let volume = lease.tenant.volume.clone();
        let choice = options.sandbox.machines.as_ref();
        let home = Self {
            fleet: choice.map(|choice| Fleet::new(&lease.tenant, choice, options.progress)).transpose()?,
            idle: Idle::new(Duration::from_millis(options.sandbox.limits.idle_ms), move || {
                put_to_sleep(volume.clone())
            }),
            location: options.location,
            lease,
            programs: programs::files(&options.sandbox),
            sandbox: Arc::new(options.sandbox),
            audit: audit::Writer {
                retention: options.retention,
                listener: options.has_audit_hook.then(|| Mutex::new(listener)),
            },
            gate: Arc::default(),
            lane: Lane::default(),
            sessions: Mutex::default(),
        };
        let _busy = home.idle.busy();
        home.seed(options.workspace_files)?;
        Ok(Arc::new(home))
    }

    pub fn tenant(&self) -> &Tenant {
        &self.lease.tenant
    }

    pub fn describe(&self) -> Description {
        let Sandbox { has_shell, limits, ref redactor, .. } = *self.sandbox;
        let network = self.sandbox.network.as_deref().map(Network::describe);
        let (guest_commands, guest_notes) = (self.sandbox.guests.command_names(), self.sandbox.guests.describe());
        let machine = self.sandbox.machines.as_deref().map(machines::Choice::describe);
        Description {
            has_shell,
            has_secrets: redactor.has_secrets(),
            network,
            machine,
            guest_commands,
            guest_notes,
            limits,
        }
    }

    /// A fresh tree around the tenant's `/workspace`.
    pub fn mount(&self) -> Mounts {
        Mounts::new(&self.tenant().volume, &self.programs, self.sandbox.quotas())
    }

    /// Until they are dropped, the home neither closes nor counts as idle.
    pub fn admit(&self, interrupt: &Interrupt) -> Result<(Pass, Busy)> {
        Ok((self.gate.enter(interrupt).ok_or_else(closed)?, self.idle.busy()))
    }

    /// Until it is dropped, the home does not count as idle.
    pub fn busy(&self) -> Busy {
        self.idle.busy()
    }

    pub fn hold_session(&self, id: &str) -> Result<()> {
        let _pass = self.admit(&Interrupt::default())?;
        let mut sessions = lock(&self.sessions);
        sessions.entry(id.into()).or_insert_with(|| (self.tenant().sessions.get(id.into()), 0)).1 += 1;
        self.fleet.iter().for_each(|fleet| fleet.hold(id));
        Ok(())
    }

    pub fn session(&self, id: &str) -> Result<Arc<SharedSession>> {
        lock(&self.sessions).get(id).map(|(session, _)| session.clone()).ok_or_else(closed)
    }

    /// With its last handle, a session's machine ends, which this waits for.
    pub fn release_session(&self, id: &str) {
        let mut sessions = lock(&self.sessions);
        let Some((_, handles)) = sessions.get_mut(id) else { return };
        *handles -= 1;
        if *handles == 0 {
            sessions.remove(id);
            if let Some(fleet) = &self.fleet {
                // Under the lock, so that a session that is opened again meanwhile keeps its berth.
                let berth = fleet.let_go(id);
                drop(sessions);
                fleet.vacate(berth);
            }
        }
    }

    pub fn list_audit(self: &Arc<Self>, filter: Filter, reply: Reply<Vec<Record>>) {
        self.run(reply, move |home| {
            audit::list(&home.tenant().volume, &filter).map_err(|error| home.tenant().failed(error))
        });
    }

    pub fn verify_audit(self: &Arc<Self>, earlier_head: Option<String>, reply: Reply<Verification>) {
        self.run(reply, move |home| {
            audit::verify(&home.tenant().volume, earlier_head.as_deref()).map_err(|error| home.tenant().failed(error))
        });
    }

    pub fn close(self: &Arc<Self>, reply: Reply<()>) {
        self.gate.shut();
        let home = self.clone();
        workers::spawn(move || {
            reply(contain(|| {
                home.gate.drain();
                lock(&home.sessions).clear();
                home.fleet.iter().for_each(Fleet::close);
                home.lease.release()
            }));
        });
    }

    /// Does the host's own work on a worker, in order, and keeps the home open meanwhile.
    pub fn run<T: 'static>(self: &Arc<Self>, reply: Reply<T>, work: impl FnOnce(&Self) -> Result<T> + Send + 'static) {
        let pass = match self.admit(&Interrupt::default()) {
            Ok(pass) => pass,
            Err(error) => return reply(Err(error)),
        };
        let home = self.clone();
        self.lane.push(move || {
            reply(contain(|| home.tenant().wake().and_then(|()| work(&home))));
            drop(pass);
        });
    }
}

/// Later, since this may wait for the disk, and a new call waits on the event loop for whoever reports the idleness.
fn put_to_sleep(volume: Volume) {
    workers::in_background(move || {
        volume.sleep();
        crate::memory::return_to_system();
    });
}

fn closed() -> Error {
    Error::new(Code::Closed, "This home is closed. Call createTenantHome again.")
}
