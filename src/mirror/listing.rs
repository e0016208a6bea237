//! Reads the records that `shell/report.sh` prints.

use std::collections::{BTreeMap, BTreeSet};

use bstr::ByteSlice;
use tenantbox_fs::FileKind;

use super::ledger;

pub const MOST_LISTING_BYTES: usize = 64 << 20;
/// The volume takes no longer one.
const LONGEST_PATH_BYTES: usize = 4096;

#[derive(Clone, Copy)]
pub struct Record {
    pub kind: FileKind,
    pub mode: u32,
    pub size: u64,
    /// In seconds since 1970.
    pub modified: i64,
}

impl Record {
    /// With its path, which has no `./` in front.
    pub fn read(line: &[u8]) -> Option<(Self, &[u8])> {
        let (words, path) = line.split_once_str("/")?;
        let mut words = words.to_str().ok()?.split_whitespace();
        let (kind, permissions) = words.next()?.trim_start_matches('+').as_bytes().split_first()?;
        let kind = match kind {
            b'-' => FileKind::File,
            b'd' => FileKind::Directory,
            b'l' => FileKind::Symlink,
            _ => FileKind::Fifo,
        };
        let mode = permissions.get(..9)?.iter().fold(0, |mode, flag| mode << 1 | u32::from(!b"-ST".contains(flag)));
        let (size, modified) = (words.next()?.parse().ok()?, words.next()?.split('.').next()?.parse().ok()?);
        Some((Self { kind, mode, size, modified }, path))
    }
}

/// Between two listings, by absolute path.
#[derive(Default)]
pub struct Difference {
    /// New, or changed in any way.
    pub present: BTreeMap<Vec<u8>, Record>,
    /// Their old records no longer hold.
    pub outdated: BTreeSet<Vec<u8>>,
    /// Present, but of no use to the volume.
    pub overlong: Vec<Vec<u8>>,
}

impl Difference {
    /// `None` if any of it makes no sense.
    pub fn read(text: &[u8], terminator: u8, is_synced: impl Fn(&[u8]) -> bool) -> Option<Self> {
        let mut difference = Self::default();
        for line in text.split_inclusive(|&byte| byte == terminator) {
            let (count, line) = line.strip_suffix(&[terminator])?.trim_ascii_start().split_once_str(" ")?;
            let (record, path) = Record::read(line)?;
            let path = ledger::absolute(path)?;
            match count {
                // Pipes, sockets and devices stay on the machine.
                b"1" | b"2" if record.kind == FileKind::Fifo || !is_synced(&path) => {}
                b"1" if path.len() > LONGEST_PATH_BYTES => difference.overlong.push(path),
                b"1" => _ = difference.present.insert(path, record),
                b"2" => _ = difference.outdated.insert(path),
                _ => return None,
            }
        }
        Some(difference)
    }
}
