use tenantbox_command::fs::{Metadata, TreeChange};
use tenantbox_command::{Args, Context, Error, Result, Status, Usage, quote};
use tenantbox_format::mode::{self, ModeChange};

use super::{MODE_OPTIONS, Target, change_each, is_verbose, reference, take_setting};
use crate::Follow;
use crate::arguments::require_operand;
use crate::report::Explain;

const USAGE: Usage = Usage::new(
    "[OPTION]... MODE FILE...",
    "Change the mode of files. MODE is octal, or clauses such as u+x,go-w.",
    MODE_OPTIONS,
);

pub fn main(context: &mut Context) -> Result<Status> {
    let (dashed_modes, words) = split_off_dashed_modes(context.args);
    let mut args = context.parse_from(&USAGE, &words)?;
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
    change_each(context, &args, Follow::Root, extent, |context, path, target| {
        let name = || quote::always(path);
        match target {
            Target::File(old) if !old.is_symlink() => change_mode(context, &args, &change, is_dashed, path, &old),
            Target::Dangling => Err(Error::failed(format_args!("cannot operate on dangling symlink {}", name()))),
            _ if !is_verbose(&args) => Ok(()),
            Target::File(_) => {
                writeln!(context.stdout, "neither symbolic link {} nor referent has been changed", name())
            }
            Target::Unreachable => writeln!(context.stdout, "{} could not be accessed", name()),
        }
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
    let new = change.apply(old.mode, context.files.umask(), old.is_dir());
    context.files.chmod(path, new).explain("changing permissions of", path)?;
    let show = |bits| format!("{bits:04o} ({})", mode::render(bits));
    if new != old.mode && (is_verbose(args) || args.has("-c")) {
        writeln!(context.stdout, "mode of {} changed from {} to {}", quote::always(path), show(old.mode), show(new))?;
    } else if is_verbose(args) {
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
