//! Draws the nodes as lines or as JSON, and counts them.

use bstr::ByteSlice;
use tenantbox_command::fs::{FileKind, Metadata, path};
use tenantbox_command::{Args, Budget, Context, Result, Writer};

use super::scan::Node;
use crate::attributes::{indicator, mode_letters, owner_name};
use crate::clock::Clock;
use crate::colors::Colors;
use crate::escape::{self, replace_unprintable};

/// A branch, the last branch, a line that passes by, and no line. The third has no-break spaces.
const UNICODE_LINES: [&str; 4] = ["├── ", "└── ", "│\u{a0}\u{a0} ", "    "];
const ASCII_LINES: [&str; 4] = ["|-- ", "`-- ", "|   ", "    "];

pub struct Printer<'a> {
    args: &'a Args<'a>,
    budget: &'a Budget,
    nodes: &'a [Node],
    output: Writer,
    clock: Clock,
    colors: Option<Colors>,
    is_utf8: bool,
    lines: [&'static str; 4],
    directories: usize,
    files: usize,
}

impl<'a> Printer<'a> {
    pub fn new(context: &'a Context, args: &'a Args<'a>, nodes: &'a [Node], output: Writer) -> Self {
        let is_utf8 = context.env.is_utf8();
        let is_unicode = |name: &[u8]| matches!(&name.to_ascii_lowercase()[..], b"utf-8" | b"utf8");
        let lines = match args.value("--charset").map_or(is_utf8, is_unicode) {
            _ if args.has("-i") => [""; 4],
            true => UNICODE_LINES,
            false => ASCII_LINES,
        };
        let clock = Clock::new(context.env);
        let colors = args.has("-C").then(|| Colors::from_env(context.env)).flatten();
        Self { args, budget: context.budget, nodes, output, clock, colors, is_utf8, lines, directories: 0, files: 0 }
    }

    pub fn print(mut self, roots: &[usize]) -> Result<()> {
        let roots: Vec<_> = roots.iter().map(|&root| &self.nodes[root]).collect();
        for root in &roots {
            // `tree` counts a root as a file if it cannot be opened, and not at all if it is empty.
            let is_opened = root.note.as_ref().is_none_or(|note| !note.starts_with("error"));
            self.files += usize::from(!is_opened && root.metadata.is_some());
            self.directories += usize::from(is_opened && (root.note.is_some() || !root.children.is_empty()));
        }
        let size = roots.iter().map(|root| root.size).fold(0, u64::saturating_add);
        if self.args.has("-J") {
            self.print_json(&roots, size)?;
        } else {
            roots.iter().try_for_each(|root| self.print_lines(root, None, &mut String::new()))?;
            self.print_report(size)?;
        }
        self.output.flush()
    }

    fn count(&mut self, node: &Node) {
        *if node.is_dir() { &mut self.directories } else { &mut self.files } += 1;
    }

    /// `is_last` is `None` for a root.
    fn print_lines(&mut self, node: &Node, is_last: Option<bool>, margin: &mut String) -> Result<()> {
        let branch = format!("{margin}{}", is_last.map_or("", |is_last| self.lines[usize::from(is_last)]));
        let details = self.details(node);
        let parts = if self.args.has("--metafirst") { [&details, &branch] } else { [&branch, &details] };
        write!(self.output, "{}{}", parts[0], parts[1])?;
        self.print_name(self.name(node, is_last.is_none()), node.metadata, node.target.is_none())?;
        if let Some(target) = &node.target {
            self.output.write(b" -> ")?;
            self.print_name(target, node.followed, true)?;
        }
        self.output.write_line(node.note.as_ref().map_or(String::new(), |note| format!("  [{note}]")).as_bytes())?;
        let outer = margin.len();
        margin.push_str(is_last.map_or("", |is_last| self.lines[2 + usize::from(is_last)]));
        for (position, &child) in node.children.iter().enumerate() {
            let child = &self.nodes[child];
            self.count(child);
            self.budget.nest(|| self.print_lines(child, Some(position + 1 == node.children.len()), margin))?;
        }
        margin.truncate(outer);
        Ok(())
    }

    fn name<'node>(&self, node: &'node Node, is_root: bool) -> &'node [u8] {
        if is_root || self.args.has("-f") { &node.path } else { path::basename(&node.path) }
    }

    fn print_name(&mut self, name: &[u8], metadata: Option<Metadata>, may_mark: bool) -> Result<()> {
        let quote: &[u8] = if self.args.has("-Q") { b"\"" } else { b"" };
        let shown = match self.args.last_of(&["-q", "-N"]) {
            Some("-N") => name.to_vec(),
            Some(_) => replace_unprintable(name, self.is_utf8, b"", |_| "?".into()),
            None => replace_unprintable(name, self.is_utf8, b"", escape::spell_in_octal),
        };
        let is_marked = may_mark && self.args.has("-F") && !self.args.has("-d");
        let mark = metadata.filter(|_| is_marked).map_or("", |metadata| indicator(metadata.kind, metadata.mode));
        let quoted = [quote, &shown, quote].concat();
        match self.colors.as_ref().zip(metadata) {
            Some((colors, metadata)) => {
                let color = colors.for_file(name, &metadata).unwrap_or(b"00");
                self.output.write(&[b"\x1b[", color, b"m", &quoted, b"\x1b[0m"].concat())?;
            }
            None => self.output.write(&quoted)?,
        }
        self.output.write(mark.as_bytes())
    }

    fn shows_size(&self) -> bool {
        self.args.last_of(&["-s", "-h", "--si", "--du"]).is_some()
    }

    fn time(&self, metadata: &Metadata) -> Option<String> {
        let time = if self.args.has("-c") { metadata.changed } else { metadata.modified };
        let text = match self.args.value("--timefmt") {
            Some(format) => self.clock.format(format, time),
            None => self.args.has("-D").then(|| self.clock.format_briefly(time))?,
        };
        Some(text.to_str_lossy().into())
    }

    fn details(&self, node: &Node) -> String {
        let Some(metadata) = &node.metadata else { return String::new() };
        let owner = |option| self.args.has(option).then(|| format!("{:8}", owner_name(metadata)));
        let details = [
            self.args.has("--inodes").then(|| format!("{:7}", metadata.inode)),
            self.args.has("-p").then(|| mode_letters(metadata)),
            owner("-u"),
            owner("-g"),
            self.shows_size().then(|| self.size(node.size)),
            self.time(metadata),
        ];
        let details: Vec<_> = details.into_iter().flatten().collect();
        if details.is_empty() { String::new() } else { format!("[{}]  ", details.join(" ")) }
    }

    /// Unlike coreutils, `tree` rounds to the nearest.
    fn size(&self, mut size: u64) -> String {
        let (step, letters) = match self.args.last_of(&["-h", "--si"]) {
            None => return format!("{size:11}"),
            Some(_) if self.args.has("--si") => (1000, b"kMGTPE"),
            Some(_) => (1024, b"KMGTPE"),
        };
        if size < step {
            return format!("{size:4}");
        }
        let mut power = 0;
        while size >= step * step {
            (size, power) = (size / step, power + 1);
        }
        let decimals = usize::from(size / step < 10);
        format!("{:3.decimals$}{}", size as f32 / step as f32, char::from(letters[power]))
    }

    fn print_report(&mut self, size: u64) -> Result<()> {
        if self.args.has("--noreport") {
            return Ok(());
        }
        let unit = if self.args.last_of(&["-h", "--si"]).is_some() { "" } else { " bytes" };
        let used = if self.args.has("--du") { format!(" {}{unit} used in ", self.size(size)) } else { String::new() };
        let (directories, files) = (self.directories, self.files);
        write!(self.output, "\n{used}{directories} director{}", if directories == 1 { "y" } else { "ies" })?;
        if !self.args.has("-d") {
            write!(self.output, ", {files} file{}", if files == 1 { "" } else { "s" })?;
        }
        self.output.write_byte(b'\n')
    }

    /// A line break with the indentation of `depth`.
    fn json_break(&self, depth: usize) -> String {
        if self.args.has("-i") { String::new() } else { format!("\n{}", "  ".repeat(depth)) }
    }

    fn print_json(&mut self, roots: &[&Node], size: u64) -> Result<()> {
        self.output.write_byte(b'[')?;
        self.print_json_list(roots, 1)?;
        let (outer, inner) = (self.json_break(0), self.json_break(1));
        self.output.write(outer.as_bytes())?;
        if !self.args.has("--noreport") {
            let size = if self.args.has("--du") { format!(r#","size":{size}"#) } else { String::new() };
            let files = if self.args.has("-d") { String::new() } else { format!(r#","files":{}"#, self.files) };
            write!(self.output, r#",{inner}{{"type":"report"{size},"directories":{}{files}}}"#, self.directories)?;
        }
        writeln!(self.output, "{outer}]")
    }

    fn print_json_list(&mut self, nodes: &[&Node], depth: usize) -> Result<()> {
        for (position, node) in nodes.iter().enumerate() {
            let (margin, fields) = (self.json_break(depth), self.json_fields(node, depth == 1));
            write!(self.output, "{}{margin}{{{fields}", if position > 0 { "," } else { "" })?;
            if let Some(note) = &node.note {
                write!(self.output, r#","contents":[{{"error": "{note}"}}{margin}]"#)?;
            } else if !node.children.is_empty() {
                let children: Vec<_> = node.children.iter().map(|&child| &self.nodes[child]).collect();
                children.iter().for_each(|child| self.count(child));
                self.output.write(br#","contents":["#)?;
                self.budget.nest(|| self.print_json_list(&children, depth + 1))?;
                write!(self.output, "{margin}]")?;
            }
            self.output.write_byte(b'}')?;
        }
        Ok(())
    }

    fn json_fields(&self, node: &Node, is_root: bool) -> String {
        let kind = match node.metadata.map(|metadata| metadata.kind) {
            Some(FileKind::Directory) => "directory",
            Some(FileKind::Symlink) => "link",
            Some(FileKind::CharDevice) => "char",
            Some(FileKind::Fifo) => "fifo",
            Some(FileKind::File) | None => "file",
        };
        let mut fields = vec![format!(r#""type":"{kind}","name":{}"#, json_string(self.name(node, is_root)))];
        fields.extend(node.target.as_ref().map(|target| format!(r#""target":{}"#, json_string(target))));
        if let Some(metadata) = &node.metadata {
            let (mode, letters, owner) = (metadata.mode, mode_letters(metadata), owner_name(metadata));
            fields.extend(self.args.has("--inodes").then(|| format!(r#""inode":{}"#, metadata.inode)));
            fields.extend(self.args.has("-p").then(|| format!(r#""mode":"{mode:04o}","prot":"{letters}""#)));
            fields.extend(self.args.has("-u").then(|| format!(r#""user":"{owner}""#)));
            fields.extend(self.args.has("-g").then(|| format!(r#""group":"{owner}""#)));
            let size = self.size(node.size);
            let quote = if self.args.last_of(&["-h", "--si"]).is_some() { "\"" } else { "" };
            fields.extend(self.shows_size().then(|| format!(r#""size":{quote}{}{quote}"#, size.trim())));
            fields.extend(self.time(metadata).map(|time| format!(r#""time":{}"#, json_string(time.as_bytes()))));
        }
        fields.join(",")
    }
}

fn json_string(text: &[u8]) -> String {
    let escape = |character| match character {
        '"' | '\\' => format!("\\{character}"),
        '\n' | '\r' | '\t' => character.escape_default().to_string(),
        '\0'..' ' => format!("\\u{:04x}", u32::from(character)),
        _ => character.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
