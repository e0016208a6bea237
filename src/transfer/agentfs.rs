//! Imports the files of an AgentFS database. Its key-value store and its log of tool calls stay behind.

mod database;

use std::collections::HashSet;
use std::path::Path;

use bstr::ByteSlice;
use tenantbox_fs::path;

use self::database::{Database, Inode, ROOT};
use super::staging::{FirstNames, SPECIAL_FILE, Staging, refusal};
use crate::error::{Code, Error, Result};

const KIND_BITS: u32 = 0o170_000;
const FOLDER: u32 = 0o040_000;
const FILE: u32 = 0o100_000;
const SYMLINK: u32 = 0o120_000;

/// A relative name, and the number of its inode.
type Entry = (Vec<u8>, i64);

pub fn import(path: &Path, from: Option<&str>, staging: &Staging) -> Result<()> {
    let database = Database::open(path)?;
    let mut pending = match from {
        Some(from) => database.entries(find_folder(&database, from)?)?,
        None => top_entries(&database)?,
    };
    let (mut folders_seen, mut first_names) = (HashSet::new(), FirstNames::new());
    while let Some((name, number)) = pending.pop() {
        staging.job.poll()?;
        let inode = database.inode(number)?;
        if staging.exclusions.cover(&name, is_folder(&inode))? {
            continue;
        }
        match inode.attributes.mode & KIND_BITS {
            FOLDER if !folders_seen.insert(number) => return Err(refusal(&name, "is a folder that has another name")),
            FOLDER => {
                staging.add_folder(&name, inode.attributes)?;
                let inside = database.entries(number)?.into_iter();
                pending.extend(inside.map(|(child, number)| ([&name[..], &child].join(&b'/'), number)));
            }
            SYMLINK => staging.add_symlink(&name, &database.link_target(number)?, inode.attributes.modified)?,
            FILE => match first_names.earlier((inode.links > 1).then_some(number), &name) {
                Some(first_name) => staging.add_hard_link(&name, first_name)?,
                None => staging.add_file(&name, inode.size, inode.attributes, |content| {
                    database.read_content(number, inode.size, |offset, bytes| {
                        content.write_at(offset, bytes)?;
                        staging.job.count_bytes(bytes.len() as u64)
                    })
                })?,
            },
            _ => staging.job.skip(&name, SPECIAL_FILE),
        }
    }
    database.check_unchanged()
}

fn is_folder(inode: &Inode) -> bool {
    inode.attributes.mode & KIND_BITS == FOLDER
}

/// What is in the root, with what is in `/workspace` in that folder's place, so that its files keep their paths.
fn top_entries(database: &Database) -> Result<Vec<Entry>> {
    let Some(workspace) = subfolder(database, ROOT, b"workspace")? else { return database.entries(ROOT) };
    let mut entries = database.entries(ROOT)?;
    entries.retain(|(_, number)| *number != workspace);
    entries.extend(database.entries(workspace)?);
    let mut names = HashSet::new();
    if let Some((name, _)) = entries.iter().find(|(name, _)| !names.insert(name)) {
        return Err(Error::invalid(format_args!(
            "The source has {:?} both in / and in /workspace, so nothing was imported. \
             Set from to \"/\" to take all of it as it is, or to \"/workspace\".",
            name.as_bstr()
        )));
    }
    Ok(entries)
}

fn find_folder(database: &Database, from: &str) -> Result<i64> {
    let missing = || Error::new(Code::NotFound, format_args!("The source has no folder {from:?}. Check from."));
    let normal = path::normalize(from.as_bytes());
    path::components(&normal).try_fold(ROOT, |parent, name| subfolder(database, parent, name)?.ok_or_else(missing))
}

fn subfolder(database: &Database, parent: i64, wanted: &[u8]) -> Result<Option<i64>> {
    match database.entries(parent)?.into_iter().find(|(name, _)| name == wanted) {
        Some((_, number)) => Ok(is_folder(&database.inode(number)?).then_some(number)),
        None => Ok(None),
    }
}
