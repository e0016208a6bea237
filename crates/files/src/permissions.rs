//! `chmod`, `chown` and `chgrp`, which share their walk and their way of reporting.

use bstr::ByteSlice;
use tenantbox_command::fs::{Metadata, TreeChange, USER_ID};
use tenantbox_command::{Args, Context, Errno, Error, Result, Status, Usage, quote};
use tenantbox_format::mode::{self, ModeChange};

use crate::announce::announce;
use crate::arguments::{missing_operand_after, require_operand};
use crate::attributes::{owner_id, owner_name};
use crate::report::{Explain, carry_on};
use crate::rm::refuse_root;
use crate::{Follow, Step, Walk};

const CHMOD: Usage = Usage::new(
    "[OPTION]... MODE FILE...",
    "Change the mode of files. MODE is octal, or clauses such as u+x,go-w.",
    OWNER_OPTIONS.split_at(7).0,
);
const CHOWN: Usage = Usage::new(
    "[OPTION]... [OWNER][:GROUP] FILE...",
    "Change the owner of files. Only root could give one away.",
    OWNER_OPTIONS,
);
const CHGRP: Usage =
    Usage::new("[OPTION]... GROUP FILE...", "Change the group of files, to one that the user is in.", OWNER_OPTIONS);

/// The first seven are those of `chmod` too.
const OWNER_OPTIONS: &[(&str, &str)] = &[
    ("-c, --changes", "name each file that changes"),
    ("-f, --silent, --quiet", "do not say why a file fails"),
    ("-v, --verbose", "name every file"),
    ("--no-preserve-root", "do not treat / apart (the default); the guardrails still do"),
    ("--preserve-root", "refuse -R on /"),
    ("--reference=FILE", "take the setting from FILE"),
    ("-R, --recursive", "change the content of directories too"),
    ("--dereference", "change what a symlink leads to (the default without -R)"),
    ("-h, --no-dereference", "change a symlink itself"),
    ("-H", "with -R, follow symlinks among the operands"),
    ("-L", "with -R, follow all symlinks"),
    ("-P", "with -R, follow no symlinks (the default)"),
];

pub fn chmod(context: &mut Context) -> Result<Status> {
    let (dashed_modes, words) = split_off_dashed_modes(context.args);
    let mut args = context.parse_from(&CHMOD, &words)?;
    let is_dashed = !dashed_modes.is_empty();
    let text = match reference(context, &args)? {
        Some(_) if is_dashed => return Err(Error::usage("cannot combine mode and --reference options")),
        Some(reference) => format!("={:o}", reference.mode).into_bytes(),
        None if is_dashed => dashed_modes.join(&b','),
        None => take_setting(&mut args)?.to_vec(),
    };
    require_operand(&args, "operand")?;
    let change = ModeChange::parse(&text);
    let change = change.ok_or_else(|| Error::usage(format_args!("invalid mode: {}", quote::curly(&text))))?;
    let locks_out = change.apply(0o755, context.files.umask(), true) & 0o700 != 0o700;
    let extent = if locks_out { TreeChange::Whole } else { TreeChange::Partial };
    change_each(context, &args, Follow::Root, extent, |context, path, old| {
        change_mode(context, &args, &change, is_dashed, path, old)
    })
}

/// A mode such as `-w` looks like an option, and may stand anywhere before `--`.
fn split_off_dashed_modes(words: &[Vec<u8>]) -> (Vec<Vec<u8>>, Vec<Vec<u8>>) {
    let end = words.iter().position(|word| word == b"--").unwrap_or(words.len());
    let is_mode = |word: &Vec<u8>| matches!(word[..], [b'-', letter, ..] if b"rwxXstugoa,+=01234567".contains(&letter));
    let (modes, mut others): (Vec<_>, Vec<_>) = words[..end].iter().cloned().partition(is_mode);
    others.extend_from_slice(&words[end..]);
    (modes, others)
}

fn change_mode(
    context: &mut Context,
    args: &Args,
    change: &ModeChange,
    is_dashed: bool,
    path: &[u8],
    old: &Metadata,
) -> Result<()> {
    let is_verbose = args.last_of(&["-c", "-v"]) == Some("-v");
    if old.is_symlink() {
        let name = quote::always(path);
        if is_verbose {
            writeln!(context.stdout, "neither symbolic link {name} nor referent has been changed")?;
        }
        return Ok(());
    }
    let new = change.apply(old.mode, context.files.umask(), old.is_dir());
    context.files.chmod(path, new).explain("changing permissions of", path)?;
    let show = |bits| format!("{bits:04o} ({})", mode::render(bits));
    if new != old.mode && (is_verbose || args.has("-c")) {
        writeln!(context.stdout, "mode of {} changed from {} to {}", quote::always(path), show(old.mode), show(new))?;
    } else if is_verbose {
        writeln!(context.stdout, "mode of {} retained as {}", quote::always(path), show(new))?;
    }
    // `-w` spares the bits in the umask, which whoever typed it may not expect.
    let expected = change.apply(old.mode, 0, old.is_dir());
    if is_dashed && new & !expected != 0 {
        let (name, new, expected) = (quote::if_needed(path), mode::render(new), mode::render(expected));
        context.fail(format_args!("{name}: new permissions are {new}, not {expected}"));
    }
    Ok(())
}

pub fn chown(context: &mut Context) -> Result<Status> {
    change_owner(context, &CHOWN, "ownership", |setting| {
        let (user, group) = setting.split_once_str(":").unwrap_or((setting, b""));
        Ok([known_id(user, "user", setting)?, known_id(group, "group", setting)?])
    })
}

pub fn chgrp(context: &mut Context) -> Result<Status> {
    change_owner(context, &CHGRP, "group", |setting| Ok([None, known_id(setting, "group", setting)?]))
}

fn known_id(name: &[u8], what: &str, setting: &[u8]) -> Result<Option<u32>> {
    let unknown = || Error::failed(format_args!("invalid {what}: {}", quote::curly(setting)));
    if name.is_empty() { Ok(None) } else { owner_id(name).map(Some).ok_or_else(unknown) }
}

/// Each file of the user's has the user's only group, so the one change that is allowed changes nothing.
fn change_owner(
    context: &mut Context,
    usage: &'static Usage,
    subject: &str,
    parse_ids: impl Fn(&[u8]) -> Result<[Option<u32>; 2]>,
) -> Result<Status> {
    let mut args = context.parse(usage)?;
    let ids = match reference(context, &args)? {
        Some(reference) => parse_ids(owner_name(&reference).as_bytes())?,
        None => parse_ids(take_setting(&mut args)?)?,
    };
    require_operand(&args, "operand")?;
    let follow = match args.last_of(&["-H", "-L", "-P"]) {
        _ if !args.has("-R") && args.last_of(&["-h", "--dereference"]) != Some("-h") => Follow::Root,
        Some("-H") => Follow::Root,
        Some("-L") => Follow::Always,
        _ => Follow::Never,
    };
    change_each(context, &args, follow, TreeChange::Partial, |context, path, old| {
        if ids.iter().flatten().any(|&id| id != USER_ID || old.owner != USER_ID) {
            return Err(Errno::NotPermitted).explain(&format!("changing {subject} of"), path);
        }
        if args.last_of(&["-c", "-v"]) == Some("-v") {
            let names: Vec<_> = ids.iter().flatten().map(|_| owner_name(old)).collect();
            writeln!(context.stdout, "{subject} of {} retained as {}", quote::always(path), names.join(":"))?;
        }
        Ok(())
    })
}

fn reference(context: &Context, args: &Args) -> Result<Option<Metadata>> {
    let look_up = |file| context.files.stat(file).explain("failed to get attributes of", file);
    args.value("--reference").map(look_up).transpose()
}

/// Removes the first operand, which is not a file.
fn take_setting<'a>(args: &mut Args<'a>) -> Result<&'a [u8]> {
    require_operand(args, "operand")?;
    let setting = args.operands.remove(0);
    if args.operands.is_empty() { Err(missing_operand_after(setting)) } else { Ok(setting) }
}

fn change_each(
    context: &mut Context,
    args: &Args,
    follow: Follow,
    extent: TreeChange,
    change: impl Fn(&mut Context, &[u8], &Metadata) -> Result<()>,
) -> Result<Status> {
    let is_recursive = args.has("-R");
    let preserves_root = args.last_of(&["--preserve-root", "--no-preserve-root"]) == Some("--preserve-root");
    if is_recursive {
        announce(context, &args.operands, follow, extent)?;
    }
    let mut status = 0;
    for root in &args.operands {
        if is_recursive && preserves_root {
            refuse_root(context, root)?;
        }
        let mut walk = Walk::new(context.files, context.budget, root, follow);
        while let Some(step) = walk.step()? {
            let outcome = match step {
                Step::Visit => look_up(context, &mut walk, follow).and_then(|old| change(context, walk.path(), &old)),
                Step::Unreadable(errno) => Err(errno).explain("cannot read directory", walk.path()),
                Step::Inaccessible(errno) => Err(errno).explain("cannot access", walk.path()),
                Step::Leave | Step::Loop { .. } => Ok(()),
            };
            match outcome {
                Err(Error::Failed(_)) if args.has("-f") => status = 1,
                outcome => _ = carry_on(context, outcome)?,
            }
            if !is_recursive {
                break;
            }
        }
    }
    Ok(status)
}

fn look_up(context: &Context, walk: &mut Walk, follow: Follow) -> Result<Metadata> {
    let metadata = walk.metadata().explain("cannot access", walk.path())?;
    if !metadata.is_symlink() || !follow.applies_at(walk.depth()) {
        Ok(metadata)
    } else if context.name() == "chmod" {
        Err(Error::failed(format_args!("cannot operate on dangling symlink {}", quote::always(walk.path()))))
    } else {
        Err(Errno::NotFound).explain("cannot dereference", walk.path())
    }
}
