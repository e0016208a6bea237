//! `tree`. It reads everything before it prints, since `--prune` and `--du` make a line depend on those below it.

mod printer;
mod scan;

use printer::Printer;
use scan::Scanner;
use tenantbox_command::{Context, OpenOptions, Result, Status, Usage, Writer};

use crate::report::Explain;

const USAGE: Usage = Usage::new(
    "[OPTION]... [DIRECTORY]...",
    "Draw the content of directories as a tree.",
    &[
        ("-a", "include names that start with a dot"),
        ("-d", "show only directories"),
        ("-l", "follow symlinks to directories"),
        ("-f", "show whole paths"),
        ("-x", "keep out of directories on another file system"),
        ("-L LEVELS", "go no more than LEVELS down"),
        ("-P GLOBS", "show only files that match one of GLOBS, which | separates"),
        ("-I GLOBS", "leave out what matches one of GLOBS"),
        ("--gitignore", "leave out what .gitignore files name"),
        ("--ignore-case", "match globs in either case"),
        ("--matchdirs", "show all of a directory that matches -P"),
        ("--metafirst", "put the details before the lines of the tree"),
        ("--prune", "leave out directories with nothing to show"),
        ("--noreport", "leave out the counts at the end"),
        ("--charset=NAME", "draw with ascii or utf-8"),
        ("--filelimit=N", "do not open a directory with more than N entries"),
        ("-o FILE", "write to FILE"),
        ("-q", "write ? for characters that cannot be printed"),
        ("-N", "write them as they are"),
        ("-Q", "put names in double quotes"),
        ("-p", "show modes"),
        ("-u", "show owners"),
        ("-g", "show groups"),
        ("-s", "show sizes"),
        ("-h", "show sizes such as 1.5M, in powers of 1024"),
        ("--si", "the same in powers of 1000"),
        ("--du", "show sizes, a directory's with its content"),
        ("-D", "show times"),
        ("--timefmt=FORMAT", "show times in this format of date"),
        ("-F", "put one of */| after names, by kind"),
        ("--inodes", "show inode numbers"),
        ("-v", "sort numbers within names by value"),
        ("-t", "sort by time of modification"),
        ("-c", "sort by, and show, the time of the last change of status"),
        ("-U", "do not sort"),
        ("-r", "reverse the order"),
        ("--dirsfirst", "put directories before files"),
        ("--filesfirst", "put files before directories"),
        ("--sort=WORD", "name, version, size, mtime or ctime"),
        ("-i", "draw no lines"),
        ("-n", "use no colors, which is the default"),
        ("-C", "color the names, if TERM says that colors can be shown"),
        ("-J", "write JSON"),
    ],
);

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let mut scanner = Scanner::new(context, &args)?;
    let operands = if args.operands.is_empty() { &[&b"."[..]] } else { &args.operands[..] };
    let roots = operands.iter().map(|operand| scanner.scan_root(operand)).collect::<Result<Vec<_>>>()?;
    let output = match args.value("-o") {
        Some(file) => context.open_writer(file, OpenOptions::WRITE).about(file)?,
        None => Writer::new(context.process.stream(1), context.budget),
    };
    Printer::new(context, &args, &scanner.nodes, output).print(&roots)?;
    Ok(if scanner.has_failed { 2 } else { 0 })
}
