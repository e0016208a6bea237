//! What a session carries from call to call, and the part of it that survives a restart.

use std::sync::Arc;

use bstr::ByteSlice;
use rusqlite::{Connection, OptionalExtension, params};
use tenantbox_command::Env;
use tenantbox_fs::Mounts;
use tenantbox_shell::State;

use crate::error::Result;
use crate::file_methods::WORKSPACE;
use crate::home::Home;
use crate::sandbox::Sandbox;

pub const SCHEMA: &str = "CREATE TABLE IF NOT EXISTS session (
    id TEXT PRIMARY KEY, cwd BLOB NOT NULL, variables BLOB NOT NULL
) STRICT, WITHOUT ROWID";

pub struct SessionState {
    pub mounts: Mounts,
    pub shell: State,
    /// What the volume has.
    pub stored: Durable,
    sandbox: Arc<Sandbox>,
}

impl SessionState {
    /// Fills `slot`, unless it holds a state that suits `home`'s options.
    pub fn load_into<'a>(slot: &'a mut Option<Self>, home: &Home, id: &str) -> Result<&'a mut Self> {
        let suits =
            |state: &Self| Arc::ptr_eq(&state.sandbox, &home.sandbox) || state.sandbox.starts_like(&home.sandbox);
        slot.take_if(|state| !suits(state));
        match slot {
            Some(state) => Ok(state),
            None => {
                let stored = home.tenant().volume.with_database(|database| Durable::load(database, id));
                let stored = stored.map_err(|error| home.tenant().failed(error))?;
                let shell = State::new(&stored.apply_to(home.sandbox.env.clone()), &stored.cwd);
                Ok(slot.insert(Self { mounts: home.mount(), shell, stored, sandbox: home.sandbox.clone() }))
            }
        }
    }

    pub fn durable(&self) -> Durable {
        let (initial, exported) = (&self.sandbox.env, self.shell.exported());
        let mut variables = Vec::new();
        for (name, value) in exported.iter().filter(|(name, value)| initial.get(name) != Some(value)) {
            variables.extend([name, b"=", value, b"\0"].concat());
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
