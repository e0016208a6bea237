//! Absolute paths without symlinks, for files that need not exist, and the way from one such path to another.

use tenantbox_command::fs::path;
use tenantbox_command::{Context, Errno, Result};

/// As on Linux.
const MOST_SYMLINKS: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MustExist {
    All,
    AllButLast,
    Nothing,
}

impl MustExist {
    fn excuses(self, errno: Errno, is_last: bool) -> bool {
        self == Self::Nothing || (self == Self::AllButLast && is_last && errno == Errno::NotFound)
    }
}

pub fn resolve(context: &Context, given: &[u8], must_exist: MustExist) -> Result<Vec<u8>> {
    canonicalize(context, given, must_exist, true)
}

/// Removes `.` and `..`, and leaves symlinks in place.
pub fn tidy(context: &Context, given: &[u8], must_exist: MustExist) -> Result<Vec<u8>> {
    canonicalize(context, given, must_exist, false)
}

fn canonicalize(context: &Context, given: &[u8], must_exist: MustExist, follows: bool) -> Result<Vec<u8>> {
    if given.is_empty() {
        return Err(Errno::NotFound.into());
    }
    let files = context.files;
    let mut resolved = if given.starts_with(b"/") { b"/".to_vec() } else { files.cwd().to_vec() };
    let mut rest = given.to_vec();
    let mut position = 0;
    let mut symlinks = 0;
    while let Some(skipped) = rest[position..].iter().position(|&byte| byte != b'/') {
        context.budget.poll()?;
        let start = position + skipped;
        position = memchr::memchr(b'/', &rest[start..]).map_or(rest.len(), |length| start + length);
        let (name, after) = (&rest[start..position], &rest[position..]);
        let parent_length = resolved.len();
        match name {
            b"." => continue,
            b".." => {
                resolved.truncate(path::dirname(&resolved).len());
                continue;
            }
            _ if resolved == b"/" => resolved.extend_from_slice(name),
            _ => resolved.extend(b"/".iter().chain(name)),
        }
        let next = path::components(after).next();
        let problem = match if follows { files.lstat(&resolved) } else { files.stat(&resolved) } {
            Ok(metadata) if metadata.is_symlink() && symlinks < MOST_SYMLINKS => {
                let target = files.read_link(&resolved)?;
                resolved.truncate(if target.starts_with(b"/") { 1 } else { parent_length });
                (rest, position, symlinks) = ([&target, after].concat(), 0, symlinks + 1);
                continue;
            }
            Ok(metadata) if metadata.is_symlink() => Errno::SymlinkLoop,
            Ok(metadata) if !metadata.is_dir() && !after.is_empty() => Errno::NotDirectory,
            Ok(_) => continue,
            // Without symlinks to look for, GNU checks a directory only if `..` or nothing follows it.
            Err(_) if !follows && next.is_some_and(|next| next != b"..") => continue,
            Err(errno) => errno,
        };
        if !must_exist.excuses(problem, next.is_none()) {
            return Err(problem.into());
        }
    }
    Ok(resolved)
}

/// The way to `target` from the directory `base`. Both are canonical.
pub fn relative(target: &[u8], base: &[u8]) -> Vec<u8> {
    let shared = shared_components(target, base);
    let upward = path::components(base).skip(shared).map(|_| &b".."[..]);
    let steps: Vec<_> = upward.chain(path::components(target).skip(shared)).collect();
    if steps.is_empty() { b".".to_vec() } else { steps.join(&b'/') }
}

/// Whether `target` is `base` or lies below it. Both are canonical.
pub fn is_within(target: &[u8], base: &[u8]) -> bool {
    shared_components(target, base) == path::components(base).count()
}

fn shared_components(first: &[u8], second: &[u8]) -> usize {
    path::components(first).zip(path::components(second)).take_while(|(left, right)| left == right).count()
}
