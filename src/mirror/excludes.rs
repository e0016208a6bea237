//! The paths that are not synced. The host and the machine must agree on them exactly, or a file that one sends and the
//! other does not list would look deleted. So each form below means what a pattern of `find` does.

use regex::bytes::RegexSet;
use tenantbox_machine::quote;

use crate::error::{Error, Result};
use crate::file_methods::WORKSPACE;

/// Ours, wherever they are left in the workspace.
const OWN_FILES: &str = "/.tenantbox-*";

#[derive(Clone)]
pub struct Excludes {
    pub given: Vec<String>,
    patterns: Vec<Pattern>,
    matcher: RegexSet,
}

#[derive(Clone)]
enum Pattern {
    /// At any depth.
    Name(String),
    /// From the workspace, with a slash in front.
    Path(String),
}

impl Excludes {
    pub fn new(given: Vec<String>) -> Result<Self> {
        let patterns = given.iter().map(String::as_str).chain([OWN_FILES]).map(Pattern::read);
        let patterns: Vec<_> = patterns.collect::<Result<_>>()?;
        let matcher = RegexSet::new(patterns.iter().map(Pattern::regex));
        Ok(Self { given, patterns, matcher: matcher.map_err(|_| Error::invalid("sandbox.syncExclude is too large."))? })
    }

    /// `path` is absolute and normal. All that is in an excluded folder is excluded.
    pub fn contains(&self, path: &[u8]) -> bool {
        path.strip_prefix(WORKSPACE).is_some_and(|within| self.matcher.is_match(within))
    }

    /// Defines `find_unexcluded` and `is_excluded`.
    pub fn shell_functions(&self) -> String {
        let tests: Vec<_> = self.patterns.iter().map(Pattern::find_test).collect();
        let cases: Vec<_> = self.patterns.iter().map(Pattern::case).collect();
        format!(
            "find_unexcluded() {{\n\
             [ $tools = gnu ] || set -- -name \"*$nl*\" -prune -o \"$@\"\n\
             find . -mindepth 1 \\( {} \\) -prune -o \"$@\"\n}}\n\
             is_excluded() {{\n{}\nreturn 1\n}}\n",
            tests.join(" -o "),
            cases.join("\n")
        )
    }
}

impl Pattern {
    fn read(glob: &str) -> Result<Self> {
        let trimmed = glob.trim_end_matches('/');
        let within = ["/workspace/", "./", "/"].iter().find_map(|root| trimmed.strip_prefix(root));
        let anywhere = trimmed.strip_prefix("**/");
        let rest = within.or(anywhere).unwrap_or(trimmed);
        let is_odd = |name: &str| matches!(name, "" | "." | "..");
        if rest.split('/').any(is_odd) || rest.contains(['[', '\\', '\n']) || glob.starts_with('!') {
            return Err(Error::invalid(format_args!(
                "sandbox.syncExclude cannot have {glob:?}. Give a name or a path in /workspace, with * and ? as wildcards."
            )));
        }
        match (within.is_some() || rest.contains('/'), anywhere) {
            (false, _) => Ok(Self::Name(rest.into())),
            (true, Some(_)) => Ok(Self::Path(format!("*/{rest}"))),
            (true, None) => Ok(Self::Path(format!("/{rest}"))),
        }
    }

    fn regex(&self) -> String {
        let (start, glob, any) = match self {
            Self::Name(name) => ("/", name, "[^/]"),
            Self::Path(path) => ("^", path, "."),
        };
        let piece = |byte| match byte {
            b'*' => format!("{any}*"),
            b'?' => any.into(),
            _ => format!("\\x{byte:02x}"),
        };
        format!("(?s-u){start}{}(?:/|$)", glob.bytes().map(piece).collect::<String>())
    }

    fn find_test(&self) -> String {
        match self {
            Self::Name(name) => format!("-name {}", quote(name)),
            Self::Path(path) => format!("-path {}", quote(&format!(".{path}"))),
        }
    }

    fn case(&self) -> String {
        let (subject, glob) = match self {
            Self::Name(name) => ("${1##*/}", name),
            Self::Path(path) => ("${1#.}", path),
        };
        format!("case {subject} in {}) return 0 ;; esac", quote(glob).replace('*', "'*'").replace('?', "'?'"))
    }
}
