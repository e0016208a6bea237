//! `chmod`, `chown` and `chgrp`, which share their walk and their way of reporting.

pub mod chmod;
pub mod chown;

use tenantbox_command::fs::{Metadata, TreeChange};
use tenantbox_command::{Args, Context, Error, Result, Status};

use crate::announce::announce;
use crate::arguments::{missing_operand_after, require_operand};
use crate::report::{Explain, carry_on};
use crate::rm::refuse_root;
use crate::walk::with_one_slash;
use crate::{Follow, Step, Walk};

/// Those that do not concern symlinks.
const MODE_OPTIONS: &[(&str, &str)] = OWNER_OPTIONS.split_at(7).0;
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

enum Target {
    File(Metadata),
    /// A symlink that was to be followed, and leads nowhere.
    Dangling,
    /// The failure is reported by the walk.
    Unreachable,
}

fn is_verbose(args: &Args) -> bool {
    args.last_of(&["-c", "-v"]) == Some("-v")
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
    change: impl Fn(&mut Context, &[u8], Target) -> Result<()>,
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
        let mut walk = Walk::new(context.files, context.budget, with_one_slash(root), follow);
        while let Some(step) = walk.step()? {
            let found = match step {
                Step::Visit => {
                    walk.metadata().inspect_err(|_| walk.skip_content()).explain("cannot access", walk.path())
                }
                Step::Unreadable(errno) => Err(errno).explain("cannot read directory", walk.path()),
                Step::Inaccessible(errno) => Err(errno).explain("cannot access", walk.path()),
                Step::Leave | Step::Loop { .. } => continue,
            };
            let target = match found {
                Ok(metadata) if metadata.is_symlink() && follow.applies_at(walk.depth()) => Target::Dangling,
                Ok(metadata) => Target::File(metadata),
                Err(_) => Target::Unreachable,
            };
            match change(context, walk.path(), target).and(found) {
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
