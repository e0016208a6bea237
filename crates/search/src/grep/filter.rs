//! `--include`, `--exclude` and `--exclude-dir`.

use bstr::ByteSlice;
use tenantbox_command::fs::path;
use tenantbox_command::{Args, Budget, Context, Result};
use tenantbox_pattern::{Glob, GlobOptions};

use crate::matches::pattern_lines;

#[derive(Default)]
pub(super) struct Filter {
    files: Vec<Rule>,
    directories: Vec<Rule>,
}

struct Rule {
    glob: Glob,
    includes: bool,
}

impl Filter {
    pub(super) fn new(context: &Context, args: &Args) -> Result<Self> {
        let rule = |pattern: &[u8], includes| Rule {
            glob: Glob::new(pattern, GlobOptions { utf8: context.env.is_utf8(), ..GlobOptions::default() }),
            includes,
        };
        let mut filter = Self::default();
        for option in args.options() {
            match option {
                ("--include", Some(pattern)) => filter.files.push(rule(pattern, true)),
                ("--exclude", Some(pattern)) => filter.files.push(rule(pattern, false)),
                ("--exclude-dir", Some(pattern)) => {
                    filter.directories.push(rule(path::trim_trailing_slashes(pattern), false))
                }
                ("--exclude-from", Some(file)) => {
                    let content = context.read_input(file).map_err(|error| error.about(file.as_bstr()))?;
                    for pattern in pattern_lines(&content) {
                        context.budget.poll()?;
                        filter.files.push(rule(pattern.trim_ascii_end(), false));
                    }
                }
                _ => {}
            }
        }
        Ok(filter)
    }

    /// A rule may match all of `name`, or what follows any slash in it. The last one that does decides.
    pub(super) fn admits(&self, name: &[u8], is_directory: bool, budget: &Budget) -> Result<bool> {
        let rules = if is_directory { &self.directories } else { &self.files };
        for rule in rules.iter().rev() {
            for start in [0].into_iter().chain(memchr::memchr_iter(b'/', name).map(|slash| slash + 1)) {
                budget.poll()?;
                if rule.glob.matches(&name[start..], budget)? {
                    return Ok(rule.includes);
                }
            }
        }
        Ok(rules.first().is_none_or(|rule| !rule.includes))
    }
}
