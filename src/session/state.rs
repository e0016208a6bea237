//! What a session carries from call to call, and the part of it that survives a restart.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use bstr::ByteSlice;
use rusqlite::{Connection, OptionalExtension, params};
use tenantbox_budget::{Claim, Resource, Share, Stop, allocated};
use tenantbox_command::Env;
use tenantbox_fs::Mounts;
use tenantbox_shell::State;

use crate::error::Result;
use crate::file_methods::WORKSPACE;
use crate::home::Home;
use crate::idle::Idle;
use crate::sandbox::Sandbox;
use crate::sync::lock;

pub const SCHEMA: &str = "CREATE TABLE IF NOT EXISTS session (
    id TEXT PRIMARY KEY, cwd BLOB NOT NULL, variables BLOB NOT NULL
) STRICT, WITHOUT ROWID";

/// What a restart keeps of a session's exported variables. They are outside the volume's quota, so they have their own.
const MOST_DURABLE_BYTES: usize = 1 << 20;
/// How much the count of allocations may drift before the shell's state is measured again, which takes a walk.
const MOST_UNMEASURED_BYTES: usize = 64 << 10;

/// Filled by a call, and emptied when the session has been idle.
pub type Slot = Mutex<Option<SessionState>>;

pub struct SessionState {
    pub mounts: Mounts,
    pub share: Arc<Share>,
    shell: State,
    /// What the volume has.
    pub stored: Durable,
    sandbox: Arc<Sandbox>,
    idle: Idle,
    shell_memory: Claim,
    scratch_memory: Claim,
    unmeasured_bytes: usize,
}

impl SessionState {
    /// Gives `work` the state in `slot`, after loading one if none is there that suits `home`'s options.
    pub fn with<T>(
        slot: &Arc<Slot>,
        home: &Home,
        id: &str,
        share: &Arc<Share>,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut held = lock(slot);
        held.take_if(|state| !Arc::ptr_eq(&state.sandbox, &home.sandbox) && !state.sandbox.starts_like(&home.sandbox));
        let state = match &mut *held {
            Some(state) => state,
            empty => empty.insert(Self::load(Arc::downgrade(slot), home, id, share)?),
        };
        let _busy = state.idle.busy();
        work(state)
    }

    fn load(slot: Weak<Slot>, home: &Home, id: &str, share: &Arc<Share>) -> Result<Self> {
        let stored = home.tenant().volume.with_database(|database| Durable::load(database, id));
        let stored = stored.map_err(|error| home.tenant().failed(error))?;
        let forget = move || {
            // If it is locked, a call has just begun.
            let forgotten = slot.upgrade().and_then(|slot| slot.try_lock().ok()?.take());
            drop(forgotten);
        };
        Ok(Self {
            mounts: home.mount(),
            share: share.clone(),
            shell: State::new(&stored.apply_to(home.sandbox.env.clone()), &stored.cwd),
            stored,
            sandbox: home.sandbox.clone(),
            idle: Idle::new(Duration::from_millis(home.sandbox.limits.idle_ms), forget),
            shell_memory: Claim::empty(share, Resource::Memory),
            scratch_memory: Claim::empty(share, Resource::Memory),
            unmeasured_bytes: 0,
        })
    }

    pub fn shell(&self) -> &State {
        &self.shell
    }

    /// Takes `shell` for the next call to start from, if it fits. `turnover` is what the call left allocated.
    pub fn keep(&mut self, shell: State, turnover: isize) -> std::result::Result<(), Stop> {
        let before = allocated();
        let earlier = std::mem::replace(&mut self.shell, shell);
        self.unmeasured_bytes += turnover.unsigned_abs();
        if self.unmeasured_bytes > MOST_UNMEASURED_BYTES
            && let Err(stop) = self.measure_shell()
        {
            self.shell = earlier;
            return Err(stop);
        }
        drop(earlier);
        if before.wrapping_sub(allocated()) > MOST_UNMEASURED_BYTES as isize {
            // It can only have shrunk.
            _ = self.measure_shell();
        }
        Ok(())
    }

    fn measure_shell(&mut self) -> std::result::Result<(), Stop> {
        let bytes = self.shell.held_bytes();
        if bytes as u64 > self.sandbox.limits.session_bytes() {
            return Err(Stop::OutOfMemory);
        }
        self.unmeasured_bytes = 0;
        let claimed = bytes.saturating_sub(MOST_UNMEASURED_BYTES);
        if self.shell_memory.try_resize(claimed) { Ok(()) } else { Err(Stop::OverShare) }
    }

    pub fn count_scratch(&mut self, bytes: usize) {
        self.scratch_memory.resize(bytes);
    }

    pub fn durable(&self) -> Durable {
        let (initial, exported) = (&self.sandbox.env, self.shell.exported());
        let mut variables = Vec::new();
        for (name, value) in exported.iter().filter(|(name, value)| initial.get(name) != Some(value)) {
            if variables.len() + name.len() + value.len() < MOST_DURABLE_BYTES {
                variables.extend([name, b"=", value, b"\0"].concat());
            }
        }
        for (name, _) in initial.iter().filter(|(name, _)| exported.get(name).is_none()) {
            variables.extend([name, b"\0"].concat());
        }
        Durable { cwd: self.shell.cwd().to_vec(), variables }
    }
}

#[derive(PartialEq, Eq)]
pub struct Durable {
    cwd: Vec<u8>,
    /// `NAME=value` for each that scripts set and `NAME` for each that they unset, ended by NUL. What the host gave is
    /// left out, so that its keys are not stored and a new value takes effect.
    variables: Vec<u8>,
}

impl Durable {
    fn load(database: &Connection, id: &str) -> rusqlite::Result<Self> {
        let mut select = database.prepare_cached("SELECT cwd, variables FROM session WHERE id = ?")?;
        let found = select.query_row([id], |row| Ok(Self { cwd: row.get(0)?, variables: row.get(1)? })).optional()?;
        Ok(found.unwrap_or_else(|| Self { cwd: WORKSPACE.to_vec(), variables: Vec::new() }))
    }

    pub fn store(&self, database: &Connection, id: &str) -> rusqlite::Result<()> {
        let mut replace = database.prepare_cached("REPLACE INTO session VALUES (?, ?, ?)")?;
        replace.execute(params![id, self.cwd, self.variables]).map(drop)
    }

    fn apply_to(&self, mut env: Env) -> Env {
        for variable in self.variables.split_str("\0").filter(|variable| !variable.is_empty()) {
            match variable.split_once_str("=") {
                Some((name, value)) => env.set(name, value),
                None => env.remove(variable),
            }
        }
        env
    }
}
