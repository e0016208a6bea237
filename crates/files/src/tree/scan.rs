//! Reads, filters and sorts the files that `tree` shows.

use std::cmp::Ordering;
use std::collections::HashSet;

use bstr::ByteSlice;
use tenantbox_command::fs::{self, Metadata, path};
use tenantbox_command::{Args, Context, Error, OpenOptions, Result};
use tenantbox_format::version;
use tenantbox_pattern::{Glob, GlobOptions};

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

/// One alternative of `-P` or `-I`, or one line of a `.gitignore`.
struct Rule {
    glob: Glob,
    only_directories: bool,
    is_negated: bool,
    /// The length of the directory's path, if the glob is for the path below it and not for a name.
    anchor: Option<usize>,
}

pub struct Scanner<'a> {
    context: &'a Context<'a>,
    args: &'a Args<'a>,
    most_depth: usize,
    most_entries: usize,
    order: &'static str,
    wanted: Vec<Rule>,
    ignored: Vec<Rule>,
    git_rules: Vec<Rule>,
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
            is_negated: false,
            anchor: None,
        };
        let rules = |option| args.values(option).flat_map(|list| list.split_str("|")).map(rule).collect();
        Ok(Self {
            context,
            args,
            most_depth: most_depth.ok_or_else(|| Error::failed("Invalid level, must be greater than 0."))?,
            most_entries: args.value("--filelimit").and_then(parse_number).filter(|&it| it > 0).unwrap_or(usize::MAX),
            order: order(args)?,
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
            let matches = self.args.has("--matchdirs") && self.decides(&self.wanted, &child)?;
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
                && (is_opened || wants_all || self.decides(&self.wanted, &node)?)
                && !self.decides(&self.ignored, &node)?
                && !self.decides(&self.git_rules, &node)?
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

    /// Whether the last rule that matches is not negated.
    fn decides(&self, rules: &[Rule], node: &Node) -> Result<bool> {
        for rule in rules.iter().rev().filter(|rule| node.is_dir() || !rule.only_directories) {
            let text = rule.anchor.map_or(path::basename(&node.path), |length| &node.path[length..]);
            if rule.glob.matches(text, self.context.budget)? {
                return Ok(!rule.is_negated);
            }
        }
        Ok(false)
    }

    fn read_git_rules(&mut self, directory: &[u8]) -> Result<()> {
        let file = path::join(directory, b".gitignore");
        let Ok(mut reader) = self.context.open_reader(&file, OpenOptions::READ_IN_WALK) else { return Ok(()) };
        while let Some(line) = reader.line(b'\n').or_else(|error| error.errno().map(|_| None))? {
            let line = line.trim_ascii_end();
            let pattern = path::trim_trailing_slashes(line.strip_prefix(b"!").unwrap_or(line));
            let pattern = pattern.strip_prefix(b"**/").filter(|name| !name.contains(&b'/')).unwrap_or(pattern);
            let options = GlobOptions { pathname: !pattern.contains_str("**"), ..GlobOptions::default() };
            if !line.is_empty() && !line.starts_with(b"#") {
                self.git_rules.push(Rule {
                    glob: glob(self.context.env, &pattern.trim_start_with(|it| it == '/').replace("**/", "*"), options),
                    only_directories: line.ends_with(b"/"),
                    is_negated: line.starts_with(b"!"),
                    anchor: pattern.contains(&b'/').then_some(file.len() - ".gitignore".len()),
                });
            }
        }
        Ok(())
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
        let group = match self.args.last_of(&["--dirsfirst", "--filesfirst"]) {
            Some("--dirsfirst") => right.is_dir().cmp(&left.is_dir()),
            Some(_) => left.is_dir().cmp(&right.is_dir()),
            None => Ordering::Equal,
        };
        group.then(if self.args.has("-r") { ordering.reverse() } else { ordering })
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
