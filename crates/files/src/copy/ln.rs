//! `ln`, and the bare system calls `link` and `unlink`.

use tenantbox_command::fs::{self, path};
use tenantbox_command::{Args, Context, Errno, Error, Result, Status, Usage, quote};

use super::backup;
use super::copier::follow_last;
use super::destination::{self, Destination};
use super::overwrite::{is_same_entry, same_file};
use crate::arguments::{missing_operand_after, require_operand};
use crate::canonical::{self, MustExist};
use crate::mktemp::random_letters;
use crate::prompt::Prompt;
use crate::report::{Explain, for_each, pair};

const LN: Usage = Usage::new(
    "[OPTION]... TARGET... [DEST]",
    "Make a link with a new name, or links in a directory.",
    &[
        backup::SHORT_OPTION,
        backup::LONG_OPTION,
        ("-d, -F, --directory", "try to hard link directories, which only root could"),
        ("-f, --force", "replace a destination that exists"),
        ("-i, --interactive", "ask before replacing"),
        ("-L, --logical", "hard link to what a symlink leads to"),
        ("-n, --no-dereference", "take a DEST that is a symlink to a directory as the new name"),
        ("-P, --physical", "hard link to a symlink itself (the default)"),
        ("-r, --relative", "with -s, store the way from the link to TARGET"),
        ("-s, --symbolic", "make symlinks"),
        backup::SUFFIX_OPTION,
        destination::DIRECTORY_OPTION,
        destination::FILE_OPTION,
        ("-v, --verbose", "name each link"),
    ],
);
const LINK: Usage = Usage::new("FILE NEW", "Give a file another name.", &[]);
const UNLINK: Usage = Usage::new("FILE", "Remove one name of a file.", &[]);

pub fn ln(context: &mut Context) -> Result<Status> {
    let args = context.parse(&LN)?;
    let files = context.files;
    if args.has("-r") && !args.has("-s") {
        return Err(Error::failed("cannot do --relative without --symbolic"));
    }
    if let Some(directory) = args.value("-t")
        && !files.stat(directory).explain("failed to access", directory)?.is_dir()
    {
        return Err(Error::failed(format_args!("target {} is not a directory", quote::always(directory))));
    }
    let (targets, destination) = if args.operands.len() == 1 && args.last_of(&["-t", "-T"]).is_none() {
        (args.operands.clone(), Destination::Directory(b"."))
    } else {
        let follows = !args.has("-n") || args.has("-t");
        Destination::from_args(&args, |path| if follows { files.stat(path) } else { files.lstat(path) })?
    };
    let backup = backup::Backup::from_args(&args, context.env)?;
    let mut linker = Linker { args: &args, backup, prompt: Prompt::new(context) };
    for_each(context, &targets, |context, target| linker.link(context, target, &destination.for_source(target)))?;
    Ok(0)
}

pub fn link(context: &mut Context) -> Result<Status> {
    let args = context.parse(&LINK)?;
    require_operand(&args, "operand")?;
    args.limit_operands(2)?;
    let [existing, new] = args.operands[..] else { return Err(missing_operand_after(args.operands[0])) };
    context.files.link(existing, new).explain_with(|| pair("cannot create link ", new, " to ", existing))?;
    Ok(0)
}

pub fn unlink(context: &mut Context) -> Result<Status> {
    let args = context.parse(&UNLINK)?;
    require_operand(&args, "operand")?;
    args.limit_operands(1)?;
    for_each(context, &args.operands, |context, file| context.files.unlink(file).explain("cannot unlink", file))?;
    Ok(0)
}

struct Linker<'a> {
    args: &'a Args<'a>,
    backup: Option<backup::Backup>,
    prompt: Prompt,
}

impl Linker<'_> {
    fn link(&mut self, context: &mut Context, given: &[u8], new: &[u8]) -> Result<()> {
        let files = context.files;
        let is_symbolic = self.args.has("-s");
        let target = self.target(context, given, new)?;
        let create = |name: &[u8]| if is_symbolic { files.symlink(&target, name) } else { files.link(&target, name) };
        let insists = self.args.last_of(&["-f", "-i"]).is_some() || self.backup.is_some();
        let mut backup = None;
        let outcome = match create(new) {
            Err(Errno::Exists) if insists => {
                if !self.may_replace(context, given, new)? {
                    return Ok(());
                }
                backup = self.backup.as_ref().map(|backup| backup.make(files, new)).transpose()?;
                // Made under another name first, so that a failure leaves the old file in place.
                let temporary = path::join(path::dirname(new), &random_letters(12));
                let outcome = create(&temporary).and_then(|()| files.rename(&temporary, new));
                _ = files.unlink(&temporary);
                outcome
            }
            outcome => outcome,
        };
        let shown = if is_symbolic { &target } else { given };
        if let (Err(_), Some(backup)) = (outcome, &backup) {
            files.rename(backup, new).explain("cannot un-backup", new)?;
        }
        explain_failure(outcome, is_symbolic, shown, new)?;
        if self.args.has("-v") {
            let backup = backup.map(|backup| quote::always(&backup) + " ~ ").unwrap_or_default();
            writeln!(context.stdout, "{}", pair(&backup, new, if is_symbolic { " -> " } else { " => " }, shown))?;
        }
        Ok(())
    }

    /// What the system call is given.
    fn target(&self, context: &Context, given: &[u8], new: &[u8]) -> Result<Vec<u8>> {
        if self.args.has("-r") {
            let resolve = |path| canonical::resolve(context, path, MustExist::Nothing).about(path);
            return Ok(canonical::relative(&resolve(given)?, &resolve(path::dirname(new))?));
        }
        if self.args.has("-s") {
            return Ok(given.to_vec());
        }
        let follows = self.args.last_of(&["-L", "-P"]) == Some("-L");
        let target = if follows { follow_last(context.files, given)? } else { given.to_vec() };
        if context.files.lstat(&target).explain("failed to access", given)?.is_dir() && !self.args.has("-d") {
            return Err(Error::failed(format_args!(
                "{}: hard link not allowed for directory",
                quote::if_needed(given)
            )));
        }
        Ok(target)
    }

    fn may_replace(&mut self, context: &mut Context, target: &[u8], new: &[u8]) -> Result<bool> {
        let files = context.files;
        let old = files.lstat(new).explain("failed to access", new)?;
        if old.is_dir() {
            return Err(Error::failed(format_args!("{}: cannot overwrite directory", quote::if_needed(new))));
        }
        let is_target = files.stat(target).is_ok_and(|target| target.is_same_file(&old));
        let is_kept = self.backup.is_some() && self.args.has("-s");
        if is_target && !is_kept && files.realpath(target).is_ok_and(|real| is_same_entry(files, &real, new)) {
            return Err(same_file(target, new));
        }
        if self.args.last_of(&["-f", "-i"]) == Some("-i") {
            return self.prompt.confirm(context, format_args!("replace {}", quote::always(new)));
        }
        Ok(true)
    }
}

fn explain_failure(outcome: fs::Result<()>, is_symbolic: bool, target: &[u8], new: &[u8]) -> Result<()> {
    outcome.explain_with(|| match (is_symbolic, outcome) {
        (true, _) if target.is_empty() || outcome == Err(Errno::NameTooLong) => {
            pair("failed to create symbolic link ", new, " -> ", target)
        }
        (true, _) => format!("failed to create symbolic link {}", quote::always(new)),
        (false, Err(Errno::Exists | Errno::NoSpace | Errno::ReadOnly)) => {
            format!("failed to create hard link {}", quote::always(new))
        }
        (false, _) => pair("failed to create hard link ", new, " => ", target),
    })
}
