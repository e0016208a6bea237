//! One running transfer: how far it has come, and whether it must stop.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use serde::Serialize;
use tenantbox_budget::{self as budget, Budget, Interrupt, Limits, Stop, uncharged};

use crate::diagnostics::describe_panic;
use crate::error::{Code, Error, Result};

/// Content streams through. The memory is for what grows with a tree: one folder's names, and the hard links.
const LIMITS: Limits = Limits { timeout: Duration::MAX, memory_bytes: 512 << 20 };
const REPORT_INTERVAL: Duration = Duration::from_millis(100);
const MOST_SKIPPED_LISTED: usize = 1000;

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    entries: u64,
    bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    total_bytes: Option<u64>,
}

#[derive(Serialize, utoipa::ToSchema)]
pub struct Summary {
    entries: u64,
    bytes: u64,
    skipped: Vec<Skipped>,
}

#[derive(Serialize, utoipa::ToSchema)]
struct Skipped {
    path: String,
    reason: &'static str,
}

pub type Report = Box<dyn Fn(Progress) + Send>;

pub struct Job {
    budget: Budget,
    progress: Cell<Progress>,
    skipped: RefCell<Vec<Skipped>>,
    report: Report,
    next_report: Cell<Instant>,
}

impl Job {
    pub fn run(
        interrupt: Interrupt,
        report: Report,
        work: impl FnOnce(&Self) -> Result<()> + 'static,
    ) -> Result<Summary> {
        let outcome = budget::run(LIMITS, interrupt, |budget| {
            let next_report = Cell::new(Instant::now());
            let job = Self { budget, progress: Cell::default(), skipped: RefCell::default(), report, next_report };
            work(&job).map(|()| job.summarize())
        });
        match outcome {
            // A stop that came after the last step has stopped nothing.
            (Some(Ok(summary)), _) => Ok(summary),
            (Some(Err(error)), None) => Err(error),
            (_, stop) => Err(stopped(stop.unwrap_or(Stop::Panicked))),
        }
    }

    fn summarize(self) -> Summary {
        let progress @ Progress { entries, bytes, total_bytes } = self.progress.get();
        (self.report)(Progress { total_bytes: total_bytes.and(Some(bytes)), ..progress });
        Summary { entries, bytes, skipped: self.skipped.take() }
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    pub fn poll(&self) -> Result<()> {
        self.budget.poll().map_err(stopped)
    }

    pub fn expect_bytes(&self, total: u64) {
        self.progress.update(|progress| Progress { total_bytes: Some(total), ..progress });
    }

    pub fn count_bytes(&self, bytes: u64) -> Result<()> {
        self.advance(|progress| Progress { bytes: progress.bytes.saturating_add(bytes), ..progress })
    }

    pub fn count_entry(&self) -> Result<()> {
        self.advance(|progress| Progress { entries: progress.entries + 1, ..progress })
    }

    fn advance(&self, step: impl FnOnce(Progress) -> Progress) -> Result<()> {
        self.progress.update(step);
        let now = Instant::now();
        if now >= self.next_report.get() {
            self.next_report.set(now + REPORT_INTERVAL);
            // The event is freed on the event loop's thread.
            uncharged(|| (self.report)(self.progress.get()));
        }
        self.poll()
    }

    pub fn skip(&self, name: &[u8], reason: &'static str) {
        let mut skipped = self.skipped.borrow_mut();
        if skipped.len() < MOST_SKIPPED_LISTED {
            skipped.push(Skipped { path: name.to_str_lossy().into(), reason });
        }
    }
}

pub fn stopped(stop: Stop) -> Error {
    match stop {
        Stop::Aborted => {
            Error::new(Code::Closed, "The transfer was aborted, or its home was closed. Nothing has changed.")
        }
        Stop::Panicked => Error::new(Code::Unsupported, describe_panic()),
        _ => Error::new(Code::ResourceLimit, format_args!("The transfer stopped: {stop}. Move the files in parts.")),
    }
}
