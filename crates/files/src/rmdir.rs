use tenantbox_command::fs::path;
use tenantbox_command::{Context, Errno, Error, Files, Result, Status, Usage, quote};

use crate::arguments::require_operand;
use crate::mkdir::parents;
use crate::report::{Explain, for_each};

const USAGE: Usage = Usage::new(
    "[OPTION]... DIRECTORY...",
    "Remove empty directories.",
    &[
        ("--ignore-fail-on-non-empty", "pass over a directory that has content"),
        ("-p, --parents", "then remove each parent that the operand names"),
        ("-v, --verbose", "name each directory"),
    ],
);

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    require_operand(&args, "operand")?;
    for_each(context, &args.operands, |context, operand| {
        for directory in [operand].into_iter().chain(parents(operand).rev().filter(|_| args.has("-p"))) {
            if args.has("-v") {
                writeln!(context.stdout, "rmdir: removing directory, {}", quote::always(directory))?;
            }
            match context.files.rmdir(directory) {
                Err(Errno::NotEmpty) if args.has("--ignore-fail-on-non-empty") => break,
                Err(Errno::NotDirectory) if is_symlink_with_slash(context.files, directory) => {
                    let name = quote::always(directory);
                    return Err(Error::failed(format_args!("failed to remove {name}: Symbolic link not followed")));
                }
                outcome if directory == operand => outcome.explain("failed to remove", directory)?,
                outcome => outcome.explain("failed to remove directory", directory)?,
            }
        }
        Ok(())
    })?;
    Ok(0)
}

fn is_symlink_with_slash(files: &Files, directory: &[u8]) -> bool {
    directory.ends_with(b"/") && files.read_link(path::trim_trailing_slashes(directory)).is_ok()
}
