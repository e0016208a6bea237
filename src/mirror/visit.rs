//! One call's use of a machine, and the way that its orders get there.

use std::sync::Arc;

use bstr::ByteSlice;
use tenantbox_machine::container::excerpt;
use tenantbox_machine::{Machine, quote, random_name};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use super::link::{Break, Link};
use super::mark::{MARK_FUNCTION, Mark};
use super::order::Order;
use super::{Mirror, Remarks, Store};
use crate::error::{Code, Error};
use crate::machines::Choice;

/// A shell reads a line byte by byte, so for a longer one a script of its own is quicker.
const LONGEST_LINE_BYTES: usize = 32 << 10;
const MOST_COMPLAINT_BYTES: usize = 4096;

pub type Result<T> = std::result::Result<T, Failure>;

pub enum Failure {
    Link(Break),
    /// A script has removed the library. Nothing of the order was done.
    Lost,
    /// It runs, but is of no more use.
    Spoiled(Error),
    /// It says nothing against the machine.
    Other(Error),
}

impl From<Break> for Failure {
    fn from(cause: Break) -> Self {
        Self::Link(cause)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

pub struct Visit<'a> {
    pub machine: &'a Arc<dyn Machine>,
    pub mirror: &'a mut Mirror,
    pub choice: &'a Choice,
    pub store: &'a Store,
    pub remarks: &'a mut Remarks,
    pub runtime: &'a Handle,
    pub abort: &'a CancellationToken,
}

impl Visit<'_> {
    pub(super) fn open(&self, nonce: &str, script: &str) -> Link {
        let state = quote(&self.machine.folders().state);
        let script = format!("nonce={nonce} state={state}; {MARK_FUNCTION}; {script}");
        let mut link = Link::open(self.runtime, self.machine, nonce, script);
        link.give_up_on(self.abort);
        link
    }

    /// The link's input is left open, for what the order is to read.
    pub(super) fn give(&self, nonce: &str, order: &Order) -> Result<Link> {
        let mut line = order.line();
        if line.len() > LONGEST_LINE_BYTES {
            let mut link = self.open(nonce, r#"mkdir -p "$state" && cat >"$state/order" && mark end || mark failed"#);
            _ = link.send(std::mem::replace(&mut line, b"staged\n".into()));
            link.end_input();
            expect(&mut link, "end")?;
            link.release();
        }
        let script = r#"if [ -s "$state/library" ] && [ -s "$state/hooks" ]; then . "$state/library"; serve; else mark lost; fi"#;
        let mut link = self.open(nonce, script);
        _ = link.send(line);
        Ok(link)
    }

    /// Does `work` on a machine that has the library.
    pub(super) fn with_library<T>(&mut self, mut work: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        self.prepare()?;
        match work(self) {
            Err(Failure::Lost) => {
                self.mirror.setup = None;
                self.prepare()?;
                work(self)
            }
            outcome => outcome,
        }
    }
}

pub fn new_nonce() -> Result<String> {
    random_name().map_err(|error| Failure::Other(error.into()))
}

pub fn expect(link: &mut Link, name: &str) -> Result<Mark> {
    let mark = next_mark(link)?;
    if mark.name() == name { Ok(mark) } else { Err(Break::Garbled.into()) }
}

/// Fails at a mark that says that the order could not be carried out.
pub fn next_mark(link: &mut Link) -> Result<Mark> {
    let mark = link.mark().inspect_err(|cause| {
        tracing::debug!(?cause, stderr = excerpt(&link.complaint().to_str_lossy()), "an order broke off");
    })?;
    match mark.name() {
        "lost" => Err(Failure::Lost),
        "failed" => {
            let said = link.collect(MOST_COMPLAINT_BYTES).map(|(said, _)| said).unwrap_or_default();
            let cause = excerpt(said.lines().next().unwrap_or(b"it gave no reason").to_str_lossy().as_ref());
            let message = format!("The sandbox could not take its files: {cause}. Check that its disk has room.");
            Err(Failure::Spoiled(Error::new(Code::ResourceLimit, message)))
        }
        _ => Ok(mark),
    }
}
