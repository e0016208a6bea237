//! Asks the host before a command runs. The question travels as the start of a custom command that has no name.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use bstr::ByteSlice;
use tenantbox_budget::{Budget, Mailbox, Stop, uncharged};
use tenantbox_command::CommandGuard;
use tenantbox_fs::Files;

use super::bash::Host;
use super::call::Call;
use super::custom::{Invocation, Request, adopt};
use crate::guard::{Blocked, Guard};

/// The guard, and after it the host's `approve`, which can therefore allow nothing that the guard refuses.
pub struct Approving {
    pub guard: Rc<Guard>,
    pub call: Arc<Call>,
    pub host: Arc<dyn Host>,
    pub budget: Budget,
}

impl CommandGuard for Approving {
    fn check(&self, argv: &[Vec<u8>], files: &Files) -> Result<(), Stop> {
        self.guard.check_command(argv, files)?;
        let Some(command) = argv.first().filter(|command| self.guard.sandbox.policy.needs_approval(command)) else {
            return Ok(());
        };
        if let Err(cause) = self.ask(argv, files)? {
            let cause = if cause.is_empty() { "Do without it, or ask the user." } else { &cause };
            return self
                .guard
                .enforce(Err(Blocked::policy(format_args!("{} was not approved. {cause}", command.as_bstr()))));
        }
        self.call.record(self.call.entry("approval", &bstr::join(" ", argv)));
        Ok(())
    }

    fn check_variables(&self, argv: &[Vec<u8>], variables: &dyn Fn() -> Vec<Vec<u8>>) -> Result<(), Stop> {
        self.guard.check_variables(argv, variables)
    }
}

impl Approving {
    /// The inner error is why the host said no. A callback that throws has said no.
    fn ask(&self, argv: &[Vec<u8>], files: &Files) -> Result<Result<(), String>, Stop> {
        let redactor = &self.guard.sandbox.redactor;
        let mailbox = Mailbox::new(&self.budget);
        let question = || Invocation {
            name: String::new(),
            args: argv.iter().map(|word| redactor.text(&word[..])).collect(),
            cwd: redactor.text(files.cwd()),
            env: BTreeMap::new(),
            requests: mailbox.sender(),
        };
        let number = uncharged(|| self.host.start_command(question()));
        let reply = mailbox.receive();
        uncharged(|| self.host.end_command(number, reply.is_ok()));
        Ok(match reply? {
            Request::Finish(outcome) => adopt(outcome).map(drop),
            _ => Err(String::new()),
        })
    }
}
