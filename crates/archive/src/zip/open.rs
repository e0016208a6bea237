//! The start that `unzip` and `zipinfo` share: finding the archive, and picking entries from it.

use bstr::ByteSlice;
use tenantbox_command::fs::path;
use tenantbox_command::{Args, Context, Error, OpenOptions, Result, Status};

use super::directory::Archive;
use super::entry::Entry;
use super::{Filter, Patterns};

const NO_ARCHIVE: Status = 9;
pub const NO_MATCH: Status = 11;

pub struct Opened<'a> {
    pub path: String,
    pub archive: Archive,
    /// The entries that the command line picks.
    pub picked: Vec<Entry>,
    filter: Filter<'a>,
}

/// Runs `each` on the archive that the first operand names, or on all that it matches. Returns the worst status.
pub fn for_each_archive(
    context: &mut Context,
    args: &Args,
    mut each: impl FnMut(&mut Context, &[u8]) -> Result<Status>,
) -> Result<Status> {
    let given = *args.operands.first().ok_or_else(|| Error::usage("missing archive"))?;
    let archives = expand(context, given)?;
    if let [] | [_] = archives[..] {
        return each(context, archives.first().map_or(given, Vec::as_slice));
    }
    let (mut worst, mut successes) = (0, 0);
    for (index, archive) in archives.iter().enumerate() {
        if index > 0 && !args.options().any(|(name, _)| matches!(name, "-q" | "-p")) {
            context.stdout.write_byte(b'\n')?;
        }
        let status = match each(context, archive) {
            Ok(status) | Err(Error::Exit(status)) => status,
            Err(error) => return Err(error),
        };
        (worst, successes) = (worst.max(status), successes + usize::from(status == 0));
    }
    let verb = if successes == 1 { "archive was" } else { "archives were" };
    let summary = format!("\n{successes} {verb} successfully processed.\n");
    if args.has("-t") {
        context.stdout.write(summary.as_bytes())?;
    } else {
        context.write_stderr(summary.as_bytes());
    }
    Ok(worst)
}

/// The files that wildcards in the last component match, unless a file has that very name.
fn expand(context: &Context, given: &[u8]) -> Result<Vec<Vec<u8>>> {
    let (directory, pattern) = given.split_at(given.rfind_byte(b'/').map_or(0, |slash| slash + 1));
    let mut matches = Vec::new();
    if pattern.find_byteset("*?[").is_some() && context.files.lstat(given).is_err() {
        let mut pattern = Patterns::new([pattern], false);
        for entry in context.files.read_dir(path::dirname(given)).unwrap_or_default() {
            matches.extend(pattern.matches(&entry.name, context.budget)?.then(|| [directory, &entry.name].concat()));
        }
    }
    Ok(matches)
}

impl<'a> Opened<'a> {
    pub fn new(context: &mut Context, args: &Args<'a>, given: &[u8], has_heading: bool) -> Result<Self> {
        let open = |suffix: &str| {
            let path = [given, suffix.as_bytes()].concat();
            context.process.stat(&path).ok().filter(|file| !file.is_dir())?;
            Some((path.as_bstr().to_string(), context.open_reader(&path, OpenOptions::READ).ok()?))
        };
        let (name, given) = (context.name(), given.as_bstr());
        let Some((path, reader)) = ["", ".zip", ".ZIP"].into_iter().find_map(open) else {
            context.warn(format_args!(" cannot find or open {given}, {given}.zip or {given}.ZIP."));
            return Err(Error::Exit(NO_ARCHIVE));
        };
        if has_heading {
            writeln!(context.stdout, "Archive:  {path}")?;
        }
        let Some(archive) = Archive::read(reader, context.budget)? else {
            let (label, indent) =
                (if has_heading { String::new() } else { format!("[{path}]\n") }, " ".repeat(name.len() + 3));
            let text = format!(
                "{label}  End-of-central-directory signature not found.  Either this file is not\n  \
                 a zipfile, or it constitutes one disk of a multi-part archive.  In the\n  \
                 latter case the central directory and zipfile comment will be found on\n  \
                 the last disk(s) of this archive.\n\
                 {name}:  cannot find zipfile directory in one of {given} or\n\
                 {indent}{given}.zip, and cannot find {given}.ZIP, period.\n"
            );
            context.write_stderr(text.as_bytes());
            return Err(Error::Exit(NO_ARCHIVE));
        };
        let mut filter = Filter {
            included: Patterns::new(args.operands.iter().copied().skip(1), args.has("-C")),
            excluded: Patterns::new(args.values("-x"), args.has("-C")),
        };
        let mut picked = Vec::new();
        for entry in &archive.entries {
            picked.extend(filter.takes(&entry.name, context.budget)?.then(|| entry.clone()));
        }
        Ok(Self { path, archive, picked, filter })
    }

    /// The lines that name each pattern that matched nothing, and the status that they and the pick call for.
    pub fn cautions(&self) -> (String, Status) {
        let lines = |patterns: &Patterns, what: &str| -> String {
            patterns
                .unmatched()
                .map(|pattern| format!("caution: {what} not matched:  {}\n", pattern.as_bstr()))
                .collect()
        };
        let missed = lines(&self.filter.included, "filename");
        let status = if missed.is_empty() && !self.picked.is_empty() { 0 } else { NO_MATCH };
        (missed + &lines(&self.filter.excluded, "excluded filename"), status)
    }
}
