//! Takes a machine's changes into the volume. Nothing that it says is trusted.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};

use blake3::Hash;
use tenantbox_fs::{self as fs, Errno, FileKind, Metadata};

use super::archive::{Body, Member, Reader};
use super::ledger::{self, Entry, Ledger, MODE_BITS, Version};
use super::link::{Break, Link};
use super::listing::{Difference, Record};
use super::remarks::{Remark, Remarks};
use super::store::{self, Content, FileReader, Store};

/// A member's headers with the longest names, and its share of an archive's padding.
const MOST_OVERHEAD_BYTES: u64 = 24 << 10;
/// Their paths are in the host's memory, and no quota counts them.
const MOST_UNSAVED: usize = 4096;

pub struct Pull<'a> {
    store: &'a Store,
    ledger: &'a mut Ledger,
    remarks: &'a mut Remarks,
    /// It only learns what an earlier process's machine has, and leaves the volume alone.
    is_survey: bool,
    /// Listed as changed, and yet to come.
    awaited: BTreeMap<Vec<u8>, Record>,
    /// They wait until the rest has come, so that a moved file is not lost with its machine half-way.
    removed: BTreeSet<Vec<u8>>,
    /// More had no room than the ledger can remember.
    has_overflowed: bool,
}

/// What is to be at a path.
enum Arrival {
    Folder,
    File { content: Content, modified: i64 },
    Link(Vec<u8>),
}

impl<'a> Pull<'a> {
    pub fn new(store: &'a Store, ledger: &'a mut Ledger, remarks: &'a mut Remarks, is_survey: bool) -> Self {
        let (awaited, removed) = Default::default();
        Self { store, ledger, remarks, is_survey, awaited, removed, has_overflowed: false }
    }

    /// Takes the folders, and works out what is gone. Only a complete listing can tell that.
    pub fn begin(&mut self, Difference { present, outdated, overlong }: Difference, is_complete: bool) {
        overlong.iter().for_each(|path| self.remarks.add(Remark::Unfit, path));
        let is_gone = |path: &[u8], entry: &Entry| {
            is_complete && (!entry.is_listed || outdated.contains(path)) && !present.contains_key(path)
        };
        let gone = self.ledger.entries.iter().filter(|(path, entry)| is_gone(path, entry));
        let gone: BTreeSet<_> = gone.map(|(path, _)| path.clone()).collect();
        self.ledger.unsaved.retain(|path, _| !outdated.contains(path) && !present.contains_key(path));
        for (path, record) in present {
            if record.kind == FileKind::Directory {
                // It is not looked into, so nothing that a script has put there comes along.
                if !self.is_survey && ledger::is_closed(record.mode) && self.ledger.version(&path).is_none() {
                    self.remarks.add(Remark::Unread, &path);
                }
                self.accept(&path, Version::Folder { mode: record.mode }, &Arrival::Folder);
            } else {
                self.awaited.insert(path, record);
            }
        }
        let is_replaced = |folder: &[u8]| gone.contains(folder) || self.awaited.contains_key(folder);
        self.removed = gone.iter().filter(|path| !self.ledger.is_hidden(path, is_replaced)).cloned().collect();
        for path in &gone {
            self.ledger.entries.entry(path.clone()).and_modify(|entry| entry.is_listed = false);
        }
    }

    /// Reads the archive. Says whether all came that is to come.
    pub fn receive(&mut self, link: &mut Link) -> Result<bool, Break> {
        let most_bytes = self.store.most_moved_bytes();
        let overhead = (self.awaited.len() as u64 + 1) * MOST_OVERHEAD_BYTES;
        let mut input = link.section().take(most_bytes.saturating_add(overhead));
        let is_sound = self.unpack(Reader::new(&mut input)).is_ok();
        _ = io::copy(&mut input, &mut io::sink());
        match input.into_inner().end {
            Some(mark) => Ok(mark?.name() == "packed" && is_sound),
            // The rest could never fit.
            None => Ok(true),
        }
    }

    fn unpack(&mut self, mut archive: Reader<impl Read>) -> io::Result<()> {
        while let Some(Member { path, mode, modified, body }) = archive.next()? {
            let Some(path) = ledger::absolute(&path).filter(|path| self.awaited.contains_key(path)) else { continue };
            let mode = mode & MODE_BITS;
            match body {
                Body::File(size) => self.take_file(&path, mode, modified, size, &mut archive)?,
                Body::HardLink(earlier) => {
                    let Some((size, content)) = self.open_earlier(&earlier) else { continue };
                    self.take_file(&path, mode, modified, size, content)?;
                }
                Body::Symlink(target) => {
                    self.accept(&path, Version::Link { digest: blake3::hash(&target) }, &Arrival::Link(target));
                }
                Body::Other => continue,
            }
            self.awaited.remove(&path);
        }
        Ok(())
    }

    /// Only what the machine has too, so that a link cannot be used to read anything else.
    fn open_earlier(&self, relative: &[u8]) -> Option<(u64, impl Read + use<>)> {
        let path = ledger::absolute(relative)?;
        let metadata = self.store.find(&path).filter(Metadata::is_file)?;
        let file = self.store.open(&path, &metadata).ok()?;
        let is_shared = self.store.version(&path, &metadata).ok()? == self.ledger.version(&path)?;
        is_shared.then(|| (metadata.size, FileReader::new(file).take(metadata.size)))
    }

    fn take_file(&mut self, path: &[u8], mode: u32, modified: i64, size: u64, input: impl Read) -> io::Result<()> {
        let version = |digest: Hash| Version::File { mode, digest };
        if self.is_survey || !self.make_room(path, size) {
            let version = version(store::copy(input, io::sink())?);
            if self.is_survey || self.ledger.version(path) == Some(version) {
                self.note(path, version);
            } else {
                self.refuse(path, Errno::NoSpace, size);
            }
            return Ok(());
        }
        match self.store.gather(size, input)? {
            Ok((content, digest)) => self.accept(path, version(digest), &Arrival::File { content, modified }),
            Err(errno) => self.refuse(path, errno, size),
        }
        Ok(())
    }

    fn make_room(&mut self, path: &[u8], size: u64) -> bool {
        let fits = |store: &Store| store.growth(path, size) <= store.room();
        fits(self.store) || {
            self.remove_all();
            fits(self.store)
        }
    }

    fn accept(&mut self, path: &[u8], version: Version, arrival: &Arrival) {
        if self.is_survey || self.ledger.version(path) == Some(version) {
            return self.note(path, version);
        }
        let found = self.store.find(path);
        let current = found.and_then(|metadata| self.current(path, &metadata));
        if current != Some(version) {
            if found.is_some_and(|metadata| self.is_off_limits(path, &metadata, current)) {
                return self.remarks.add(Remark::Protected, path);
            }
            if found.is_some_and(|metadata| metadata.is_dir()) && version.kind() != FileKind::Directory {
                self.remove_all();
            }
            if let Err(errno) = self.put(path, version, current, arrival) {
                return self.refuse(path, errno, self.awaited.get(path).map_or(0, |record| record.size));
            }
            if found.is_some_and(|metadata| !metadata.is_dir()) && current != self.ledger.version(path) {
                self.remarks.add(Remark::Overwritten, path);
            }
        }
        self.note(path, version);
    }

    fn put(&self, path: &[u8], version: Version, current: Option<Version>, arrival: &Arrival) -> fs::Result<()> {
        self.store.make_folders_above(path)?;
        match (version, current, arrival) {
            (Version::File { mode, digest }, Some(Version::File { digest: old, .. }), _) if digest == old => {
                self.store.files.chmod(path, mode)
            }
            (Version::File { mode, .. }, _, Arrival::File { content, modified }) => {
                self.store.put_file(path, content, mode, *modified)
            }
            (Version::Folder { mode }, ..) => self.store.put_folder(path, mode),
            (.., Arrival::Link(target)) => self.store.put_link(path, target),
            _ => Err(Errno::Invalid),
        }
    }

    /// What the volume has.
    fn current(&self, path: &[u8], metadata: &Metadata) -> Option<Version> {
        let known = self.ledger.entries.get(path).filter(|entry| entry.stamp == Some(metadata.into()));
        known.and_then(|entry| entry.version).or_else(|| self.store.version(path, metadata).ok())
    }

    /// A script that has never seen a protected file cannot mean to replace it.
    fn is_off_limits(&self, path: &[u8], metadata: &Metadata, current: Option<Version>) -> bool {
        self.store.is_protected(path, metadata) && (current.is_none() || current != self.ledger.version(path))
    }

    fn note(&mut self, path: &[u8], version: Version) {
        let entry = self.ledger.entries.entry(path.to_vec()).or_default();
        if entry.version != Some(version) {
            // No stamp is taken, since another session may already have written over it.
            *entry = Entry { version: Some(version), stamp: None, is_scripts: !self.is_survey, ..*entry };
        }
    }

    fn refuse(&mut self, path: &[u8], errno: Errno, size: u64) {
        if errno != Errno::NoSpace {
            return self.remarks.add(Remark::Unfit, path);
        }
        self.remarks.add(Remark::NoRoom, path);
        if self.ledger.unsaved.len() < MOST_UNSAVED {
            self.ledger.unsaved.insert(path.to_vec(), size);
        } else {
            self.has_overflowed = true;
        }
    }

    fn remove_all(&mut self) {
        for path in std::mem::take(&mut self.removed).into_iter().rev() {
            // What may never have reached the machine was not removed by a script.
            if let (Some(known), Some(found)) = (self.ledger.version(&path), self.store.find(&path)) {
                let current = self.current(&path, &found);
                // A folder stays if it holds what the machine never had.
                if !self.is_off_limits(&path, &found, current)
                    && self.store.remove(&path).is_ok()
                    && !found.is_dir()
                    && current != Some(known)
                {
                    self.remarks.add(Remark::Overwritten, &path);
                }
            }
            self.ledger.entries.remove(&path);
        }
    }

    /// For when all has come that is to come. Says whether the ledger accounts for all of it.
    pub fn finish(mut self) -> bool {
        self.remove_all();
        for (path, Record { size, .. }) in std::mem::take(&mut self.awaited) {
            if self.is_survey {
                self.ledger.entries.insert(path, Entry::default());
            } else if self.store.growth(&path, size) > self.store.room() {
                self.refuse(&path, Errno::NoSpace, size);
            } else {
                self.remarks.add(Remark::Unread, &path);
            }
        }
        !self.has_overflowed
    }
}
