use std::collections::HashSet;

use bstr::ByteSlice;
use tenantbox_command::fs::path;
use tenantbox_command::{Args, Context, Error, Result, Status, Usage, choose, quote};

use super::backup;
use super::copier::{Copier, Method, Options, Preserve, Wording};
use super::destination::{self, Destination};
use super::overwrite::Overwrite;
use crate::Follow;
use crate::mkdir::parents;
use crate::report::{Explain, for_each};

const USAGE: Usage = Usage::new(
    "[OPTION]... SOURCE... DEST",
    "Copy a file to a new name, or files into a directory.",
    &[
        ("-a, --archive", "the same as -dR --preserve=all"),
        ("--attributes-only", "copy no content"),
        backup::SHORT_OPTION,
        backup::LONG_OPTION,
        ("-d", "the same as -P --preserve=links"),
        ("-f, --force", "remove a destination that cannot be opened"),
        ("-i, --interactive", "ask before overwriting"),
        ("-H", "follow symlinks among the operands"),
        ("-l, --link", "make hard links in place of copies"),
        ("-L, --dereference", "follow all symlinks"),
        ("-n, --no-clobber", "leave a destination that exists"),
        ("-P, --no-dereference", "copy symlinks as symlinks"),
        ("-p", "keep modes and times"),
        ("--preserve[=LIST]", "keep any of mode, timestamps, ownership, links, xattr and all"),
        ("--no-preserve=LIST", "do not keep these"),
        ("--parents", "repeat the whole path of each SOURCE under DEST"),
        ("-r, -R, --recursive", "copy directories with their content"),
        ("--reflink[=WHEN]", "share content with the source, which is always tried"),
        ("--remove-destination", "remove each destination first"),
        ("--sparse=WHEN", "makes no difference to how content is stored"),
        destination::STRIP_OPTION,
        ("-s, --symbolic-link", "make symlinks in place of copies"),
        backup::SUFFIX_OPTION,
        destination::DIRECTORY_OPTION,
        destination::FILE_OPTION,
        ("-u, --update", "overwrite only an older file"),
        ("-v, --verbose", "name each copy"),
        ("-x, --one-file-system", "keep out of directories on another file system"),
    ],
);

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let (options, overwrite) = (options(&args)?, Overwrite::from_args(context, &args, &["-i", "-n"])?);
    let (sources, destination) = Destination::from_args(&args, |path| context.files.stat(path))?;
    // `cp -fb name name` is GNU's way to make just the backup.
    if let (Destination::Named(name), Some(backup), true) = (destination, &overwrite.backup, options.forces)
        && sources == [name]
    {
        Copier::new(options, Overwrite::default()).copy(context, name, &backup.name_for(context.files, name))?;
        return Ok(0);
    }
    let mut copier = Copier::new(options, overwrite);
    let mut seen = HashSet::new();
    match destination {
        Destination::Directory(directory) if args.has("--parents") => {
            for_each(context, &sources, |context, source| copy_with_parents(context, &mut copier, source, directory))?;
        }
        _ if args.has("--parents") => return Err(Error::usage("with --parents, the destination must be a directory")),
        _ => for_each(context, &sources, |context, source| {
            if !seen.insert(source.to_vec()) && context.files.lstat(source).is_ok_and(|it| !it.is_dir()) {
                context.warn(format_args!("warning: source file {} specified more than once", quote::always(source)));
                return Ok(());
            }
            copier.copy(context, source, &destination.for_source(source)).map(drop)
        })?,
    }
    Ok(0)
}

fn options(args: &Args) -> Result<Options> {
    const WHEN: &[(&str, u8)] = &[("never", 0), ("auto", 1), ("always", 2)];
    for option in ["--sparse", "--reflink"] {
        args.value(option).map(|when| choose(option, when, WHEN)).transpose()?;
    }
    let method = match (args.has("-l"), args.has("-s")) {
        (true, true) => return Err(Error::usage("cannot make both hard and symbolic links")),
        (true, false) => Method::HardLink,
        (false, true) => Method::Symlink,
        _ if args.has("--attributes-only") => Method::AttributesOnly,
        _ => Method::Content,
    };
    let is_recursive = args.has("-r") || args.has("-a");
    let follow = match args.last_of(&["-a", "-d", "-H", "-L", "-P"]) {
        Some("-H") => Follow::Root,
        Some("-L") => Follow::Always,
        None if !is_recursive || method == Method::HardLink => Follow::Always,
        _ => Follow::Never,
    };
    Ok(Options {
        method,
        follow,
        preserve: preserved(args)?,
        is_recursive,
        stays_on_device: args.has("-x"),
        forces: args.has("-f"),
        removes_destination: args.has("--remove-destination"),
        is_verbose: args.has("-v"),
        wording: Wording::Copy,
    })
}

fn preserved(args: &Args) -> Result<Preserve> {
    const ATTRIBUTES: [&str; 7] = ["mode", "timestamps", "ownership", "links", "context", "xattr", "all"];
    let mut preserve = Preserve::default();
    for (option, value) in args.options() {
        let list: &[u8] = match (option, value) {
            ("-a", _) => b"all",
            ("-d", _) => b"links",
            ("-p" | "--preserve", None) => b"mode,timestamps",
            ("--preserve" | "--no-preserve", Some(list)) => list,
            _ => continue,
        };
        let is_kept = option != "--no-preserve";
        for word in list.split_str(",") {
            let attribute = choose(option, word, &ATTRIBUTES.map(|name| (name, name)))?;
            if matches!(attribute, "mode" | "all") {
                (preserve.mode, preserve.default_mode) = (is_kept, !is_kept);
            }
            if matches!(attribute, "timestamps" | "all") {
                preserve.times = is_kept;
            }
            if matches!(attribute, "links" | "all") {
                preserve.links = is_kept;
            }
        }
    }
    Ok(preserve)
}

fn copy_with_parents(context: &mut Context, copier: &mut Copier, source: &[u8], directory: &[u8]) -> Result<()> {
    let files = context.files;
    let below = |path: &[u8]| path::join(directory, path.trim_start_with(|character| character == '/'));
    let mut created = Vec::new();
    for parent in parents(source) {
        context.budget.poll()?;
        let metadata = files.stat(parent).explain("failed to get attributes of", parent)?;
        let copy = below(parent);
        if files.stat(&copy).is_err() {
            files.mkdir(&copy, metadata.mode | 0o700).explain("cannot make directory", &copy)?;
            if copier.options.is_verbose {
                context.stdout.write_line(&[parent, b" -> ", &copy].concat())?;
            }
            created.push((metadata, copy));
        }
    }
    copier.copy(context, source, &below(path::trim_trailing_slashes(source)))?;
    created.iter().rev().try_for_each(|(metadata, copy)| copier.options.preserve.apply(files, metadata, copy))
}
