//! Running a session's call, and what carries over to the next.

use std::sync::Arc;

use tenantbox_command::{Env, Process, Status};

use crate::exec::{Functions, Text};
use crate::name::{Name, known};
use crate::shell::{Origin, Shell};
use crate::source::Source;
use crate::variables::{ScopeKind, Variables, Where};

/// A shell between two calls: its variables, functions and working directory. Cheap to clone.
#[derive(Clone)]
pub struct State {
    variables: Variables,
    functions: Functions,
    cwd: Arc<[u8]>,
}

impl State {
    pub fn new(env: &Env, cwd: &[u8]) -> Self {
        let mut variables = Variables::inheriting(env);
        variables.share();
        Self { variables, functions: Functions::default(), cwd: cwd.into() }
    }

    pub fn cwd(&self) -> &[u8] {
        &self.cwd
    }

    pub fn set_cwd(&mut self, cwd: &[u8]) {
        self.cwd = cwd.into();
    }

    /// About how much memory the variables and functions take. It walks all of them.
    pub fn held_bytes(&self) -> usize {
        self.variables.held_bytes() + self.functions.held_bytes()
    }

    /// Without those that each shell sets for itself.
    pub fn exported(&self) -> Env {
        let is_own = |name: &[u8]| [&known::PWD, &known::SHLVL].iter().any(|own| own.as_bytes() == name);
        let mut variables = self.variables.clone();
        variables
            .exported()
            .iter()
            .filter(|(name, _)| !is_own(name))
            .map(|(name, value)| (name.into(), value.into()))
            .collect()
    }
}

/// Runs `script` as a script file would run, from `state`. Call it inside `tenantbox_budget::run`.
///
/// It starts in the state's directory, or if that is gone, in the process's. The process's environment is exported
/// for this call only. The state comes back however the script ends, and its background jobs may still be running.
pub fn run<'a>(script: impl Into<Source<'a>>, state: State, mut process: Process) -> (Status, State) {
    let has_entered = process.files.chdir(&state.cwd).is_ok();
    let call_env = std::mem::take(&mut process.env);
    let mut shell = Shell::new(process, b"bash", Origin::File, state.variables);
    shell.functions = state.functions;
    shell.budget.task_id().into_iter().for_each(|task| shell.pid.own(task));
    shell.settle_in(if has_entered { state.cwd } else { shell.cwd.clone() });

    let has_call_env = call_env.iter().next().is_some();
    if has_call_env {
        shell.variables.push_scope(ScopeKind::Call);
        for (name, value) in call_env.iter() {
            shell.variables.export(&Name::new(name), Where::Innermost(ScopeKind::Call), value);
        }
    }
    let status = shell
        .finish(|shell| shell.run_source(script.into(), Text::Script, None))
        .unwrap_or_else(|stop| stop.exit_status());
    if has_call_env {
        shell.variables.pop_scope();
    }
    shell.variables.settle();
    (status, State { variables: shell.variables, functions: shell.functions, cwd: shell.cwd })
}
