//! The primaries that only ask about a file.

use std::cmp::Ordering;

use tenantbox_command::fs::{FileKind, Metadata, Timestamp};
use tenantbox_command::{Errno, Result};
use tenantbox_pattern::{Glob, Regex};

use super::expression::Visit;
use crate::attributes::kind_letter;
use crate::clock::TimeKind;
use crate::df::file_system_type;

pub enum Test {
    Constant(bool),
    Name(Glob),
    Path(Glob),
    Target(Glob),
    Regex(Box<Regex>),
    Kind(Vec<u8>),
    /// `-xtype` follows a symlink exactly where `-type` does not.
    OtherKind(Vec<u8>),
    Empty,
    Size {
        unit: u64,
        bound: Bound,
    },
    Number(fn(&Metadata) -> u64, Bound),
    Mode {
        matching: ModeMatch,
        for_files: u32,
        for_directories: u32,
    },
    Permits(u32),
    SameFile(Metadata),
    FileSystem(Vec<u8>),
    Time(TimeKind, Window),
    /// The time of the last change, counted from the last access.
    Used(Window),
}

/// `+N`, `-N` or `N`.
pub struct Bound {
    pub ordering: Ordering,
    pub number: u64,
}

pub enum ModeMatch {
    Exactly,
    All,
    Any,
}

/// A stretch of time, in nanoseconds.
pub struct Window {
    pub after: i64,
    pub until: i64,
}

impl Window {
    pub fn after(time: Timestamp) -> Self {
        Self { after: time.0, until: i64::MAX }
    }

    fn contains(&self, time: i64) -> bool {
        self.after < time && time <= self.until
    }
}

/// As `-type` and `%y` have it.
pub fn type_letter(kind: FileKind) -> u8 {
    if kind == FileKind::File { b'f' } else { kind_letter(kind) as u8 }
}

impl Test {
    pub fn holds(&self, visit: &mut Visit) -> Result<bool> {
        let (files, budget, walk) = (visit.context.files, visit.context.budget, &mut *visit.walk);
        Ok(match self {
            Self::Constant(answer) => *answer,
            Self::Name(glob) => glob.matches(walk.name(), budget)?,
            Self::Path(glob) => glob.matches(walk.path(), budget)?,
            Self::Target(glob) => {
                walk.kind() == FileKind::Symlink && glob.matches(&files.read_link(walk.path())?, budget)?
            }
            Self::Regex(regex) => regex.is_match(walk.path(), budget)?,
            Self::Kind(letters) => letters.contains(&type_letter(walk.kind())),
            Self::OtherKind(letters) => letters.contains(&type_letter(other_kind(visit)?)),
            Self::Empty if walk.is_dir() => files.read_dir(walk.path())?.is_empty(),
            Self::Empty => walk.kind() == FileKind::File && walk.metadata()?.size == 0,
            Self::Size { unit, bound } => walk.metadata()?.size.div_ceil(*unit).cmp(&bound.number) == bound.ordering,
            Self::Number(field, bound) => field(&walk.metadata()?).cmp(&bound.number) == bound.ordering,
            Self::Mode { matching, for_files, for_directories } => {
                let (mode, wanted) = (walk.metadata()?.mode, if walk.is_dir() { *for_directories } else { *for_files });
                match matching {
                    ModeMatch::Exactly => mode == wanted,
                    ModeMatch::All => mode & wanted == wanted,
                    ModeMatch::Any => mode & wanted != 0 || wanted == 0,
                }
            }
            Self::Permits(access) => files.stat(walk.path()).is_ok_and(|metadata| metadata.permits(*access)),
            Self::SameFile(other) => walk.metadata()?.is_same_file(other),
            Self::FileSystem(name) => files.usage(walk.path()).is_ok_and(|it| file_system_type(&it).as_bytes() == name),
            Self::Time(kind, window) => window.contains(kind.of(&walk.metadata()?).0),
            Self::Used(window) => {
                let metadata = walk.metadata()?;
                let gap = metadata.changed.0.saturating_sub(metadata.accessed.0);
                gap <= 0 && window.contains(gap)
            }
        })
    }
}

fn other_kind(visit: &Visit) -> Result<FileKind> {
    let (files, walk) = (visit.context.files, &*visit.walk);
    if visit.search.settings.follow.applies_at(walk.depth()) {
        return Ok(files.lstat(walk.path())?.kind);
    } else if walk.kind() != FileKind::Symlink {
        return Ok(walk.kind());
    }
    match files.stat(walk.path()) {
        Err(Errno::NotFound | Errno::NotDirectory) => Ok(FileKind::Symlink),
        target => Ok(target?.kind),
    }
}
