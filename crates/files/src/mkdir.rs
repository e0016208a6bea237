use tenantbox_command::fs::path;
use tenantbox_command::{Context, Errno, Error, Result, Status, Usage, quote};
use tenantbox_format::mode::ModeChange;

use crate::arguments::require_operand;
use crate::report::{Explain, for_each};

const USAGE: Usage = Usage::new(
    "[OPTION]... DIRECTORY...",
    "Create directories.",
    &[
        ("-m, --mode=MODE", "give them this mode, written as for chmod"),
        ("-p, --parents", "create missing parents, and accept a directory that exists"),
        ("-v, --verbose", "name each directory that is created"),
    ],
);

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    require_operand(&args, "operand")?;
    let mode = args.value("-m").map(|text| parse_mode(text).map(|it| it.apply(0o777, context.files.umask(), true)));
    let mode = mode.transpose()?;
    let maker = DirectoryMaker { announcement: args.has("-v").then_some("created"), parent_mode: None };
    for_each(context, &args.operands, |context, directory| {
        if args.has("-p") {
            maker.make_parents(context, directory)?;
        }
        maker.make(context, directory, mode, args.has("-p"))
    })?;
    Ok(0)
}

pub fn parse_mode(text: &[u8]) -> Result<ModeChange> {
    ModeChange::parse(text).ok_or_else(|| Error::failed(format_args!("invalid mode {}", quote::curly(text))))
}

pub struct DirectoryMaker {
    /// The verb of `-v`.
    pub announcement: Option<&'static str>,
    /// Without it, the umask decides.
    pub parent_mode: Option<u32>,
}

impl DirectoryMaker {
    /// Creates the directories that lead to `path`.
    pub fn make_parents(&self, context: &mut Context, path: &[u8]) -> Result<()> {
        let files = context.files;
        if files.stat(path::dirname(path)).is_ok_and(|parent| parent.is_dir()) {
            return Ok(());
        }
        // Whatever the umask says, the user must be able to create the next level.
        let umask = files.umask();
        let mode = self.parent_mode.or((umask & 0o300 != 0).then_some(0o777 & !umask | 0o300));
        for parent in parents(path) {
            context.budget.poll()?;
            match files.stat(parent) {
                Ok(metadata) if !metadata.is_dir() => return cannot_create(Errno::NotDirectory, parent),
                Ok(metadata) if !metadata.permits(1) => return cannot_create(Errno::PermissionDenied, parent),
                Ok(_) => {}
                Err(_) => self.make(context, parent, mode, true)?,
            }
        }
        Ok(())
    }

    pub fn make(&self, context: &mut Context, directory: &[u8], mode: Option<u32>, may_exist: bool) -> Result<()> {
        let files = context.files;
        if let Err(errno) = files.mkdir(directory, 0o777) {
            let is_there = may_exist && files.stat(directory).is_ok_and(|metadata| metadata.is_dir());
            return if is_there { Ok(()) } else { cannot_create(errno, directory) };
        }
        if let Some(verb) = self.announcement {
            let name = context.name();
            writeln!(context.stdout, "{name}: {verb} directory {}", quote::always(directory))?;
        }
        mode.map_or(Ok(()), |mode| files.chmod(directory, mode).explain("cannot set permissions of", directory))
    }
}

/// `a` and `a/b` for `a/b/c`.
pub fn parents(path: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    let path = path::trim_trailing_slashes(path);
    (1..path.len()).filter(move |&end| path[end] == b'/' && path[end - 1] != b'/').map(move |end| &path[..end])
}

fn cannot_create(errno: Errno, directory: &[u8]) -> Result<()> {
    Err(errno).explain_with(|| format!("cannot create directory {}", quote::curly(directory)))
}
