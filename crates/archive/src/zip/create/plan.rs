//! Finding the files to store, and deciding what becomes of each entry.

use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;
use tenantbox_command::Result;
use tenantbox_command::fs::{Metadata, Timestamp, TreeChange, path};
use tenantbox_files::{Follow, Step, Walk};
use tenantbox_format::time;

use super::{BAD_ARGUMENTS, Zip};
use crate::zip::entry::{self, Entry};
use crate::zip::write::Source;
use crate::zip::{Filter, Patterns};

/// What happens at one place in the new archive.
pub enum Change<'a> {
    Keep(&'a Entry),
    Delete(&'a Entry),
    Replace(&'a Entry, &'a Source),
    Add(&'a Source),
}

/// A path as an archive spells it.
fn relative(mut path: &[u8]) -> &[u8] {
    while let Some(rest) = path.strip_prefix(b"/").or(path.strip_prefix(b"./")) {
        path = rest;
    }
    if path == b"." { b"" } else { path }
}

impl<'b> Zip<'_, 'b> {
    fn filter(&self) -> Filter<'b> {
        let patterns = |option| Patterns::new(self.args.values(option).map(relative), false);
        Filter { included: patterns("-i"), excluded: patterns("-x") }
    }

    pub(super) fn find_sources(&mut self, roots: &[Vec<u8>]) -> Result<Vec<Source>> {
        let (files, budget) = (self.context.files, self.context.budget);
        let follow = if self.args.has("-y") { Follow::Never } else { Follow::Always };
        let (itself, mut filter) = (files.stat(&self.path).ok(), self.filter());
        let mut sources = Vec::new();
        for root in roots {
            if root == b"-" {
                let metadata = Metadata { mode: 0o600, modified: Timestamp::now(), ..files.stat(b"/dev/null")? };
                sources.push(Source { name: root.clone(), path: root.clone(), metadata, found_by_walk: false });
                continue;
            }
            if self.args.has("-m") {
                files.check_tree_change(root, TreeChange::Whole)?;
            }
            let mut walk = Walk::new(files, budget, root, follow);
            while let Some(step) = walk.step()? {
                match (step, walk.metadata()) {
                    (Step::Leave | Step::Unreadable(_), _) => {}
                    (Step::Visit, Ok(metadata)) if itself.is_some_and(|archive| archive.is_same_file(&metadata)) => {}
                    (Step::Visit, Ok(metadata)) if self.args.has("-y") || !metadata.is_symlink() => {
                        sources.extend(self.source(&walk, metadata, &mut filter)?);
                    }
                    _ => self.warn("name not matched: ", walk.path())?,
                }
                if !self.args.has("-r") {
                    break;
                }
            }
        }
        self.without_repeats(sources)
    }

    fn source(&mut self, walk: &Walk, metadata: Metadata, filter: &mut Filter) -> Result<Option<Source>> {
        if !(metadata.is_file() || metadata.is_dir() || metadata.is_symlink()) {
            return self.warn("ignoring special file: ", walk.path()).and(Ok(None));
        }
        let mut name = relative(walk.path()).to_vec();
        if name.is_empty() || (metadata.is_dir() && (self.args.has("-D") || self.args.has("-j"))) {
            return Ok(None);
        } else if metadata.is_dir() && !name.ends_with(b"/") {
            name.push(b'/');
        }
        Ok(filter.takes(&name, self.context.budget)?.then(|| Source {
            name: if self.args.has("-j") { walk.name().to_vec() } else { name },
            path: walk.path().to_vec(),
            metadata,
            found_by_walk: walk.depth() > 0,
        }))
    }

    /// A file that comes twice is stored once. Two files cannot have one name.
    fn without_repeats(&mut self, sources: Vec<Source>) -> Result<Vec<Source>> {
        let mut paths = HashMap::new();
        let mut unique = Vec::new();
        for source in sources {
            match paths.insert(source.name.clone(), source.path.clone()) {
                None => unique.push(source),
                Some(first) if path::components(relative(&first)).eq(path::components(relative(&source.path))) => {}
                Some(first) => {
                    let (indent, second, name) = (" ".repeat(21), source.path.as_bstr(), source.name.as_bstr());
                    self.warn("  first full name: ", &first)?;
                    self.say(format_args!(
                        "{indent} second full name: {second}\n{indent}name in zip file repeated: {name}"
                    ))?;
                    if self.args.has("-j") {
                        self.say(format_args!("{indent}this may be a result of using -j"))?;
                    }
                    return Err(self.give_up(
                        BAD_ARGUMENTS,
                        "Invalid command arguments",
                        "cannot repeat names in zip file",
                    ));
                }
            }
        }
        Ok(unique)
    }

    pub(super) fn plan<'c>(&self, entries: &'c [Entry], sources: &'c [Source]) -> Vec<Change<'c>> {
        let (zone, synchronizes) = (time::zone(self.context.env.get("TZ")), self.args.has("--filesync"));
        let is_stale = |entry: &Entry, file: &Metadata| match entry::dos_time(file.modified, &zone) {
            time if synchronizes => time != entry.dos_time || (file.is_file() && file.size != entry.totals.size),
            time => time > entry.dos_time || !(self.args.has("-u") || self.args.has("-f")),
        };
        let by_name: HashMap<_, _> = sources.iter().map(|source| (&source.name, source)).collect();
        let known: HashSet<_> = entries.iter().map(|entry| &entry.name).collect();
        let old = entries.iter().map(|entry| match by_name.get(&entry.name) {
            Some(source) if is_stale(entry, &source.metadata) => Change::Replace(entry, source),
            None if synchronizes => Change::Delete(entry),
            _ => Change::Keep(entry),
        });
        let new = sources.iter().filter(|source| !known.contains(&source.name) && !self.args.has("-f"));
        old.chain(new.map(Change::Add)).collect()
    }

    pub(super) fn plan_deletion<'c>(&mut self, entries: &'c [Entry], names: &[Vec<u8>]) -> Result<Vec<Change<'c>>> {
        let (budget, mut filter) = (self.context.budget, self.filter());
        let mut doomed = Patterns::new(names.iter().map(|name| relative(name)), false);
        let mut changes = Vec::new();
        for entry in entries {
            let is_doomed = doomed.matches(&entry.name, budget)? && filter.takes(&entry.name, budget)?;
            changes.push(if is_doomed { Change::Delete(entry) } else { Change::Keep(entry) });
        }
        doomed.unmatched().try_for_each(|name| self.warn("name not matched: ", name))?;
        Ok(changes)
    }
}
