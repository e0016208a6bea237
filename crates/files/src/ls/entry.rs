//! One name in a listing, and the order of several.

use std::cmp::Reverse;

use bstr::ByteSlice;
use tenantbox_command::Files;
use tenantbox_command::fs::{FileKind, Metadata};
use tenantbox_format::version;

use super::options::{Layout, Options, Order};
use crate::escape;

pub struct Entry {
    pub name: Vec<u8>,
    pub kind: FileKind,
    /// Absent if it is not needed, or cannot be had.
    pub metadata: Option<Metadata>,
    pub link: Option<Box<Link>>,
}

pub struct Link {
    pub target: Vec<u8>,
    pub metadata: Option<Metadata>,
}

impl Entry {
    pub fn bare(name: Vec<u8>, kind: FileKind) -> Self {
        Self { name, kind, metadata: None, link: None }
    }

    pub fn described(name: Vec<u8>, metadata: Metadata) -> Self {
        Self { name, kind: metadata.kind, metadata: Some(metadata), link: None }
    }

    /// Reads the symlink at `path`, if this is one and the options show or sort by where it leads.
    pub fn with_link(mut self, files: &Files, path: &[u8], options: &Options) -> Self {
        if self.kind == FileKind::Symlink && (options.layout == Layout::Long || options.groups_directories) {
            self.link =
                files.read_link(path).ok().map(|target| Box::new(Link { target, metadata: files.stat(path).ok() }));
        }
        self
    }

    pub fn is_dir(&self) -> bool {
        self.kind == FileKind::Directory
    }

    fn leads_to_directory(&self) -> bool {
        self.is_dir() || self.link.as_ref().and_then(|link| link.metadata).is_some_and(|target| target.is_dir())
    }

    fn extension(&self) -> &[u8] {
        self.name.rfind_byte(b'.').map_or(&[], |dot| &self.name[dot..])
    }
}

/// Each pass is stable, so the last one counts most.
pub fn sort(entries: &mut [Entry], options: &Options) {
    if options.order == Order::Unsorted {
        return;
    }
    entries.sort_by(|left, right| left.name.cmp(&right.name));
    match options.order {
        Order::Name | Order::Unsorted => {}
        Order::Time => entries.sort_by_key(|entry| Reverse(entry.metadata.as_ref().map(|it| options.time.of(it)))),
        Order::Size => entries.sort_by_key(|entry| Reverse(entry.metadata.as_ref().map(|it| it.size))),
        Order::Extension => entries.sort_by(|left, right| left.extension().cmp(right.extension())),
        Order::Version => entries.sort_by_cached_key(|entry| version::key(&entry.name)),
        Order::Width => entries.sort_by_cached_key(|entry| escape::width(&entry.name)),
    }
    if options.is_reversed {
        entries.reverse();
    }
    if options.groups_directories {
        entries.sort_by_key(|entry| !entry.leads_to_directory());
    }
}
