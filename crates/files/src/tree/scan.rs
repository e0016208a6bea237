//! Reads, filters and sorts the files that `tree` shows.

use std::cmp::Ordering;
use std::collections::HashSet;

use bstr::ByteSlice;
use tenantbox_command::fs::{self, Metadata, path};
use tenantbox_command::{Args, Context, Error, OpenOptions, Result};
use tenantbox_format::version;
use tenantbox_pattern::{Glob, GlobOptions, IgnoreRules};

use crate::arguments::{glob, parse_number};

/// Nodes refer to each other by index, so that a deep tree is dropped without recursion.
#[derive(Default)]
pub struct Node {
    pub path: Vec<u8>,
    pub metadata: Option<Metadata>,
    /// Of what a symlink leads to, and otherwise the same.
    pub followed: Option<Metadata>,
    pub target: Option<Vec<u8>>,
    /// With `--du`, that of the content too.
    pub size: u64,
    pub children: Vec<usize>,
    /// Why the content is not shown.
    pub note: Option<String>,
}

impl Node {
    pub fn is_dir(&self) -> bool {
        self.followed.is_some_and(|metadata| metadata.is_dir())
    }
}

/// One alternative of `-P` or `-I`.
struct Rule {
    glob: Glob,
    only_directories: bool,
}

pub struct Scanner<'a> {
    context: &'a Context<'a>,
    args: &'a Args<'a>,
    most_depth: usize,
    most_entries: usize,
    order: &'static str,
    is_reversed: bool,
    /// Whether directories come first, if kinds are kept apart at all.
    directories_first: Option<bool>,
    wanted: Vec<Rule>,
    ignored: Vec<Rule>,
    /// For each open directory with a `.gitignore`, with where the paths below that directory start.
    git_rules: Vec<(usize, IgnoreRules)>,
    entered: HashSet<(u64, u64)>,
    pub nodes: Vec<Node>,
    pub has_failed: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(context: &'a Context<'a>, args: &'a Args<'a>) -> Result<Self> {
        let most_depth = args.value("-L").map_or(Some(usize::MAX), parse_number).filter(|&depth| depth > 0);
        let options = GlobOptions { ignore_case: args.has("--ignore-case"), ..GlobOptions::default() };
        let rule = |pattern: &[u8]| Rule {
            glob: glob(context.env, path::trim_trailing_slashes(pattern), options),
            only_directories: pattern.ends_with(b"/"),
        };
        let rules = |option| args.values(option).flat_map(|list| list.split_str("|")).map(rule).collect();
        Ok(Self {
            context,
            args,
            most_depth: most_depth.ok_or_else(|| Error::failed("Invalid level, must be greater than 0."))?,
            most_entries: args.value("--filelimit").and_then(parse_number).filter(|&it| it > 0).unwrap_or(usize::MAX),
            order: order(args)?,
            is_reversed: args.has("-r"),
            directories_first: args.last_of(&["--dirsfirst", "--filesfirst"]).map(|option| option == "--dirsfirst"),
            wanted: rules("-P"),
            ignored: rules("-I"),
            git_rules: Vec::new(),
            entered: HashSet::new(),
            nodes: Vec::new(),
            has_failed: false,
        })
    }

    pub fn scan_root(&mut self, root: &[u8]) -> Result<usize> {
        let mut node =
            self.look_at(if self.args.has("-f") { path::trim_trailing_slashes(root) } else { root }.to_vec());
        node.target = None;
        self.has_failed |= node.metadata.is_none();
        self.fill(&mut node, 0, false)?;
        self.store(node)
    }

    fn look_at(&self, path: Vec<u8>) -> Node {
        let files = self.context.files;
        let metadata = files.lstat(&path).ok();
        let target = metadata.filter(Metadata::is_symlink).and_then(|_| files.read_link(&path).ok());
        let followed = if target.is_some() { files.stat(&path).ok() } else { metadata };
        Node { size: metadata.map_or(0, |metadata| metadata.size), path, metadata, followed, target, ..Node::default() }
    }

    fn store(&mut self, node: Node) -> Result<usize> {
        self.context.budget.grow(&mut self.nodes, 1)?;
        self.nodes.push(node);
        Ok(self.nodes.len() - 1)
    }

    /// With `wants_all`, `-P` does not apply here.
    fn fill(&mut self, directory: &mut Node, depth: usize, wants_all: bool) -> Result<()> {
        let Ok(listing) = self.context.files.read_dir(&directory.path) else {
            directory.note = Some("error opening dir".into());
            self.has_failed |= depth > 0;
            return Ok(());
        };
        self.entered.extend(directory.followed.map(|metadata| (metadata.device, metadata.inode)));
        let outer_rules = self.git_rules.len();
        if self.args.has("--gitignore") {
            self.read_git_rules(&directory.path)?;
        }
        let children = self.shown_children(&directory.path, &listing, wants_all || self.wanted.is_empty())?;
        if children.len() > self.most_entries {
            directory.note = Some(format!("{} entries exceeds filelimit, not opening dir", children.len()));
        }
        for mut child in children.into_iter().filter(|_| directory.note.is_none()) {
            let matches = self.args.has("--matchdirs") && self.matches_any(&self.wanted, &child)?;
            if child.is_dir() && depth + 1 < self.most_depth && self.may_enter(&mut child, directory.followed) {
                self.context.budget.nest(|| self.fill(&mut child, depth + 1, matches))?;
            }
            let is_bare = child.is_dir() && child.children.is_empty() && !matches && child.note.is_none();
            if !(is_bare && self.args.has("--prune") && !self.args.has("-d")) {
                directory.size = directory.size.saturating_add(if self.args.has("--du") { child.size } else { 0 });
                directory.children.push(self.store(child)?);
            }
        }
        self.git_rules.truncate(outer_rules);
        directory.children.sort_by(|&left, &right| self.compare(&self.nodes[left], &self.nodes[right]));
        Ok(())
    }

    fn shown_children(&self, directory: &[u8], listing: &[fs::DirEntry], wants_all: bool) -> Result<Vec<Node>> {
        let (shows_dotted, shows_files) = (self.args.has("-a"), !self.args.has("-d"));
        let mut children = Vec::new();
        for entry in listing.iter().filter(|entry| shows_dotted || !entry.name.starts_with(b".")) {
            self.context.budget.poll()?;
            let node = self.look_at(path::join(directory, &entry.name));
            let is_opened = node.is_dir() && (node.target.is_none() || self.args.has("-l"));
            if (node.is_dir() || shows_files)
                && (is_opened || wants_all || self.matches_any(&self.wanted, &node)?)
                && !self.matches_any(&self.ignored, &node)?
                && !self.is_ignored_by_git(&node)?
            {
                self.context.budget.grow(&mut children, 1)?;
                children.push(node);
            }
        }
        Ok(children)
    }

    fn may_enter(&self, child: &mut Node, parent: Option<Metadata>) -> bool {
        let (Some(metadata), Some(parent)) = (child.followed, parent) else { return false };
        if child.target.is_some() && !self.args.has("-l") {
            return false;
        } else if child.target.is_some() && self.entered.contains(&(metadata.device, metadata.inode)) {
            child.note = Some("recursive, not followed".into());
            return false;
        }
        metadata.device == parent.device || !self.args.has("-x")
    }

    fn matches_any(&self, rules: &[Rule], node: &Node) -> Result<bool> {
        for rule in rules.iter().filter(|rule| node.is_dir() || !rule.only_directories) {
            if rule.glob.matches(path::basename(&node.path), self.context.budget)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_ignored_by_git(&self, node: &Node) -> Result<bool> {
        for (start, rules) in self.git_rules.iter().rev() {
            if let Some(is_ignored) = rules.verdict(&node.path[*start..], node.is_dir(), self.context.budget)? {
                return Ok(is_ignored);
            }
        }
        Ok(false)
    }

    fn read_git_rules(&mut self, directory: &[u8]) -> Result<()> {
        const NAME: &[u8] = b".gitignore";
        let file = path::join(directory, NAME);
        let opened = self.context.open_reader(&file, OpenOptions::READ_IN_WALK).map_err(Error::from);
        match opened.and_then(|mut reader| reader.read_to_end()) {
            Ok(content) => {
                self.git_rules.push((file.len() - NAME.len(), IgnoreRules::from_file(&content, self.context.budget)?));
                Ok(())
            }
            Err(error) => error.errno().map(drop),
        }
    }

    fn compare(&self, left: &Node, right: &Node) -> Ordering {
        let by = |field: fn(Metadata) -> fs::Timestamp| left.metadata.map(field).cmp(&right.metadata.map(field));
        let ordering = match self.order {
            "none" => return Ordering::Equal,
            "version" => version::compare(path::basename(&left.path), path::basename(&right.path)),
            "size" => right.size.cmp(&left.size),
            "mtime" => by(|metadata| metadata.modified),
            "ctime" => by(|metadata| metadata.changed),
            _ => Ordering::Equal,
        };
        let ordering = ordering.then_with(|| left.path.cmp(&right.path));
        let group = |node: &Node| self.directories_first.map(|first| node.is_dir() != first);
        group(left).cmp(&group(right)).then(if self.is_reversed { ordering.reverse() } else { ordering })
    }
}

fn order(args: &Args) -> Result<&'static str> {
    const ORDERS: [&str; 5] = ["name", "version", "size", "mtime", "ctime"];
    Ok(match args.last_of(&["-v", "-t", "-c", "-U", "--sort"]) {
        None => "name",
        Some("-v") => "version",
        Some("-t") => "mtime",
        Some("-c") => "ctime",
        Some("-U") => "none",
        Some(_) => {
            let word = args.value("--sort").unwrap_or_default().as_bstr();
            let invalid = || format!("Sort type '{word}' not valid, should be one of: {}", ORDERS.join(","));
            ORDERS.into_iter().find(|order| order == word).ok_or_else(|| Error::failed(invalid()))?
        }
    })
}
