//! The names on the command line, and the options that hold from where they stand: `-C`, `--exclude` and their like.

use std::rc::Rc;

use bstr::ByteSlice;
use tenantbox_command::fs::path;
use tenantbox_command::{Budget, Context, Result, quote};
use tenantbox_pattern::{Glob, GlobOptions};

use super::cannot;

const VERSION_CONTROL: &str = ".git .gitignore .gitattributes .gitmodules .hg .hgignore .hgtags .svn .bzr .bzrignore \
    .bzrtags CVS .cvsignore RCS SCCS _darcs";
const BACKUPS: &str = ".#* *~ #*#";

#[derive(Default)]
pub struct Names {
    pub given: Vec<Name>,
    /// Even an empty list of names stands for "nothing", where no list stands for "everything".
    pub has_list: bool,
    /// As it stands after the last word.
    pub scope: Scope,
    /// The options that no name has followed.
    pub idle_options: Vec<String>,
    exclusions: Vec<Pattern>,
    lists_end_with_nul: bool,
}

pub struct Name {
    pub text: Vec<u8>,
    pub scope: Scope,
}

#[derive(Clone, Default)]
pub struct Scope {
    /// Empty for the working directory.
    pub directory: Rc<[u8]>,
    pub stops_at_directories: bool,
    /// Unless they are set, exclusions have wildcards and are not anchored, and names are the other way round.
    pub has_wildcards: Option<bool>,
    is_anchored: Option<bool>,
    ignores_case: bool,
    stops_at_slash: bool,
    /// How many of the exclusions had been given.
    exclusions: usize,
}

pub struct Pattern {
    glob: Glob,
    is_anchored: bool,
    covers_content: bool,
}

impl Names {
    pub fn add(&mut self, text: &[u8]) {
        self.given.push(Name { text: text.to_vec(), scope: self.scope.clone() });
        self.idle_options.clear();
    }

    pub fn apply(&mut self, context: &Context, option: &str, value: &[u8]) -> Result<()> {
        match option {
            "-C" => self.scope.directory = path::join(&self.scope.directory, value).into(),
            "-T" => {
                self.has_list = true;
                let delimiter = if self.lists_end_with_nul { 0 } else { b'\n' };
                for_each_line(context, value, delimiter, |name| self.add(name))?;
            }
            "--null" => self.lists_end_with_nul = true,
            "--exclude" => self.exclude(value),
            "-X" => for_each_line(context, value, b'\n', |pattern| self.exclude(pattern.trim_ascii_end()))?,
            "--exclude-vcs" => VERSION_CONTROL.as_bytes().fields().for_each(|name| self.exclude(name)),
            "--exclude-backups" => BACKUPS.as_bytes().fields().for_each(|pattern| self.exclude(pattern)),
            "--wildcards" | "--no-wildcards" => self.scope.has_wildcards = Some(option == "--wildcards"),
            "--anchored" | "--no-anchored" => self.scope.is_anchored = Some(option == "--anchored"),
            "--wildcards-match-slash" => self.scope.stops_at_slash = false,
            "--no-wildcards-match-slash" => self.scope.stops_at_slash = true,
            "--ignore-case" => self.scope.ignores_case = true,
            "--recursion" | "--no-recursion" => self.scope.stops_at_directories = option == "--no-recursion",
            _ => {}
        }
        match option {
            "-C" | "--exclude" => self.idle_options.push(format!("{option} {}", quote::curly(value))),
            "-X" => self.idle_options.push(format!("--exclude-from {}", quote::curly(value))),
            "--exclude-vcs" | "--exclude-backups" | "--no-recursion" => self.idle_options.push(option.into()),
            _ => {}
        }
        Ok(())
    }

    fn exclude(&mut self, pattern: &[u8]) {
        self.exclusions.push(Pattern::new(pattern, &self.scope, true));
        self.scope.exclusions += 1;
    }

    pub fn excludes(&self, name: &[u8], scope: &Scope, budget: &Budget) -> Result<bool> {
        for pattern in &self.exclusions[..scope.exclusions] {
            if pattern.matches(name, budget)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn for_each_line(context: &Context, file: &[u8], delimiter: u8, mut each: impl FnMut(&[u8])) -> Result<()> {
    let mut reader = context.open_input(file).map_err(|errno| cannot("stat", file, errno))?;
    while let Some(line) = reader.line(delimiter).map_err(|error| error.about(file.as_bstr()))? {
        match line.strip_suffix(&[delimiter]).unwrap_or(line) {
            [] => {}
            line => each(line),
        }
    }
    Ok(())
}

impl Name {
    pub fn pattern(&self) -> Pattern {
        Pattern::new(path::trim_trailing_slashes(&self.text), &self.scope, false)
    }
}

impl Pattern {
    fn new(text: &[u8], scope: &Scope, is_exclusion: bool) -> Self {
        let is_special = |byte: &u8| b"\\*?[".contains(byte) && !scope.has_wildcards.unwrap_or(is_exclusion);
        let spelling: Vec<u8> =
            text.iter().flat_map(|byte| is_special(byte).then_some(b'\\').into_iter().chain([*byte])).collect();
        let options = GlobOptions {
            ignore_case: scope.ignores_case,
            pathname: scope.stops_at_slash,
            utf8: true,
            ..GlobOptions::default()
        };
        Self {
            glob: Glob::new(&spelling, options),
            is_anchored: scope.is_anchored.unwrap_or(!is_exclusion),
            covers_content: !scope.stops_at_directories,
        }
    }

    /// Whether it matches the name, or a directory that the name is in.
    pub fn matches(&self, name: &[u8], budget: &Budget) -> Result<bool> {
        let name = path::trim_trailing_slashes(name);
        let slashes = |is_wanted: bool| {
            name.iter().enumerate().filter(move |(_, byte)| is_wanted && **byte == b'/').map(|(index, _)| index)
        };
        for start in [0].into_iter().chain(slashes(!self.is_anchored).map(|slash| slash + 1)) {
            for end in slashes(self.covers_content).filter(|&slash| slash > start).chain([name.len()]) {
                budget.poll()?;
                if self.glob.matches(&name[start..end], budget)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
