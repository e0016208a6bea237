//! Pathname expansion.

use bstr::ByteSlice;
use tenantbox_command::fs::{DirEntry, FileKind, path};
use tenantbox_pattern::{Glob, GlobOptions};

use crate::flow::Flow;
use crate::name::known;
use crate::options::Flag;
use crate::shell::Shell;

impl Shell {
    /// Adds the paths that `pattern` matches. Says `false` if the word, `text`, should stay as it is.
    pub(super) fn expand_pathnames(&self, pattern: &[u8], text: &[u8], fields: &mut Vec<Vec<u8>>) -> Flow<bool> {
        if !self.has_wildcard(pattern) {
            return Ok(false);
        }
        let mut paths = self.matching_paths(pattern)?;
        self.drop_ignored(&mut paths)?;
        if paths.is_empty() && self.options.has(Flag::FAIL_GLOB) {
            return Err(self.fail_plainly(format_args!("no match: {}", text.as_bstr())));
        }
        let is_replaced = !paths.is_empty() || self.options.has(Flag::NULL_GLOB);
        paths.sort_unstable();
        paths.dedup();
        self.budget.grow(fields, paths.len())?;
        fields.append(&mut paths);
        Ok(is_replaced)
    }

    fn has_wildcard(&self, pattern: &[u8]) -> bool {
        let mut has_open_bracket = false;
        let mut bytes = pattern.iter().peekable();
        while let Some(byte) = bytes.next() {
            match byte {
                b'*' | b'?' => return true,
                b']' if has_open_bracket => return true,
                b'+' | b'@' | b'!' if bytes.peek() == Some(&&b'(') && self.options.has(Flag::EXT_GLOB) => return true,
                b'[' | b'/' => has_open_bracket = *byte == b'[',
                b'\\' => _ = bytes.next(),
                _ => {}
            }
        }
        false
    }

    /// Goes a component at a time. Until the last, each path so far is empty or ends in `/`.
    pub(crate) fn matching_paths(&self, pattern: &[u8]) -> Flow<Vec<Vec<u8>>> {
        let mut paths = vec![Vec::new()];
        let mut components = pattern.split_str("/").peekable();
        let mut follows_wildcard = false;
        while let Some(component) = components.next() {
            self.budget.poll()?;
            let is_last = components.peek().is_none();
            let mut matches = Vec::new();
            if component == b"**" && self.options.has(Flag::GLOB_STAR) {
                paths.into_iter().try_for_each(|directory| self.descend(directory, is_last, &mut matches))?;
            } else if self.has_wildcard(component) {
                let explicit_period = !self.options.has(Flag::DOT_GLOB);
                let options = GlobOptions { explicit_period, ..self.glob_options(Some(Flag::NO_CASE_GLOB)) };
                let glob = self.glob(component, options)?;
                let dots = component.starts_with(b".") && !self.options.has(Flag::GLOB_SKIP_DOTS);
                paths
                    .iter()
                    .try_for_each(|directory| self.match_entries(directory, &glob, dots, is_last, &mut matches))?;
                follows_wildcard = true;
            } else {
                let name = unescape(component);
                let separator: &[u8] = if is_last || (name.is_empty() && follows_wildcard) { b"" } else { b"/" };
                for directory in &paths {
                    self.budget.poll()?;
                    let path = [directory, &name, separator].concat();
                    matches.extend((!is_last || self.process.files.lstat(&path).is_ok()).then_some(path));
                }
            }
            paths = matches;
        }
        Ok(paths)
    }

    fn entries(&self, directory: &[u8]) -> Flow<Vec<DirEntry>> {
        self.budget.poll()?;
        Ok(self.process.files.read_dir(if directory.is_empty() { b"." } else { directory }).unwrap_or_default())
    }

    fn match_entries(
        &self,
        directory: &[u8],
        glob: &Glob,
        with_dots: bool,
        is_last: bool,
        matches: &mut Vec<Vec<u8>>,
    ) -> Flow<()> {
        let dots = [".", ".."]
            .into_iter()
            .filter(|_| with_dots)
            .map(|name| DirEntry { name: name.into(), kind: FileKind::Directory });
        for entry in dots.chain(self.entries(directory)?) {
            self.budget.poll()?;
            let may_be_directory = matches!(entry.kind, FileKind::Directory | FileKind::Symlink);
            if (is_last || may_be_directory) && glob.matches(&entry.name, &self.budget)? {
                self.budget.grow(matches, 1)?;
                matches.push([directory, &entry.name, if is_last { b"" } else { b"/" }].concat());
            }
        }
        Ok(())
    }

    /// `**`: the directory and all below it, and as the last component, their files too. Symlinks are not entered.
    fn descend(&self, top: Vec<u8>, is_last: bool, matches: &mut Vec<Vec<u8>>) -> Flow<()> {
        if !is_last || self.process.files.stat(&top).is_ok() {
            matches.push(top.clone());
        }
        let mut pending = vec![top];
        while let Some(directory) = pending.pop() {
            for entry in self.entries(&directory)? {
                self.budget.poll()?;
                if entry.name.starts_with(b".") && !self.options.has(Flag::DOT_GLOB) {
                    continue;
                }
                let path = [&directory[..], &entry.name].concat();
                let below = (entry.kind == FileKind::Directory).then(|| [&path[..], b"/"].concat());
                matches.extend(if is_last { Some(path) } else { below.clone() });
                pending.extend(below);
            }
        }
        Ok(())
    }

    fn drop_ignored(&self, paths: &mut Vec<Vec<u8>>) -> Flow<()> {
        let Some(patterns) = self.variables.text(&known::GLOBIGNORE).filter(|patterns| !patterns.is_empty()) else {
            return Ok(());
        };
        let mut brackets = 0usize;
        let patterns = patterns.split(|&byte| {
            brackets = brackets.saturating_add_signed(isize::from(byte == b'[') - isize::from(byte == b']'));
            byte == b':' && brackets == 0
        });
        let options = GlobOptions { pathname: true, ..self.glob_options(Some(Flag::NO_CASE_GLOB)) };
        paths.retain(|path| !matches!(path::basename(path), b"." | b".."));
        for pattern in patterns {
            self.budget.poll()?;
            let glob = self.glob(pattern, options)?;
            paths.retain(|path| glob.matches(path, &self.budget) == Ok(false));
        }
        Ok(self.budget.poll()?)
    }
}

fn unescape(pattern: &[u8]) -> Vec<u8> {
    let mut bytes = pattern.iter().copied();
    std::iter::from_fn(|| bytes.next().map(|byte| if byte == b'\\' { bytes.next().unwrap_or(byte) } else { byte }))
        .collect()
}
