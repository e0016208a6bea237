use tenantbox_command::fs::{self, Metadata, TreeChange, path};
use tenantbox_command::{Args, Context, Errno, Error, Result, Status, Usage, choose, quote};

use crate::announce::announce;
use crate::arguments::require_operand;
use crate::attributes::kind_name;
use crate::prompt::Prompt;
use crate::report::{Explain, carry_on};
use crate::walk::with_one_slash;
use crate::{Follow, Step, Walk};

const USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Remove files.",
    &[
        ("-f, --force", "pass over files that do not exist, and never ask"),
        ("-i", "ask about each file"),
        ("-I", "ask once, if there are more than three operands or -r"),
        ("--interactive[=WHEN]", "ask never, once or always"),
        ("--one-file-system", "keep out of directories on another file system"),
        ("--no-preserve-root", "do not treat / apart; the guardrails still do"),
        ("--preserve-root[=all]", "refuse to remove / (the default)"),
        ("-r, -R, --recursive", "remove directories with their content"),
        ("-d, --dir", "remove empty directories"),
        ("-v, --verbose", "name each file that is removed"),
    ],
);

#[derive(Clone, Copy, PartialEq)]
enum Ask {
    Never,
    Once,
    Always,
}

const WHEN_TO_ASK: &[(&str, Ask)] = &[
    ("never", Ask::Never),
    ("no", Ask::Never),
    ("none", Ask::Never),
    ("once", Ask::Once),
    ("always", Ask::Always),
    ("yes", Ask::Always),
];

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE).map_err(|error| hint_at_dashed_file(context, error))?;
    let (ask, ignores_missing) = asking_and_force(&args)?;
    if !ignores_missing {
        require_operand(&args, "operand")?;
    }
    let is_recursive = args.has("-r");
    if is_recursive {
        announce(context, &args.operands, Follow::Never, TreeChange::Whole)?;
    }
    let mut prompt = Prompt::new(context);
    let count = args.operands.len();
    if ask == Ask::Once && (is_recursive || count > 3) {
        let (plural, how) = (if count == 1 { "" } else { "s" }, if is_recursive { " recursively" } else { "" });
        if !prompt.confirm(context, format_args!("remove {count} argument{plural}{how}"))? {
            return Ok(0);
        }
    }
    let mut remover = Remover {
        is_recursive,
        removes_empty: args.has("-d"),
        ignores_missing,
        is_verbose: args.has("-v"),
        stays_on_device: args.has("--one-file-system"),
        preserves_root: args.last_of(&["--preserve-root", "--no-preserve-root"]) != Some("--no-preserve-root"),
        prompt: (ask == Ask::Always).then_some(prompt),
    };
    args.operands.iter().try_for_each(|operand| remover.remove(context, operand))?;
    Ok(0)
}

fn hint_at_dashed_file(context: &Context, error: Error) -> Error {
    let is_dashed_file = |word: &&Vec<u8>| matches!(word[..], [b'-', _, ..]) && context.files.lstat(word).is_ok();
    match (&error, context.args.iter().find(is_dashed_file)) {
        (Error::Usage(message), Some(file)) => {
            let (word, name) = (quote::for_shell(file), quote::always(file));
            Error::usage(format_args!("{message}\nTry 'rm ./{word}' to remove the file {name}."))
        }
        _ => error,
    }
}

fn asking_and_force(args: &Args) -> Result<(Ask, bool)> {
    let (mut ask, mut ignores_missing) = (Ask::Never, false);
    for option in args.options() {
        ask = match option {
            ("-f", _) => Ask::Never,
            ("-I", _) => Ask::Once,
            ("-i" | "--interactive", None) => Ask::Always,
            ("--interactive", Some(when)) => choose("--interactive", when, WHEN_TO_ASK)?,
            _ => continue,
        };
        ignores_missing = ask == Ask::Never && (ignores_missing || option.0 == "-f");
    }
    Ok((ask, ignores_missing))
}

#[derive(Default)]
pub struct Remover {
    is_recursive: bool,
    removes_empty: bool,
    ignores_missing: bool,
    is_verbose: bool,
    stays_on_device: bool,
    preserves_root: bool,
    prompt: Option<Prompt>,
}

impl Remover {
    pub fn recursive(is_verbose: bool) -> Self {
        Self { is_recursive: true, is_verbose, ..Self::default() }
    }

    /// Reports its own failures.
    pub fn remove(&mut self, context: &mut Context, root: &[u8]) -> Result<()> {
        let mut walk = Walk::new(context.files, context.budget, with_one_slash(root), Follow::Never)
            .staying_on_device(self.stays_on_device);
        // The open directories above this depth hold something that stays, which has been reported once already.
        let mut kept_depth = 0;
        let mut unreadable = None;
        while let Some(step) = walk.step()? {
            let outcome = match step {
                Step::Visit if walk.is_dir() => self.enter(context, &mut walk),
                Step::Leave if walk.depth() < kept_depth => Ok(false),
                Step::Visit | Step::Leave => self.remove_one(context, &mut walk, unreadable.take()).map(|()| true),
                Step::Unreadable(errno) => {
                    unreadable = Some(errno);
                    continue;
                }
                Step::Inaccessible(errno) => self.judge(Err(errno), walk.path()).map(|_| true),
                Step::Loop { .. } => continue,
            };
            if carry_on(context, outcome)? != Some(true) {
                walk.skip_content();
                kept_depth = walk.depth();
            }
        }
        Ok(())
    }

    /// Says whether the directory is to be emptied.
    fn enter(&mut self, context: &mut Context, walk: &mut Walk) -> Result<bool> {
        let is_empty = |walk: &Walk| context.files.read_dir(walk.path()).is_ok_and(|entries| entries.is_empty());
        if !(self.is_recursive || (self.removes_empty && is_empty(walk))) {
            let errno = if self.removes_empty { Errno::NotEmpty } else { Errno::IsDirectory };
            return Err(errno).explain("cannot remove", walk.path());
        }
        if walk.depth() == 0 {
            self.check_root(context, walk)?;
        }
        match &mut self.prompt {
            Some(prompt) if !is_empty(walk) => ask(prompt, context, "descend into", walk),
            _ => Ok(true),
        }
    }

    fn check_root(&self, context: &mut Context, walk: &Walk) -> Result<()> {
        if matches!(path::basename(walk.path()), b"." | b"..") {
            let name = quote::always(walk.path());
            return Err(Error::failed(format_args!("refusing to remove '.' or '..' directory: skipping {name}")));
        }
        if self.preserves_root { refuse_root(context, walk.path()) } else { Ok(()) }
    }

    fn remove_one(&mut self, context: &mut Context, walk: &mut Walk, unreadable: Option<Errno>) -> Result<()> {
        if let Some(prompt) = &mut self.prompt
            && !ask(prompt, context, "remove", walk)?
        {
            return Ok(());
        }
        let outcome = if walk.is_dir() { context.files.rmdir(walk.path()) } else { context.files.unlink(walk.path()) };
        if self.judge(outcome.map_err(|errno| unreadable.unwrap_or(errno)), walk.path())? && self.is_verbose {
            let kind = if walk.is_dir() { "directory " } else { "" };
            writeln!(context.stdout, "removed {kind}{}", quote::always(walk.path()))?;
        }
        Ok(())
    }

    /// Says whether there was something to remove.
    fn judge(&self, outcome: fs::Result<()>, path: &[u8]) -> Result<bool> {
        match outcome {
            Err(Errno::NotFound | Errno::NotDirectory) if self.ignores_missing => Ok(false),
            _ => outcome.map(|()| true).explain("cannot remove", path),
        }
    }
}

/// What `--preserve-root` does.
pub fn refuse_root(context: &mut Context, directory: &[u8]) -> Result<()> {
    if context.files.realpath(directory).is_ok_and(|real| real == b"/") {
        let alias = if directory == b"/" { "" } else { " (same as '/')" };
        context.warn(format_args!("it is dangerous to operate recursively on {}{alias}", quote::always(directory)));
        return Err(Error::failed("use --no-preserve-root to override this failsafe"));
    }
    Ok(())
}

fn ask(prompt: &mut Prompt, context: &mut Context, verb: &str, walk: &mut Walk) -> Result<bool> {
    let metadata: Metadata = walk.metadata().explain("cannot remove", walk.path())?;
    let warning = if metadata.permits(2) { "" } else { "write-protected " };
    prompt.confirm(context, format_args!("{verb} {warning}{} {}", kind_name(&metadata), quote::always(walk.path())))
}
