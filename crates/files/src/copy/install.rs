use tenantbox_command::fs::USER_ID;
use tenantbox_command::{Args, Context, Errno, Error, OpenOptions, Result, Status, Usage, quote};

use super::backup;
use super::copier::{Copier, Options, Preserve, Wording};
use super::destination::{self, Destination};
use super::overwrite::Overwrite;
use crate::Follow;
use crate::arguments::require_operand;
use crate::attributes::owner_id;
use crate::mkdir::{DirectoryMaker, parse_mode};
use crate::report::{Explain, for_each};

const DEFAULT_MODE: u32 = 0o755;

const USAGE: Usage = Usage::new(
    "[OPTION]... SOURCE... DEST, or -d DIRECTORY...",
    "Copy files, or create directories, and set their modes.",
    &[
        backup::SHORT_OPTION,
        backup::LONG_OPTION,
        ("-c", "copy, which is the default"),
        ("-C, --compare", "leave a destination that has the content and the mode already"),
        ("-d, --directory", "create each operand as a directory, with its parents"),
        ("-D", "create the directories that lead to DEST"),
        ("-g, --group=GROUP", "set the group, which can only be the user's"),
        ("-m, --mode=MODE", "set this mode, not rwxr-xr-x"),
        ("-o, --owner=OWNER", "set the owner, who can only be the user"),
        ("-p, --preserve-timestamps", "keep the times of each SOURCE"),
        backup::SUFFIX_OPTION,
        destination::DIRECTORY_OPTION,
        destination::FILE_OPTION,
        ("-v, --verbose", "name each file and directory"),
    ],
);

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    require_operand(&args, "file operand")?;
    let mode = args.value("-m").map(parse_mode).transpose()?;
    let mode = mode.map_or(DEFAULT_MODE, |change| change.apply(0, 0, args.has("-d")));
    let is_given_away = is_given_away(&args, "-o", "user")? | is_given_away(&args, "-g", "group")?;
    let set_attributes = |context: &Context, path: &[u8]| {
        if is_given_away {
            return Err(Errno::NotPermitted).explain("cannot change ownership of", path);
        }
        context.files.chmod(path, mode).explain("cannot change permissions of", path)
    };
    let maker = DirectoryMaker { announcement: args.has("-v").then_some("creating"), parent_mode: Some(DEFAULT_MODE) };
    if args.has("-d") {
        for_each(context, &args.operands, |context, directory| {
            maker.make_parents(context, directory)?;
            maker.make(context, directory, None, true)?;
            set_attributes(context, directory)
        })?;
        return Ok(0);
    }
    match (args.value("-t"), &args.operands[..]) {
        (Some(directory), _) if !args.has("-D") => {
            _ = context.files.stat(directory).explain("failed to access", directory)?
        }
        _ if !args.has("-D") => {}
        (Some(directory), _) => maker.make_parents(context, &[directory, b"/."].concat())?,
        (None, [_, destination]) => maker.make_parents(context, destination)?,
        _ => {}
    }
    let (sources, destination) = Destination::from_args(&args, |path| context.files.stat(path))?;
    let mut copier = Copier::new(copy_options(&args), Overwrite::from_args(context, &args, &[])?);
    for_each(context, &sources, |context, source| {
        let copy = destination.for_source(source);
        let is_current = args.has("-C") && is_installed(context, source, &copy, mode)?;
        if !is_current && copier.copy(context, source, &copy)? { set_attributes(context, &copy) } else { Ok(()) }
    })?;
    Ok(0)
}

fn copy_options(args: &Args) -> Options {
    Options {
        follow: Follow::Always,
        preserve: Preserve { times: args.has("-p"), ..Preserve::default() },
        removes_destination: true,
        wording: Wording::Install,
        is_verbose: args.has("-v"),
        ..Options::default()
    }
}

fn is_given_away(args: &Args, option: &str, what: &str) -> Result<bool> {
    let Some(name) = args.value(option) else { return Ok(false) };
    let id = owner_id(name).ok_or_else(|| Error::failed(format_args!("invalid {what} {}", quote::curly(name))))?;
    Ok(id != USER_ID)
}

fn is_installed(context: &Context, source: &[u8], copy: &[u8], mode: u32) -> Result<bool> {
    let (Ok(new), Ok(old)) = (context.files.lstat(source), context.files.lstat(copy)) else { return Ok(false) };
    if !new.is_file() || !old.is_file() || new.size != old.size || old.mode != mode {
        return Ok(false);
    }
    let open = |path| context.open_reader(path, OpenOptions::READ);
    let (Ok(mut new), Ok(mut old)) = (open(source), open(copy)) else { return Ok(false) };
    loop {
        let (left, right) = (new.peek()?, old.peek()?);
        let shared = left.len().min(right.len());
        if shared == 0 || left[..shared] != right[..shared] {
            return Ok(left == right);
        }
        new.advance(shared);
        old.advance(shared);
    }
}
