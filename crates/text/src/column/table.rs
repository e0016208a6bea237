//! `column -t`.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use tenantbox_command::{Args, Budget, Context, Error, Result, Writer};

use crate::shared::lines::Lines;
use crate::shared::{argument, width};

#[derive(Clone, Copy, Default)]
pub struct Column<'a> {
    /// Which field of a line it holds.
    pub field: usize,
    pub name: Option<&'a [u8]>,
    width: usize,
    is_right_aligned: bool,
    is_hidden: bool,
    is_truncated: bool,
    is_wrapped: bool,
}

pub struct Table<'a> {
    lines: &'a Lines,
    separators: BTreeSet<char>,
    /// Whether a run of separators counts as one.
    is_greedy: bool,
    most_fields: usize,
    /// Those that are shown, in the order they are shown.
    pub columns: Vec<Column<'a>>,
    budget: &'a Budget,
}

impl<'a> Table<'a> {
    pub fn new(lines: &'a Lines, args: &Args<'a>, budget: &'a Budget) -> Result<Self> {
        let separators = args.value("-s").unwrap_or(b" \t").chars().collect();
        let most_fields = args.value("-l").and_then(argument::saturating).unwrap_or(usize::MAX);
        let mut table =
            Self { lines, separators, is_greedy: !args.has("-s"), most_fields, columns: Vec::new(), budget };
        let named =
            |(field, name)| Column { field, name: Some(name), width: width::of_text(name), ..Column::default() };
        let mut columns: Vec<_> = items(args, "-N").enumerate().map(named).collect();
        table.for_each_row(|cells| {
            for (field, cell) in cells.iter().enumerate() {
                if field == columns.len() {
                    budget.grow(&mut columns, 1)?;
                    columns.push(Column { field, ..Column::default() });
                }
                columns[field].width = columns[field].width.max(width::of_text(cell));
            }
            Ok(())
        })?;
        select(&columns, args, "-R", budget)?.into_iter().for_each(|field| columns[field].is_right_aligned = true);
        select(&columns, args, "-T", budget)?.into_iter().for_each(|field| columns[field].is_truncated = true);
        select(&columns, args, "-W", budget)?.into_iter().for_each(|field| columns[field].is_wrapped = true);
        select(&columns, args, "-H", budget)?.into_iter().for_each(|field| columns[field].is_hidden = true);
        for field in select(&columns, args, "-O", budget)?.into_iter().chain(0..columns.len()) {
            if !std::mem::replace(&mut columns[field].is_hidden, true) {
                table.columns.push(columns[field]);
            }
        }
        Ok(table)
    }

    pub fn for_each_row(&self, mut each: impl FnMut(&mut Vec<&'a [u8]>) -> Result<()>) -> Result<()> {
        let mut cells = Vec::new();
        for line in self.lines.iter() {
            self.budget.poll()?;
            cells.clear();
            self.split(line, &mut cells)?;
            each(&mut cells)?;
        }
        Ok(())
    }

    fn split(&self, line: &'a [u8], cells: &mut Vec<&'a [u8]>) -> Result<()> {
        let mut next = Some(line).filter(|line| !line.is_empty());
        while let Some(rest) = next {
            let found = rest.char_indices().find(|(_, _, character)| self.separators.contains(character));
            let is_gap = self.is_greedy && (rest.is_empty() || matches!(found, Some((0, ..))));
            let found = found.filter(|_| is_gap || cells.len() + 1 < self.most_fields);
            if !is_gap {
                self.budget.grow(cells, 1)?;
                cells.push(found.map_or(rest, |(start, ..)| &rest[..start]));
            }
            next = found.map(|(_, end, _)| &rest[end..]);
        }
        Ok(())
    }

    pub fn write(mut self, context: &mut Context, args: &Args, total_width: usize) -> Result<()> {
        let gap = args.value("-o").unwrap_or(b"  ");
        self.narrow_to(total_width.saturating_sub(width::of_text(gap) * self.columns.len().saturating_sub(1)))?;
        if args.has("-N") && !args.has("-d") {
            self.write_row(&mut items(args, "-N").collect::<Vec<_>>(), gap, &mut context.stdout)?;
        }
        self.for_each_row(|cells| self.write_row(cells, gap, &mut context.stdout))
    }

    /// Takes a column of width in turn from each that may lose some, until the table fits.
    fn narrow_to(&mut self, room: usize) -> Result<()> {
        let mut excess = self.columns.iter().map(|column| column.width).sum::<usize>().saturating_sub(room);
        let can_narrow = |column: &&mut Column| {
            (column.is_truncated || column.is_wrapped) && column.width > column.name.map_or(1, width::of_text).max(1)
        };
        loop {
            self.budget.poll()?;
            match self.columns.iter_mut().filter(can_narrow).take(excess).map(|column| column.width -= 1).count() {
                0 => return Ok(()),
                gained => excess -= gained,
            }
        }
    }

    /// A row takes several lines if a cell wraps.
    fn write_row(&self, cells: &mut [&[u8]], gap: &[u8], out: &mut Writer) -> Result<()> {
        loop {
            for (position, column) in self.columns.iter().enumerate() {
                let is_last = position + 1 == self.columns.len();
                let text = cells.get_mut(column.field).map_or(&[][..], |cell| column.take_line(cell));
                let padding = column.width.saturating_sub(width::of_text(text));
                let before = if column.is_right_aligned && !text.is_empty() { padding } else { 0 };
                out.write_repeated(b' ', before)?;
                out.write(text)?;
                if !is_last {
                    out.write_repeated(b' ', padding - before)?;
                    out.write(gap)?;
                }
            }
            out.write_byte(b'\n')?;
            if self.columns.iter().all(|column| cells.get(column.field).is_none_or(|cell| cell.is_empty())) {
                return Ok(());
            }
        }
    }
}

impl Column<'_> {
    /// Takes from `cell` what goes on this line, and leaves what goes on the next.
    fn take_line<'a>(&self, cell: &mut &'a [u8]) -> &'a [u8] {
        let whole = std::mem::take(cell);
        if !self.is_truncated && !self.is_wrapped {
            return whole;
        }
        let mut used = 0;
        let overflow = whole.char_indices().find(|&(start, _, character)| {
            used += width::of_char(character).unwrap_or(0);
            used > self.width && start > 0
        });
        let (line, rest) = whole.split_at(overflow.map_or(whole.len(), |(start, ..)| start));
        if !self.is_truncated {
            *cell = rest;
        }
        line
    }
}

fn items<'a>(args: &Args<'a>, option: &str) -> impl Iterator<Item = &'a [u8]> + use<'a> {
    args.value(option).unwrap_or_default().split_str(",").filter(|item| !item.is_empty())
}

/// The fields of the columns that `option` lists.
fn select(columns: &[Column], args: &Args, option: &str, budget: &Budget) -> Result<Vec<usize>> {
    let mut fields = Vec::new();
    for item in items(args, option) {
        budget.poll()?;
        budget.grow(&mut fields, columns.len())?;
        match argument::leading_number(item) {
            Some((0, [])) => fields.extend(0..columns.len()),
            Some((number, [])) => fields.extend(columns.get(number - 1).map(|column| column.field)),
            _ if item == b"-" => {
                fields.extend(columns.iter().filter(|column| column.name.is_none()).map(|column| column.field))
            }
            _ => {
                let named =
                    columns.iter().position(|column| column.name.is_some_and(|name| name.eq_ignore_ascii_case(item)));
                fields.push(
                    named.ok_or_else(|| Error::failed(format_args!("undefined column name '{}'", item.as_bstr())))?,
                );
            }
        }
    }
    Ok(fields)
}
