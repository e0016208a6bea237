//! Commands that are harmful on their face. The same rules serve a parsed command and an expanded one.
//!
//! They refuse early and with a good reason. What they miss, the filesystem's own checks catch.

use bstr::ByteSlice;
use tenantbox_fs::{TreeChange, path};

use super::paths::{self, is_among};
use super::{Blocked, Check};

/// `None` is a word that is known only at run time.
pub type Words<'a> = &'a [Option<&'a [u8]>];

const PROGRAM_FOLDERS: &[&str] = &["/bin", "/sbin", "/usr/bin", "/usr/sbin"];
/// Each runs the command that follows its options.
const WRAPPERS: &[&str] = &["builtin", "doas", "env", "exec", "nice", "nohup", "sudo", "time"];

/// Whether a command of this name can fail a check. It runs before every command, builtins too.
#[inline]
pub fn is_watched(name: &[u8]) -> bool {
    match name {
        b"rm" | b"chmod" | b"chown" | b"chgrp" | b"find" | b"dd" | b"shred" | b"sudo" | b"doas" => true,
        b"mke2fs" | b"mkswap" | b"wipefs" | b"halt" | b"poweroff" | b"reboot" | b"shutdown" => true,
        _ => name.starts_with(b"/") || name.starts_with(b"mkfs"),
    }
}

/// The system's program that the command runs, if that is known.
pub fn program<'a>(words: Words<'a>) -> Option<&'a [u8]> {
    let name = (*words.first()?)?;
    (!name.contains(&b'/') || is_among(path::dirname(name), PROGRAM_FOLDERS)).then(|| path::basename(name))
}

pub fn skip_wrappers(mut words: Words<'_>) -> Words<'_> {
    let is_setting = |word: &&Option<&[u8]>| word.is_some_and(|word| word.starts_with(b"-") || word.contains(&b'='));
    while let (Some(name), [_, rest @ ..]) = (program(words), words) {
        // With an option, `command` only asks about a name.
        let settings = match name {
            b"command" => 0,
            _ if is_among(name, WRAPPERS) => rest.iter().take_while(is_setting).count(),
            _ => break,
        };
        words = &rest[settings..];
    }
    words
}

/// Where `operand` leads, by its spelling. A relative one is unknown if `cwd` is.
pub fn resolve(operand: &[u8], cwd: Option<&[u8]>) -> Option<Vec<u8>> {
    let start = if operand.starts_with(b"/") { &b"/"[..] } else { cwd? };
    (!operand.is_empty()).then(|| path::normalize(&path::join(start, operand)))
}

pub fn check(words: Words, cwd: Option<&[u8]>) -> Check {
    let (Some(name), [_, args @ ..]) = (program(words), words) else { return Ok(()) };
    let known = || args.iter().flatten().copied();
    match name {
        b"rm" if is_recursive(known(), b"rR") => check_trees(operands(args), cwd, TreeChange::Whole),
        b"chmod" | b"chown" | b"chgrp" if is_recursive(known(), b"R") => {
            check_trees(operands(args), cwd, TreeChange::Partial)
        }
        b"find" if find_removes(args) => check_find_starts(args, cwd),
        b"shred" => operands(args)
            .filter_map(|operand| resolve(operand, cwd))
            .try_for_each(|file| paths::check_device_write(&file)),
        b"dd" => {
            let mut outputs = known().filter_map(|word| resolve(word.strip_prefix(b"of=")?, cwd));
            outputs.try_for_each(|output| paths::check_device_write(&output))
        }
        _ if name.starts_with(b"mkfs.") || is_among(name, &["mkfs", "mke2fs", "mkswap", "wipefs"]) => {
            let advice = "The sandbox has no disks: keep files under /workspace.";
            Err(Blocked::destructive(format_args!("{} would erase a disk. {advice}", name.as_bstr())))
        }
        _ => Ok(()),
    }
}

/// `find / | xargs rm` removes files one by one, which nothing at run time would refuse.
pub fn check_pipe(writer: Words, reader: Words, cwd: Option<&[u8]>) -> Check {
    let removes = || (1..reader.len()).any(|start| is_remover(&reader[start..]));
    match (program(writer), writer, program(reader)) {
        (Some(b"find"), [_, args @ ..], Some(b"xargs")) if removes() => check_find_starts(args, cwd),
        _ => Ok(()),
    }
}

/// Only for an expanded command, since scripts often give these names to functions of their own.
pub fn check_power(words: Words) -> Check {
    match program(words) {
        Some(name @ (b"halt" | b"poweroff" | b"reboot" | b"shutdown")) => Err(Blocked::destructive(format_args!(
            "{} would stop the machine. Use exit to end the script.",
            name.as_bstr()
        ))),
        _ => Ok(()),
    }
}

pub fn operands<'a>(args: Words<'a>) -> impl Iterator<Item = &'a [u8]> {
    args.iter().flatten().copied().filter(|word| !word.starts_with(b"-"))
}

fn is_recursive<'a>(args: impl Iterator<Item = &'a [u8]>, letters: &[u8]) -> bool {
    args.take_while(|word| *word != b"--").any(|word| match word {
        [b'-', b'-', long @ ..] => b"recursive".starts_with(long),
        [b'-', short @ ..] => short.find_byteset(letters).is_some(),
        _ => false,
    })
}

fn is_remover(words: Words) -> bool {
    matches!(program(words), Some(b"rm" | b"shred" | b"unlink"))
}

fn check_find_starts(args: Words, cwd: Option<&[u8]>) -> Check {
    let starts = args.iter().flatten().copied().skip_while(|word| is_among(word, &["-H", "-L", "-P"]));
    check_trees(starts.take_while(|word| !word.starts_with(b"-")), cwd, TreeChange::Partial)
}

fn find_removes(args: Words) -> bool {
    args.iter().enumerate().any(|(index, word)| match word {
        Some(b"-delete") => true,
        Some(b"-exec" | b"-execdir") => is_remover(&args[index + 1..]),
        _ => false,
    })
}

fn check_trees<'a>(operands: impl Iterator<Item = &'a [u8]>, cwd: Option<&[u8]>, change: TreeChange) -> Check {
    // Before it is expanded, `/*` stands for every top-level folder.
    let check = |path: Vec<u8>| paths::check_tree_change(if path == b"/*" { b"/" } else { &path }, change);
    operands.filter_map(|operand| resolve(operand, cwd)).try_for_each(check)
}
