//! Turns entries into text.

use std::borrow::Cow;

use tenantbox_command::fs::{FileKind, Metadata, Timestamp};
use tenantbox_command::{Context, Env, Result};

use super::columns::{self, Cell};
use super::entry::Entry;
use super::options::{Indicators, Layout, Options};
use crate::attributes::{allocated_bytes, device_numbers, indicator, kind_letter, mode_letters, owner_name};
use crate::clock::Clock;
use crate::escape::{self, replace_unprintable};

const RESET_COLOR: &[u8] = b"\x1b[0m";

pub struct Printer<'a> {
    options: &'a Options,
    /// Only the long layout shows times.
    clock: Option<Clock>,
    has_used_color: bool,
}

/// One of the columns that come before the name.
#[derive(Clone, Copy, PartialEq)]
enum Field {
    Inode,
    Blocks,
    Mode,
    Links,
    Owner,
    Size,
}

impl<'a> Printer<'a> {
    pub fn new(options: &'a Options, env: &Env) -> Self {
        Self { options, clock: (options.layout == Layout::Long).then(|| Clock::new(env)), has_used_color: false }
    }

    pub fn print_heading(&self, context: &mut Context, directory: &[u8], is_set_off: bool) -> Result<()> {
        context.stdout.write(&[if is_set_off { &b"\n"[..] } else { b"" }, &self.quote(directory), b":\n"].concat())
    }

    pub fn print_total(&self, context: &mut Context, entries: &[Entry]) -> Result<()> {
        if self.options.layout != Layout::Long && !self.options.shows_blocks {
            return Ok(());
        }
        let sizes = entries.iter().filter_map(|entry| entry.metadata.as_ref()).map(allocated_bytes);
        let total = self.options.block_unit.show(sizes.fold(0, u64::saturating_add));
        write!(context.stdout, "total {total}{}", char::from(self.options.terminator))
    }

    /// As in GNU, entries that are not shown still widen the columns.
    pub fn print(&mut self, context: &mut Context, entries: &[Entry], is_shown: impl Fn(&Entry) -> bool) -> Result<()> {
        let options = self.options;
        let mut fields = self.fields();
        let mut aligns_quotes = false;
        for entry in entries.iter().filter(|_| options.layout != Layout::Commas) {
            context.budget.poll()?;
            fields.iter_mut().for_each(|(field, width)| *width = self.field(*field, entry).len().max(*width));
            aligns_quotes |= options.quoting.varies() && options.layout != Layout::Lines && self.is_quoted(entry);
        }
        let mut cells = Vec::new();
        let mut line = Vec::new();
        for entry in entries.iter().filter(|entry| is_shown(entry)) {
            context.budget.poll()?;
            self.push_fields(&mut line, &fields, entry);
            line.extend((aligns_quotes && !self.is_quoted(entry)).then_some(b' '));
            let hidden_bytes = self.push_name(&mut line, entry);
            if matches!(options.layout, Layout::Lines | Layout::Long) {
                line.push(options.terminator);
                context.stdout.write(&line)?;
                line.clear();
            } else {
                let length = if options.is_utf8 { escape::width(&line) } else { line.len() };
                cells.push(Cell { width: length.saturating_sub(hidden_bytes), text: std::mem::take(&mut line) });
            }
        }
        columns::print(context, &cells, options)
    }

    /// Each with its width, which is yet to be found.
    fn fields(&self) -> Vec<(Field, usize)> {
        let options = self.options;
        let long = usize::from(options.layout == Layout::Long);
        let counts = [
            (Field::Inode, options.shows_inodes.into()),
            (Field::Blocks, options.shows_blocks.into()),
            (Field::Mode, long),
            (Field::Links, long),
            (Field::Owner, long * options.owner_columns),
            (Field::Size, long),
        ];
        counts.into_iter().flat_map(|(field, count)| std::iter::repeat_n((field, 0), count)).collect()
    }

    fn field(&self, field: Field, entry: &Entry) -> Cow<'static, str> {
        let Some(metadata) = &entry.metadata else {
            return if field == Field::Mode {
                format!("{}?????????", kind_letter(entry.kind)).into()
            } else {
                "?".into()
            };
        };
        Cow::Owned(match field {
            Field::Inode => metadata.inode.to_string(),
            Field::Blocks => self.options.block_unit.show(allocated_bytes(metadata)),
            Field::Mode => mode_letters(metadata),
            Field::Links => metadata.links.to_string(),
            Field::Owner if self.options.shows_ids => metadata.owner.to_string(),
            Field::Owner => return owner_name(metadata).into(),
            Field::Size if metadata.kind == FileKind::CharDevice => {
                let (major, minor) = device_numbers(&entry.name, metadata);
                format!("{major}, {minor}")
            }
            Field::Size => self.options.size_unit.show(metadata.size),
        })
    }

    fn push_fields(&self, line: &mut Vec<u8>, fields: &[(Field, usize)], entry: &Entry) {
        for &(field, width) in fields {
            let text = self.field(field, entry);
            let padding = width.saturating_sub(text.len());
            let before = if field == Field::Owner && !self.options.shows_ids { 0 } else { padding };
            line.resize(line.len() + before, b' ');
            line.extend(text.bytes());
            line.resize(line.len() + padding - before + 1, b' ');
        }
        if let Some(clock) = &self.clock {
            line.extend(match &entry.metadata {
                Some(metadata) => self.format_time(clock, self.options.time.of(metadata)),
                None => format!("{:>1$}", "?", self.format_time(clock, Timestamp(0)).len()).into(),
            });
            line.push(b' ');
        }
    }

    fn format_time(&self, clock: &Clock, time: Timestamp) -> Vec<u8> {
        match &self.options.time_formats {
            Some(formats) => clock.format(&formats[usize::from(clock.is_recent(time))], time),
            None => clock.format_briefly(time),
        }
    }

    /// Returns how many columns `escape::width` would wrongly count for its escape sequences.
    fn push_name(&mut self, line: &mut Vec<u8>, entry: &Entry) -> usize {
        let colors = self.options.colors.as_ref();
        let color = colors.zip(entry.metadata.as_ref()).and_then(|(colors, it)| colors.for_file(&entry.name, it));
        let mut hidden = 0;
        match color {
            None => line.extend_from_slice(&self.quote(&entry.name)),
            Some(color) => {
                let reset = if std::mem::replace(&mut self.has_used_color, true) { b"" } else { RESET_COLOR };
                let opening = [reset, b"\x1b[", color, b"m"].concat();
                hidden = escape::width(&opening) + escape::width(RESET_COLOR);
                line.extend([&opening, &*self.quote(&entry.name), RESET_COLOR].concat());
            }
        }
        match &entry.link {
            Some(link) if self.options.layout == Layout::Long => {
                line.extend([b" -> ", &*self.quote(&link.target)].concat());
                let target = link.metadata.as_ref().filter(|_| self.options.indicators != Indicators::Slash);
                line.extend(target.map_or("", |target| self.indicator(target.kind, Some(target))).bytes());
            }
            _ => line.extend(self.indicator(entry.kind, entry.metadata.as_ref()).bytes()),
        }
        hidden
    }

    fn indicator(&self, kind: FileKind, metadata: Option<&Metadata>) -> &'static str {
        match self.options.indicators {
            Indicators::Classify => indicator(kind, metadata.map_or(0, |metadata| metadata.mode)),
            Indicators::FileType => indicator(kind, 0),
            Indicators::Slash if kind == FileKind::Directory => "/",
            Indicators::Slash | Indicators::None => "",
        }
    }

    fn is_quoted(&self, entry: &Entry) -> bool {
        self.options.quoting.apply(&entry.name, self.options.is_utf8) != entry.name
    }

    fn quote<'name>(&self, name: &'name [u8]) -> Cow<'name, [u8]> {
        let Options { quoting, is_utf8, hides_controls, .. } = *self.options;
        let quoted = quoting.apply(name, is_utf8);
        if hides_controls { replace_unprintable(&quoted, is_utf8, b"", |_| "?".into()).into() } else { quoted }
    }
}
