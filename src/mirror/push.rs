//! Brings a machine's workspace up to the volume's.

use std::collections::HashSet;
use std::io::{self, BufWriter, Read};

use blake3::Hasher;
use tenantbox_fs::{Errno, FileKind, Metadata, Timestamp, path};

use super::Mirror;
use super::archive::Writer;
use super::ledger::{Entry, Ledger, MODE_BITS, Stamp, Version, relative};
use super::link::Link;
use super::order::Order;
use super::remarks::{Remark, Remarks};
use super::store::{FileReader, Hashing, Store};
use crate::error::{Code, Error, Result};
use crate::file_methods::WORKSPACE;

pub const PIECE_BYTES: usize = 64 << 10;
/// The ledger is in the host's memory, outside any call's limit.
const MOST_LEDGER_BYTES: usize = 128 << 20;
const ENTRY_BYTES: usize = 256;

#[derive(Default)]
pub struct Push {
    /// Gone from the volume, or to make way for another kind of file.
    removed: Vec<Vec<u8>>,
    /// Each folder before its content.
    sent: Vec<Parcel>,
    oversized: Vec<Vec<u8>>,
    /// Folders that their owner may not change, as the machine has them now and as it is to have them.
    locked_before: Vec<Vec<u8>>,
    locked_after: Vec<(Vec<u8>, u32)>,
    /// The ledger's new entries, which hold once the machine has unpacked all.
    delivered: Vec<(Vec<u8>, Entry)>,
    takes_exact_times: bool,
}

struct Parcel {
    path: Vec<u8>,
    metadata: Metadata,
    /// The time of a file that replaces another. It must look newer than what was built from that, even after an undo.
    renewed: Option<Timestamp>,
}

impl Push {
    /// Compares the volume with the ledger.
    pub fn plan(store: &Store, mirror: &mut Mirror, is_synced: impl Fn(&[u8]) -> bool) -> Result<Self> {
        let mut push = Self { takes_exact_times: mirror.has_gnu_tools(), ..Self::default() };
        let ledger = &mut mirror.ledger;
        let found = walk(store, is_synced)?;
        let mut kept = HashSet::with_capacity(found.len());
        let (mut allowance, largest) = (store.most_moved_bytes(), store.most_moved_bytes() / 2);
        for (path, metadata) in &found {
            if metadata.is_dir() && is_locked(metadata.mode) {
                push.locked_after.push((relative(path), metadata.mode & MODE_BITS));
            }
            let entry = ledger.entries.get_mut(path);
            let known = entry.as_ref().and_then(|entry| entry.version);
            if entry.is_some_and(|entry| is_current(store, path, metadata, entry)) {
                kept.insert(&path[..]);
            } else if store.is_protected(path, metadata) {
                continue;
            } else if metadata.is_file() && metadata.size > allowance.min(largest) {
                push.oversized.push(path.clone());
            } else {
                allowance = allowance.saturating_sub(if metadata.is_file() { metadata.size } else { 0 });
                // tar replaces a file by a file. A folder that is in doubt may hold what is excluded.
                if known.map_or(metadata.is_dir(), |known| known.kind() == metadata.kind) {
                    kept.insert(&path[..]);
                }
                let replaces = metadata.is_file() && known.is_some();
                let renewed = mirror.reported_at.filter(|_| replaces).map(|time| time.max(metadata.modified));
                push.sent.push(Parcel { path: path.clone(), metadata: *metadata, renewed });
            }
        }
        for (path, entry) in &ledger.entries {
            if matches!(entry.version, Some(Version::Folder { mode }) if is_locked(mode)) {
                push.locked_before.push(relative(path));
            }
            if !kept.contains(&path[..]) {
                push.removed.push(path.clone());
            }
        }
        Ok(push)
    }

    /// Whether it would replace or remove a file that the machine has.
    pub fn overwrites(&self) -> bool {
        !self.removed.is_empty() || self.sent.iter().any(|parcel| parcel.renewed.is_some())
    }

    /// All that it will touch is in doubt until [`settle`](Self::settle).
    pub fn begin(&self, ledger: &mut Ledger, remarks: &mut Remarks) {
        self.oversized.iter().for_each(|path| remarks.add(Remark::Unsent, path));
        for path in &self.removed {
            ledger.entries.insert(path.clone(), Entry::default());
        }
        for Parcel { path, .. } in &self.sent {
            let entry = ledger.entries.entry(path.clone()).or_default();
            *entry = Entry { is_listed: entry.is_listed, ..Entry::default() };
        }
    }

    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.sent.is_empty()
    }

    pub fn has_archive(&self) -> bool {
        !self.sent.is_empty()
    }

    pub fn add_to(&self, order: &mut Order) {
        if self.is_empty() {
            return;
        }
        order.call_on_all("chmod u+rwx", &self.locked_before);
        let removed: HashSet<_> = self.removed.iter().map(Vec::as_slice).collect();
        let topmost = self.removed.iter().filter(|path| !removed.contains(path::dirname(path)));
        order.call_on_all("remove", &topmost.map(|path| relative(path)).collect::<Vec<_>>());
        if self.has_archive() {
            order.call("unpack", &[]);
        }
        for (path, mode) in self.locked_after.iter().rev() {
            order.call(&format!("chmod {mode:o}"), &[path]);
        }
    }

    /// A failure of the link is for its next read to tell.
    pub fn send(&mut self, store: &Store, link: &mut Link, nonce: &str) -> Result<()> {
        let mut archive = Writer(BufWriter::with_capacity(PIECE_BYTES, link));
        let sent = self.sent.iter().try_for_each(|parcel| {
            if let Some(version) = pack(store, parcel, self.takes_exact_times, &mut archive)? {
                let entry =
                    Entry { version: Some(version), stamp: Some((&parcel.metadata).into()), ..Entry::default() };
                self.delivered.push((parcel.path.clone(), entry));
            }
            Ok(())
        });
        match sent.and_then(|()| archive.seal(nonce)) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::file(WORKSPACE, Errno::Io)),
            _ => Ok(()),
        }
    }

    /// For when the machine has done it all. `is_rebased` says that it has since made a listing to compare with.
    pub fn settle(self, ledger: &mut Ledger, is_rebased: bool) {
        for path in &self.removed {
            ledger.entries.remove(path);
            ledger.unsaved.remove(path);
        }
        for (path, new) in self.delivered {
            ledger.unsaved.remove(&path);
            let entry = ledger.entries.entry(path).or_default();
            *entry = Entry { is_listed: entry.is_listed || is_rebased, ..new };
        }
    }
}

fn is_locked(mode: u32) -> bool {
    mode & 0o700 != 0o700
}

/// Whether the machine has what the volume has, and may keep it.
fn is_current(store: &Store, path: &[u8], metadata: &Metadata, entry: &mut Entry) -> bool {
    let stamp = Some(Stamp::from(metadata));
    if entry.stamp != stamp
        && entry.version.is_some()
        && (entry.is_scripts || !store.is_protected(path, metadata))
        && store.version(path, metadata).ok() == entry.version
    {
        entry.stamp = stamp;
    }
    entry.stamp == stamp
}

/// `None` if another session has replaced it meanwhile, which the next push will see.
fn pack(
    store: &Store,
    Parcel { path, metadata, renewed }: &Parcel,
    takes_exact_times: bool,
    archive: &mut Writer<impl io::Write>,
) -> io::Result<Option<Version>> {
    let (name, mode, modified) = (relative(path), metadata.mode & MODE_BITS, metadata.modified.seconds());
    match metadata.kind {
        FileKind::Directory => archive.folder(&name, mode | 0o700, modified).map(|()| Some(Version::Folder { mode })),
        FileKind::Symlink => {
            let Ok(target) = store.files.read_link(path) else { return Ok(None) };
            archive.link(&name, &target, modified).map(|()| Some(Version::Link { digest: blake3::hash(&target) }))
        }
        _ => {
            let Ok(file) = store.open(path, metadata) else { return Ok(None) };
            let input = FileReader::new(file).chain(io::repeat(0)).take(metadata.size);
            let mut content = Hashing { input, hasher: Hasher::new() };
            if let Some(time) = renewed.filter(|_| takes_exact_times) {
                archive.exact_time(time)?;
            }
            let modified = renewed.map_or(modified, |time| time.seconds() + 1);
            archive.file(&name, mode, modified, metadata.size, &mut content)?;
            Ok(Some(Version::File { mode, digest: content.hasher.finalize() }))
        }
    }
}

/// All that is synced, each folder before its content.
fn walk(store: &Store, is_synced: impl Fn(&[u8]) -> bool) -> Result<Vec<(Vec<u8>, Metadata)>> {
    let (mut found, mut bytes) = (Vec::new(), 0);
    let mut folders = vec![WORKSPACE.to_vec()];
    while let Some(folder) = folders.pop() {
        for entry in unless_gone(&folder, store.files.read_dir(&folder))?.unwrap_or_default() {
            let path = path::join(&folder, &entry.name);
            if !is_synced(&path) {
                continue;
            }
            let Some(metadata) = unless_gone(&path, store.files.lstat(&path))? else { continue };
            bytes += path.len() + ENTRY_BYTES;
            if bytes > MOST_LEDGER_BYTES {
                let cure = "Remove some, or name their folders in sandbox.syncExclude.";
                return Err(Error::new(Code::TooLarge, format_args!("/workspace has too many files to sync. {cure}")));
            }
            folders.extend(metadata.is_dir().then(|| path.clone()));
            found.push((path, metadata));
        }
    }
    Ok(found)
}

/// Other sessions go on during a walk.
fn unless_gone<T>(path: &[u8], outcome: tenantbox_fs::Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(errno @ Errno::Io) => Err(Error::file(path, errno)),
        other => Ok(other.ok()),
    }
}
