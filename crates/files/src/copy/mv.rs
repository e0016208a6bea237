use tenantbox_command::fs::{TreeChange, path};
use tenantbox_command::{Context, Errno, Error, Result, Status, Usage};

use super::backup::{self, arrow};
use super::copier::{Copier, Options, Preserve, Wording, look_at};
use super::destination::{self, Destination};
use super::overwrite::{Found, Overwrite};
use crate::Follow;
use crate::announce::announce;
use crate::mktemp::random_letters;
use crate::report::{Explain, for_each, pair};
use crate::rm::Remover;

const USAGE: Usage = Usage::new(
    "[OPTION]... SOURCE... DEST",
    "Rename a file, or move files into a directory.",
    &[
        backup::SHORT_OPTION,
        backup::LONG_OPTION,
        ("-f, --force", "overwrite without asking (the default)"),
        ("-i, --interactive", "ask before overwriting"),
        ("-n, --no-clobber", "leave a destination that exists"),
        destination::STRIP_OPTION,
        backup::SUFFIX_OPTION,
        destination::DIRECTORY_OPTION,
        destination::FILE_OPTION,
        ("-u, --update", "overwrite only an older file"),
        ("-v, --verbose", "name each move"),
    ],
);

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let overwrite = Overwrite::from_args(context, &args, &["-f", "-i", "-n"])?;
    let (sources, destination) = Destination::from_args(&args, |path| context.files.stat(path))?;
    announce(context, &sources, Follow::Never, TreeChange::Whole)?;
    let is_verbose = args.has("-v");
    let options = Options {
        preserve: Preserve::ALL,
        is_recursive: true,
        is_verbose,
        wording: Wording::Move,
        ..Options::default()
    };
    let mut mover = Mover { overwrite, copier: Copier::new(options, Overwrite::default()), is_verbose };
    for_each(context, &sources, |context, source| mover.move_one(context, source, &destination.for_source(source)))?;
    Ok(0)
}

struct Mover {
    overwrite: Overwrite,
    copier: Copier,
    is_verbose: bool,
}

impl Mover {
    fn move_one(&mut self, context: &mut Context, source: &[u8], destination: &[u8]) -> Result<()> {
        let files = context.files;
        let source = Found { path: source, metadata: files.lstat(source).explain("cannot stat", source)? };
        let mut backup = None;
        if let Some(old) = look_at(files, destination, false)? {
            if !self.may_replace(context, source, old)? {
                return Ok(());
            }
            backup = self.overwrite.back_up(files, source, destination, "moved")?;
        }
        let outcome = match files.rename(source.path, destination) {
            Ok(()) if self.is_verbose => {
                writeln!(context.stdout, "renamed {}", arrow(source.path, destination, backup.as_deref()))
            }
            Err(Errno::CrossDevice) => self.move_across_devices(context, source.path, destination),
            Err(Errno::Invalid) => {
                Err(Error::failed(pair("cannot move ", source.path, " to a subdirectory of itself, ", destination)))
            }
            outcome => outcome.explain_with(|| pair("cannot move ", source.path, " to ", destination)),
        };
        match backup {
            _ if outcome.is_ok() => self.overwrite.remember_created(destination),
            Some(backup) if files.lstat(destination).is_err() => _ = files.rename(&backup, destination),
            _ => {}
        }
        outcome
    }

    fn may_replace(&mut self, context: &mut Context, source: Found, old: Found) -> Result<bool> {
        if !self.overwrite.never {
            self.overwrite.check_distinct(context.files, source, old, false)?;
        }
        let is_wanted = self.overwrite.is_wanted(context, source, old, true)?;
        if is_wanted && (self.overwrite.backup.is_none() || source.metadata.is_dir() == old.metadata.is_dir()) {
            self.overwrite.check_kinds(source, old)?;
        }
        Ok(is_wanted)
    }

    /// The source, and the file that it replaces, stay until the copy is complete.
    fn move_across_devices(&mut self, context: &mut Context, source: &[u8], destination: &[u8]) -> Result<()> {
        let files = context.files;
        let aside = path::join(path::dirname(destination), &[b".mv-", &random_letters(10)[..]].concat());
        let replaced = match files.lstat(destination) {
            Ok(old) if old.is_dir() => files.rmdir(destination).map(|()| None),
            Ok(_) => files.rename(destination, &aside).map(|()| Some(aside)),
            Err(_) => Ok(None),
        };
        let subject = || pair("inter-device move failed: ", source, " to ", destination) + "; unable to remove target";
        let replaced = replaced.explain_with(subject)?;
        let copied = self.copier.copy(context, source, destination);
        let cleanup = match (&copied, replaced) {
            (Ok(true), Some(aside)) => files.unlink(&aside),
            (_, Some(aside)) => files.rename(&aside, destination),
            (Ok(true), None) => Ok(()),
            // Part of a file must not pass for all of it. Part of a tree stays, as with GNU.
            (_, None) => files.unlink(destination).or(Ok(())),
        };
        if copied? {
            Remover::recursive(self.is_verbose).remove(context, source)?;
        }
        cleanup.explain_with(subject)
    }
}
