//! Files that the host hands over in its options, by relative path.

use std::collections::HashSet;

use bstr::ByteSlice;
use tenantbox_fs::path;

use crate::error::{Error, Result};
use crate::input::Input;

/// As on Linux.
const MOST_PATH_BYTES: usize = 4096;
const MOST_NAME_BYTES: usize = 255;

/// Absolute paths, and contents.
pub type Seed = Vec<(Vec<u8>, Vec<u8>)>;

/// Reads an object of paths and contents, all of which must lie inside `folder`.
pub fn read(option: Input, folder: &[u8]) -> Result<Seed> {
    let place = option.name().to_owned();
    let read_file = |(name, content): (String, Input)| {
        let path = path_in(folder, &name).ok_or_else(|| {
            let rule = "must be a valid relative path of a file inside";
            Error::invalid(format_args!("The key {name:?} of {place} {rule} {}.", folder.as_bstr()))
        });
        Ok((path?, content.bytes()?))
    };
    let files = option.entries()?.into_iter().map(read_file).collect::<Result<Seed>>()?;
    let paths: HashSet<&[u8]> = files.iter().map(|(path, _)| &path[..]).collect();
    let mut folders = files.iter().flat_map(|(path, _)| path.find_iter("/").map(|slash| &path[..slash]));
    match folders.find(|folder| paths.contains(folder)) {
        Some(both) => Err(Error::invalid(format_args!("{place} has {} as a file and a folder.", both.as_bstr()))),
        None => Ok(files),
    }
}

/// `None` unless `name` is a valid relative path of something inside `folder`.
pub fn path_in(folder: &[u8], name: &str) -> Option<Vec<u8>> {
    let path = path::normalize(&path::join(folder, name.as_bytes()));
    let is_relative_file = !name.starts_with('/') && !name.ends_with('/') && !name.contains('\0');
    let fits = path.len() < MOST_PATH_BYTES && path::components(&path).all(|part| part.len() <= MOST_NAME_BYTES);
    let is_inside = path.strip_prefix(folder).is_some_and(|rest| rest.starts_with(b"/"));
    (is_relative_file && fits && is_inside).then_some(path)
}
