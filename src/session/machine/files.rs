//! A session's file methods, where it has a machine. What is synced is taken from the volume, and the rest from there.

use std::cell::RefCell;
use std::rc::Rc;

use bstr::ByteSlice;
use tenantbox_budget::Interrupt;
use tenantbox_fs::{Errno, Files, path};

use super::{Setback, Trip, at_most_twice};
use crate::error::{Code, Error, Result};
use crate::file_methods::{FileEntry, Listing, is_in_workspace};
use crate::guard::Guard;
use crate::machines::Fleet;
use crate::mirror::{Failure, Visit};
use crate::redact::Redactor;
use crate::session::files::Disk;
use crate::session::{Call, FileRequest, FileResponse};

const MOST_LINKS: usize = 40;

pub fn access_files(call: &Call, fleet: &Fleet, request: FileRequest, interrupt: &Interrupt) -> Result<FileResponse> {
    let (mut trip, redactor) = (Trip::new(call, fleet), &call.home.sandbox.redactor);
    trip.catch_up()?;
    match trip.locate(request.path()) {
        None => call.access_files(request, redactor),
        Some(path) => {
            call.access_disk(request, redactor, |guard| OnMachine { trip: trip.into(), guard, path, interrupt })
        }
    }
}

impl Trip<'_> {
    /// Where the path leads, if only the machine has that place.
    fn locate(&self, path: &[u8]) -> Option<Vec<u8>> {
        let is_synced = |path: &[u8]| is_in_workspace(path) && !self.fleet.choice.excludes.contains(path);
        let resolved = resolve(&self.store.files, path, is_synced);
        let normal = path::normalize(&resolved);
        let is_agents =
            !self.store.sandbox.agent_files.is_empty() && path::components(&normal).next() == Some(b"agent");
        (!is_synced(&normal) && !is_agents).then_some(resolved)
    }
}

/// Follows the volume's links for as long as the path stays among those that are synced.
fn resolve(files: &Files, path: &[u8], is_synced: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    let names_of = |path: &[u8]| path::components(path).rev().map(<[u8]>::to_vec).collect::<Vec<_>>();
    let (mut reached, mut names, mut links) = (b"/".to_vec(), names_of(path), 0);
    while let Some(name) = names.pop() {
        let next = path::normalize(&path::join(&reached, &name));
        if next != b"/" && !is_synced(&next) {
            return names.iter().rev().fold(next, |path, name| path::join(&path, name));
        }
        match files.read_link(&next) {
            Ok(target) if links < MOST_LINKS => {
                links += 1;
                names.extend(names_of(&target));
                reached.truncate(if target.starts_with(b"/") { 1 } else { reached.len() });
            }
            _ => reached = next,
        }
    }
    reached
}

/// The file of one request.
struct OnMachine<'a> {
    trip: RefCell<Trip<'a>>,
    guard: Rc<Guard>,
    path: Vec<u8>,
    /// By which a close ends the wait for a machine.
    interrupt: &'a Interrupt,
}

impl OnMachine<'_> {
    fn visit<T>(&self, work: impl Fn(&mut Visit) -> std::result::Result<T, Failure>) -> Result<T> {
        let trip = &mut *self.trip.borrow_mut();
        at_most_twice(|| {
            let mut in_use = trip.acquire(self.interrupt).map_err(Setback::Final)?;
            trip.visit(in_use.running(), &work).map_err(|failure| trip.diagnose(in_use, failure))
        })
        .map_err(|error| if error.code == Code::NotFound { self.kept_out(trip).unwrap_or(error) } else { error })
    }

    /// A listing of the workspace shows the volume's excluded files, so their absence needs a reason.
    fn kept_out(&self, trip: &Trip) -> Option<Error> {
        let path = path::normalize(&self.path);
        let cure = "Take its name out of that list, or use home.volume.";
        (is_in_workspace(&path) && trip.store.find(&path).is_some()).then(|| {
            let cause = "is stored, but sandbox.syncExclude keeps it out of this sandbox";
            Error::new(Code::NotFound, format_args!("{} {cause}. {cure}", path.as_bstr()))
        })
    }
}

impl Disk for OnMachine<'_> {
    fn read(&self, path: &[u8], most_bytes: u64, cure: &str) -> Result<Vec<u8>> {
        let content = self.visit(|visit| visit.read_file(&self.path, most_bytes.saturating_add(1)))?;
        let normal = path::normalize(&self.path);
        if self.guard.sandbox.policy.is_protected(&normal) {
            tenantbox_fs::Guard::block_read(&*self.guard, &normal);
            return Err(Error::file(path, Errno::PermissionDenied));
        }
        if content.len() as u64 > most_bytes {
            let message = format!("{} has more than the limit of {most_bytes} bytes. {cure}", path.as_bstr());
            return Err(Error::new(Code::TooLarge, message));
        }
        Ok(content)
    }

    fn write(&self, _: &[u8], content: &[u8]) -> Result<()> {
        self.visit(|visit| visit.write_file(&self.path, content))
    }

    fn list(&self, listing: &Listing, redactor: &Redactor) -> Result<Vec<FileEntry>> {
        let top = path::normalize(&self.path);
        let mut found = self.visit(|visit| visit.list_files(&self.path, listing.depth))?;
        found.sort_by(|(left, _), (right, _)| path::components(left).cmp(path::components(right)));
        let entries = found.iter().map(|(within, record)| {
            let path = if within.is_empty() { top.clone() } else { path::join(&top, within) };
            FileEntry::new(&path, record.kind, record.size, record.mode, record.modified.saturating_mul(1000), redactor)
        });
        Ok(entries.collect())
    }
}
