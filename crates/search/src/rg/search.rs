//! Searches one file, and reports on it.

use std::time::Instant;

use tenantbox_command::{Reader, Result};

use super::json;
use super::matcher::Found;
use super::options::{Options, Report};
use super::print::Printer;
use super::totals::Totals;
use crate::blocks::Blocks;
use crate::select::{Line, Selector, Sink};

pub(super) struct FileSearch<'a> {
    pub(super) printer: Printer<'a>,
    pub(super) name: &'a [u8],
    pub(super) found: &'a mut Found,
    pub(super) stops_at_binary: bool,
    pub(super) first_nul: Option<u64>,
    pub(super) totals: Totals,
}

impl Sink for FileSearch<'_> {
    fn line(&mut self, line: Line) -> Result<bool> {
        let matcher = self.printer.matcher;
        let Options { report, layout, selection, .. } = matcher.options;
        let has_matches = line.is_selected != selection.invert && needs_matches(matcher.options);
        let replacement = layout.replacement.filter(|_| has_matches && *report == Report::Lines);
        if has_matches {
            matcher.find_all(line.text, replacement, self.found)?;
        }
        let spans = if has_matches { &self.found.spans[..] } else { &[] };
        if line.is_selected {
            self.totals.matches += spans.len() as u64;
        }
        match report {
            Report::Lines if self.first_nul.is_some() => return Ok(!line.is_selected),
            Report::Lines => {
                self.printer.line(&line, replacement.map_or(line.text, |_| &self.found.replaced), spans)?
            }
            Report::Json => json::line(&mut self.printer, self.name, &line, spans)?,
            _ => {}
        }
        Ok(true)
    }
}

/// Whether it matters where in a line the matches are.
fn needs_matches(options: &Options) -> bool {
    let layout = &options.layout;
    match options.report {
        _ if options.shows_totals => true,
        Report::Lines => {
            layout.is_colored || layout.shows_columns || layout.only_matching || layout.replacement.is_some()
        }
        report => report == Report::CountMatches,
    }
}

impl FileSearch<'_> {
    pub(super) fn run(mut self, reader: &mut Reader) -> Result<Totals> {
        let options = self.printer.matcher.options;
        let started = options.shows_totals.then(Instant::now);
        self.scan(reader)?;
        let is_abandoned = self.stops_at_binary && self.first_nul.is_some();
        if is_abandoned && self.printer.bytes_printed == 0 {
            return Ok(Totals { searches: 1, ..Totals::default() });
        }
        self.totals.searches = 1;
        self.totals.searches_with_match = self.totals.matched_lines.min(1);
        self.totals.bytes_printed = self.printer.bytes_printed;
        self.totals.elapsed = started.map(|started| started.elapsed()).unwrap_or_default();
        self.conclude()?;
        Ok(self.totals)
    }

    fn scan(&mut self, reader: &mut Reader) -> Result<()> {
        let mut matcher = self.printer.matcher;
        let options = matcher.options;
        let mut selector = Selector::new(options.selection, matcher.budget);
        let mut blocks = Blocks::new(reader, options.selection.terminator, options.detects_binary, matcher.budget);
        while selector.wants_more()
            && let Some(block) = if options.is_multiline { blocks.rest()? } else { blocks.next()? }
        {
            self.first_nul = blocks.first_nul;
            if self.stops_at_binary && self.first_nul.is_some() {
                break;
            }
            selector.feed(&block, &mut matcher, self)?;
        }
        (self.totals.matched_lines, self.totals.bytes_searched) = (selector.selected, selector.offset());
        Ok(())
    }

    fn conclude(&mut self) -> Result<()> {
        let (printer, totals) = (&mut self.printer, &self.totals);
        let (options, is_matched) = (printer.matcher.options, totals.matched_lines > 0);
        match (options.report, self.first_nul) {
            (Report::Lines, Some(offset)) if is_matched => {
                let what = if self.stops_at_binary {
                    "WARNING: stopped searching binary file after match"
                } else {
                    "binary file matches"
                };
                printer.remark(&format!("{what} (found \"\\0\" byte around offset {offset})"))
            }
            (Report::Json, _) if totals.bytes_printed > 0 => {
                printer.write(json::end(self.name, self.first_nul, totals).as_bytes())
            }
            (Report::CountLines | Report::CountMatches, _) if is_matched || options.includes_zero => {
                printer.name.map_or(Ok(()), |name| printer.name_then(name, b":"))?;
                let count = if options.report == Report::CountLines { totals.matched_lines } else { totals.matches };
                printer.write(format!("{count}\n").as_bytes())
            }
            (Report::FilesWithMatch, _) if is_matched => printer.name_then(self.name, b"\n"),
            (Report::FilesWithoutMatch, _) if !is_matched => printer.name_then(self.name, b"\n"),
            _ => Ok(()),
        }
    }
}
