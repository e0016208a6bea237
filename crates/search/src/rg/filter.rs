//! Decides which entries of a directory the walk takes in.

use tenantbox_command::fs::{DirEntry, path};
use tenantbox_command::{Args, Context, Error, OpenOptions, Result};
use tenantbox_pattern::IgnoreRules;

use super::options::unrestrictedness;
use super::{about, types};

/// From the strongest to the weakest. Those from `GIT_FILES` on are git's.
const IGNORE_FILES: [&[u8]; 4] = [b".rgignore", b".ignore", b".gitignore", b".git/info/exclude"];
const GIT_FILES: usize = 2;

pub(super) struct Filter {
    globs: IgnoreRules,
    types: IgnoreRules,
    /// Whether each of the `IGNORE_FILES` is heeded.
    heeds: [bool; 4],
    heeds_parents: bool,
    requires_git: bool,
    admits_hidden: bool,
    /// Those of `--ignore-file`, the last first.
    named_rules: Vec<IgnoreRules>,
    global_git_rules: IgnoreRules,
    /// The directories that the walk is inside, the outermost first.
    levels: Vec<Level>,
}

struct Level {
    /// How much of an absolute path under the directory names the directory, with its slash.
    prefix_length: usize,
    is_repository: bool,
    rules: [IgnoreRules; 4],
}

impl Filter {
    pub(super) fn new(context: &Context, args: &Args) -> Result<Self> {
        let mut globs = IgnoreRules::default();
        for option in args.options() {
            if let (name @ ("-g" | "--iglob"), Some(glob)) = option {
                globs.add(glob, name == "--iglob" || args.has("--glob-case-insensitive")).map_err(Error::failed)?;
            }
        }
        let heeds_any = !args.has("--no-ignore") && unrestrictedness(args) == 0;
        let (dot, git) = (heeds_any && !args.has("--no-ignore-dot"), heeds_any && !args.has("--no-ignore-vcs"));
        let named = |file| {
            Ok(IgnoreRules::from_file(&context.read_input(file).map_err(|error| about(file, error))?, context.budget)?)
        };
        let mut named_rules = args.values("--ignore-file").map(named).collect::<Result<Vec<_>>>()?;
        named_rules.reverse();
        let home = context.env.get("HOME").filter(|_| git && !args.has("--no-ignore-global"));
        let global = home.map(|home| rules_in(context, &path::join(home, b".config/git/ignore")));
        Ok(Self {
            globs,
            types: types::rules(args)?,
            heeds: [dot, dot, git, git && !args.has("--no-ignore-exclude")],
            heeds_parents: heeds_any && !args.has("--no-ignore-parent"),
            requires_git: !args.has("--no-require-git"),
            admits_hidden: args.last_of(&["-.", "--no-hidden"]) == Some("-.") || unrestrictedness(args) > 1,
            named_rules,
            global_git_rules: global.transpose()?.unwrap_or_default(),
            levels: Vec::new(),
        })
    }

    /// Gets ready for a walk from the `absolute` directory, by entering each one above it.
    pub(super) fn start_at(&mut self, context: &Context, absolute: &[u8]) -> Result<()> {
        self.levels.clear();
        for slash in memchr::memchr_iter(b'/', absolute).filter(|_| absolute != b"/") {
            let parent = &absolute[..slash.max(1)];
            let is_repository = context.files.lstat(&path::join(parent, b".git")).is_ok();
            let heeds_parents = self.heeds_parents;
            self.push_level(context, parent, is_repository, |_| heeds_parents)?;
        }
        Ok(())
    }

    pub(super) fn enter(&mut self, context: &Context, absolute: &[u8], entries: &[DirEntry]) -> Result<()> {
        let has = |name: &[u8]| entries.binary_search_by_key(&name, |entry| &entry.name).is_ok();
        self.push_level(context, absolute, has(b".git"), |file| path::components(file).next().is_some_and(has))
    }

    pub(super) fn leave(&mut self) {
        self.levels.pop();
    }

    fn push_level(
        &mut self,
        context: &Context,
        directory: &[u8],
        is_repository: bool,
        may_have: impl Fn(&[u8]) -> bool,
    ) -> Result<()> {
        let mut rules: [IgnoreRules; 4] = Default::default();
        for (kind, file) in IGNORE_FILES.into_iter().enumerate() {
            if self.heeds[kind] && may_have(file) {
                rules[kind] = rules_in(context, &path::join(directory, file))?;
            }
        }
        let prefix_length = directory.len() + usize::from(directory != b"/");
        self.levels.push(Level { prefix_length, is_repository, rules });
        Ok(())
    }

    /// `shown` is the path as it would be printed.
    pub(super) fn admits(&self, context: &Context, shown: &[u8], absolute: &[u8], is_directory: bool) -> Result<bool> {
        let under_cwd = shown.strip_prefix(context.files.cwd()).and_then(|rest| rest.strip_prefix(b"/"));
        let relative = under_cwd.or_else(|| shown.strip_prefix(b"./")).unwrap_or(shown);
        if let Some(is_wanted) = self.globs.verdict(relative, is_directory, context.budget)? {
            return Ok(is_wanted);
        }
        if !is_directory && self.globs.has_plain_rule() {
            return Ok(false);
        }
        let is_ignored = self.is_ignored(context, relative, absolute, is_directory)?;
        if is_ignored == Some(true) {
            return Ok(false);
        }
        if !is_directory {
            let is_wanted = self.types.verdict(relative, false, context.budget)?;
            if let Some(is_wanted) = is_wanted.or(self.types.has_plain_rule().then_some(false)) {
                return Ok(is_wanted);
            }
        }
        Ok(is_ignored == Some(false) || self.admits_hidden || !path::basename(shown).starts_with(b"."))
    }

    /// `None` if no ignore file speaks of the entry.
    fn is_ignored(
        &self,
        context: &Context,
        relative: &[u8],
        absolute: &[u8],
        is_directory: bool,
    ) -> Result<Option<bool>> {
        let repository = self.levels.iter().rposition(|level| level.is_repository);
        let git_start = repository.or((!self.requires_git).then_some(0));
        let in_directories = (0..IGNORE_FILES.len()).flat_map(|kind| {
            let start = if kind < GIT_FILES { 0 } else { git_start.unwrap_or(self.levels.len()) };
            self.levels[start..].iter().rev().map(move |level| (&level.rules[kind], &absolute[level.prefix_length..]))
        });
        let general = git_start.map(|_| &self.global_git_rules).into_iter().chain(&self.named_rules);
        for (rules, path) in in_directories.chain(general.map(|rules| (rules, relative))) {
            if let Some(is_ignored) = rules.verdict(path, is_directory, context.budget)? {
                return Ok(Some(is_ignored));
            }
        }
        Ok(None)
    }
}

/// A file that cannot be read has none.
fn rules_in(context: &Context, file: &[u8]) -> Result<IgnoreRules> {
    let opened = context.open_reader(file, OpenOptions::READ_IN_WALK).map_err(Into::into);
    match opened.and_then(|mut reader| reader.read_to_end()) {
        Ok(content) => Ok(IgnoreRules::from_file(&content, context.budget)?),
        Err(error) => error.errno().map(|_| IgnoreRules::default()),
    }
}
