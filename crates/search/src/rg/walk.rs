//! Lists the files to search.

use bstr::ByteSlice;
use tenantbox_command::fs::{DirEntry, FileKind, Metadata, path};
use tenantbox_command::{Args, Context, Error, Result};

use super::Troubles;
use super::filter::Filter;
use super::options::{choice, number};

pub(super) struct Target {
    pub(super) path: Vec<u8>,
    /// It is an operand, not something found under one.
    pub(super) is_named: bool,
}

/// With no operands, they are those under the current directory, whose files are named without `./`.
pub(super) fn targets(context: &mut Context, args: &Args, troubles: &mut Troubles) -> Result<Vec<Target>> {
    let mut walk = Walk {
        filter: Filter::new(context, args)?,
        follows_symlinks: args.has("-L"),
        most_depth: number(args, "-d")?.unwrap_or(usize::MAX),
        most_bytes: args.value("--max-filesize").map(size).transpose()?,
        ancestors: Vec::new(),
        targets: Vec::new(),
        context,
        troubles,
    };
    if args.operands.is_empty() {
        let outcome = walk.tree(b"", b".");
        walk.troubles.absorb(walk.context, b"./", outcome)?;
    }
    for operand in &args.operands {
        let outcome = walk.operand(operand);
        walk.troubles.absorb(walk.context, operand, outcome)?;
    }
    let mut targets = walk.targets;
    sort(context, args, &mut targets)?;
    Ok(targets)
}

fn size(text: &[u8]) -> Result<u64> {
    let unit = text.last().and_then(|last| b"KMG".find_byte(*last));
    let count = text[..text.len() - usize::from(unit.is_some())].to_str_lossy().parse::<u64>();
    let count =
        count.map_err(|_| Error::failed(format_args!("invalid format for max-filesize: {}", text.as_bstr())))?;
    Ok(count.saturating_mul(unit.map_or(1, |unit| 1024 << (10 * unit))))
}

/// The walk already goes by path.
fn sort(context: &Context, args: &Args, targets: &mut [Target]) -> Result<()> {
    let Some(option) = args.last_of(&["--sort", "--sortr"]) else { return Ok(()) };
    let time_of: Option<fn(Metadata) -> _> =
        match choice(args, option, &["accessed", "created", "modified", "none", "path"])? {
            Some("accessed") => Some(|file| file.accessed),
            Some("created") => Some(|file| file.created),
            Some("modified") => Some(|file| file.modified),
            _ => None,
        };
    if let Some(time_of) = time_of {
        targets.sort_by_cached_key(|target| context.files.stat(&target.path).ok().map(time_of));
    }
    if option == "--sortr" {
        targets.reverse();
    }
    Ok(())
}

struct Walk<'a, 'c> {
    context: &'a mut Context<'c>,
    troubles: &'a mut Troubles,
    filter: Filter,
    follows_symlinks: bool,
    most_depth: usize,
    most_bytes: Option<u64>,
    /// The directories that the walk is inside.
    ancestors: Vec<(Metadata, Vec<u8>)>,
    targets: Vec<Target>,
}

impl Walk<'_, '_> {
    fn operand(&mut self, operand: &[u8]) -> Result<()> {
        let is_directory = operand != b"-" && self.context.files.stat(operand)?.is_dir();
        if is_directory { self.tree(operand, operand) } else { self.add(operand, true) }
    }

    fn tree(&mut self, shown: &[u8], location: &[u8]) -> Result<()> {
        let absolute = self.context.files.realpath(location)?;
        self.filter.start_at(self.context, &absolute)?;
        self.directory(shown, &absolute)
    }

    fn add(&mut self, path: &[u8], is_named: bool) -> Result<()> {
        self.context.budget.grow(&mut self.targets, 1)?;
        self.targets.push(Target { path: path.to_vec(), is_named });
        Ok(())
    }

    fn directory(&mut self, shown: &[u8], absolute: &[u8]) -> Result<()> {
        let (files, budget) = (self.context.files, self.context.budget);
        if self.ancestors.len() == self.most_depth {
            return Ok(());
        }
        let metadata = files.stat(absolute)?;
        if let Some((_, ancestor)) = self.ancestors.iter().find(|(ancestor, _)| ancestor.is_same_file(&metadata)) {
            let (shown, ancestor) = (shown.as_bstr(), ancestor.as_bstr());
            self.troubles
                .report(self.context, format_args!("File system loop found: {shown} points to an ancestor {ancestor}"));
            return Ok(());
        }
        let entries = files.read_dir(absolute)?;
        self.filter.enter(self.context, absolute, &entries)?;
        self.ancestors.push((metadata, if shown.is_empty() { b"./" } else { shown }.to_vec()));
        for entry in &entries {
            budget.poll()?;
            let shown = path::join(shown, &entry.name);
            let outcome = budget.nest(|| self.entry(entry, &shown, &path::join(absolute, &entry.name)));
            self.troubles.absorb(self.context, &shown, outcome)?;
        }
        self.ancestors.pop();
        self.filter.leave();
        Ok(())
    }

    fn entry(&mut self, entry: &DirEntry, shown: &[u8], absolute: &[u8]) -> Result<()> {
        let files = self.context.files;
        let is_followed = entry.kind == FileKind::Symlink && self.follows_symlinks;
        let kind = if is_followed { files.stat(absolute)?.kind } else { entry.kind };
        match kind {
            _ if !self.filter.admits(self.context, shown, absolute, kind == FileKind::Directory)? => Ok(()),
            FileKind::Directory => self.directory(shown, absolute),
            FileKind::File if self.most_bytes.is_none() || self.most_bytes >= Some(files.stat(absolute)?.size) => {
                self.add(shown, false)
            }
            _ => Ok(()),
        }
    }
}
