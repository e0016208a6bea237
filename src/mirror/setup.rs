//! Makes a machine ready for orders.

use std::io::BufWriter;
use std::sync::Arc;

use blake3::{Hash, Hasher};
use bstr::ByteSlice;
use tenantbox_command::Env;
use tenantbox_fs::Timestamp;
use tenantbox_machine::quote;

use super::History;
use super::archive::Writer;
use super::command::read_variables;
use super::ledger::Ledger;
use super::link::Break;
use super::order::Order;
use super::push::PIECE_BYTES;
use super::visit::{Failure, Result, Visit, expect, new_nonce};
use crate::error::{Code, Error};
use crate::file_methods::WORKSPACE;
use crate::sandbox::Sandbox;

const SETUP: &str = include_str!("shell/setup.sh");
const LIBRARY: [&str; 3] =
    [include_str!("shell/orders.sh"), include_str!("shell/report.sh"), include_str!("shell/files.sh")];
const MOST_ENVIRONMENT_BYTES: usize = 1 << 20;

pub struct Setup {
    /// Its tools end a record with NUL, so a name may have a newline.
    pub has_gnu_tools: bool,
    /// What its image gives every process.
    pub variables: Env,
    excludes: Vec<String>,
    agent: Hash,
}

impl Visit<'_> {
    pub(super) fn prepare(&mut self) -> Result<()> {
        if self.mirror.sandbox.as_ptr() != Arc::as_ptr(&self.store.sandbox) {
            self.change_home();
        }
        if self.mirror.setup.is_none() {
            let setup = self.install()?;
            self.furnish()?;
            self.mirror.setup = Some(setup);
        }
        if self.mirror.history == History::Unknown {
            (self.mirror.ledger, self.mirror.revision) = (Ledger::default(), None);
            self.survey()?;
            self.mirror.history = History::Known;
        }
        Ok(())
    }

    /// Forgets what only held under the options of the home that called last.
    fn change_home(&mut self) {
        let (mirror, sandbox) = (&mut *self.mirror, &self.store.sandbox);
        (mirror.sandbox, mirror.revision) = (Arc::downgrade(sandbox), None);
        let protected = mirror.ledger.entries.iter_mut().filter(|(path, _)| sandbox.policy.is_protected(path));
        protected.for_each(|(_, entry)| entry.stamp = None);
        if mirror.setup.take_if(|setup| setup.excludes != self.choice.excludes.given).is_some() {
            mirror.history = History::Unknown;
        }
        mirror.setup.take_if(|setup| setup.agent != digest_of_agent(sandbox));
    }

    fn install(&self) -> Result<Setup> {
        let is_found = if self.mirror.history == History::Blank { "" } else { "1" };
        let mut link = self.open(&new_nonce()?, &format!("is_found={is_found}\n{}", without_comments(SETUP)));
        let workspace = format!("workspace={}\n", quote(&self.machine.folders().workspace));
        _ = link.send(workspace + &without_comments(&LIBRARY.concat()) + &self.choice.excludes.shell_functions());
        link.end_input();
        let mark = link.mark()?;
        if mark.name() == "lacks" {
            let cure = "Use an image that has sh, tar and the basic commands, as coreutils or busybox give them.";
            let message = format!("The sandbox has no {} command. {cure}", mark.word(1));
            return Err(Failure::Spoiled(Error::new(Code::Unsupported, message)));
        }
        let (variables, end) = link.collect(MOST_ENVIRONMENT_BYTES)?;
        if (mark.name(), end.name()) != ("ready", "end") {
            return Err(Break::Garbled.into());
        }
        link.release();
        Ok(Setup {
            has_gnu_tools: mark.word(1) == "gnu",
            variables: read_variables(&variables),
            excludes: self.choice.excludes.given.clone(),
            agent: digest_of_agent(&self.store.sandbox),
        })
    }

    /// Copies the agent's files to `/agent`, or to `~/.agent` where that cannot be had.
    fn furnish(&mut self) -> Result<()> {
        let (files, folders) = (&self.store.sandbox.agent_files, self.machine.folders());
        if files.is_empty() {
            return Ok(());
        }
        let (nonce, in_home) = (new_nonce()?, format!("{}/.agent", folders.home));
        // A machine that has no /workspace shares its root with others.
        let first = if folders.workspace.as_bytes() == WORKSPACE { "/agent" } else { &in_home };
        let mut link = self.give(&nonce, Order::default().call("furnish", &[first.as_bytes(), in_home.as_bytes()]))?;
        let mut archive = Writer(BufWriter::with_capacity(PIECE_BYTES, &mut link));
        let packed = files.iter().try_for_each(|(path, content)| {
            let (name, now) = (path.replacen("/agent", ".", 1), Timestamp::now().seconds());
            let mode = if content.starts_with(b"#!") { 0o555 } else { 0o444 };
            archive.file(&name, mode, now, content.len() as u64, &content[..])
        });
        _ = packed.and_then(|()| archive.seal(&nonce));
        link.end_input();
        if expect(&mut link, "furnished")?.word(1) != "/agent" {
            self.remarks.say("this sandbox cannot have /agent, so the agent's files are in ~/.agent");
        }
        expect(&mut link, "end")?;
        link.release();
        Ok(())
    }
}

fn digest_of_agent(sandbox: &Sandbox) -> Hash {
    let mut hasher = Hasher::new();
    for (path, content) in sandbox.agent_files.iter() {
        hasher.update(blake3::hash(path).as_bytes()).update(blake3::hash(content).as_bytes());
    }
    hasher.finalize()
}

fn without_comments(script: &str) -> String {
    let lines = script.lines().map(str::trim_start).filter(|line| !line.is_empty() && !line.starts_with("# "));
    lines.flat_map(|line| [line, "\n"]).collect()
}
