//! The modes that align columns.

use rusqlite::types::ValueRef;
use tenantbox_command::{Budget, Result, Writer};

use super::printer::Style;

const WIDEST_COLUMN: usize = 1_000_000;
const TAB_STOP: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Frame {
    Plain,
    Table,
    Box,
    Markdown,
}

/// What is drawn to the left of the columns, between them and to their right.
type Edges = [&'static str; 3];

impl Frame {
    fn row_edges(self) -> Edges {
        match self {
            Self::Plain => ["", "  ", ""],
            Self::Table | Self::Markdown => ["| ", " | ", " |"],
            Self::Box => ["│ ", " │ ", " │"],
        }
    }

    /// The rules above the header, below it and at the bottom.
    fn rules(self) -> [Option<Edges>; 3] {
        match self {
            Self::Plain => [None, Some(["", "  ", ""]), None],
            Self::Table => [Some(["+-", "-+-", "-+"]); 3],
            Self::Markdown => [None, Some(["|-", "-|-", "-|"]), None],
            Self::Box => [Some(["┌─", "─┬─", "─┐"]), Some(["├─", "─┼─", "─┤"]), Some(["└─", "─┴─", "─┘"])],
        }
    }
}

/// A cell's lines.
type Cell = Vec<Vec<u8>>;

/// The header, and then the rows.
#[derive(Default)]
pub struct Grid(Vec<Vec<Cell>>);

impl Grid {
    pub fn push(&mut self, values: &[ValueRef], style: &Style, budget: &Budget) -> Result<()> {
        let mut row = Vec::with_capacity(values.len());
        for (index, &value) in values.iter().enumerate() {
            let limit = [given_width(style, index), style.wrap].into_iter().find(|&width| width > 0);
            let mut lines = wrap(&style.display(value), limit.unwrap_or(WIDEST_COLUMN), budget)?;
            lines.truncate(if self.0.is_empty() { 1 } else { usize::MAX });
            row.push(lines);
        }
        self.0.push(row);
        Ok(())
    }

    pub fn print(&self, out: &mut Writer, frame: Frame, style: &Style) -> Result<()> {
        let Some((header, rows)) = self.0.split_first() else { return Ok(()) };
        let widest = |index: usize| self.0.iter().flat_map(|row| &row[index]).map(|line| width_of(line)).max();
        let widths = (0..header.len()).map(|index| given_width(style, index).max(widest(index).unwrap_or(0))).collect();
        let mut layout = Layout { out, frame, style, widths };
        let [top, middle, bottom] = frame.rules();
        if frame != Frame::Plain || style.has_headers() {
            layout.rule(top)?;
            layout.row(header, frame != Frame::Plain)?;
            layout.rule(middle)?;
        }
        let has_tall_row = rows.iter().flatten().any(|cell| cell.len() > 1);
        for (index, row) in rows.iter().enumerate() {
            match frame {
                Frame::Table | Frame::Box if has_tall_row && index > 0 => layout.rule(middle)?,
                Frame::Plain if has_tall_row && index > 0 => layout.out.write_byte(b'\n')?,
                _ => {}
            }
            layout.row(row, false)?;
        }
        layout.rule(bottom)
    }
}

struct Layout<'a> {
    out: &'a mut Writer,
    frame: Frame,
    style: &'a Style,
    widths: Vec<usize>,
}

impl Layout<'_> {
    fn rule(&mut self, edges: Option<Edges>) -> Result<()> {
        let stroke = if self.frame == Frame::Box { "─" } else { "-" };
        edges.map_or(Ok(()), |edges| self.line(edges, |out, _, width| out.write(stroke.repeat(width).as_bytes())))
    }

    fn row(&mut self, cells: &[Cell], is_centered: bool) -> Result<()> {
        let given = &self.style.widths;
        for depth in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
            self.line(self.frame.row_edges(), |out, index, width| {
                let text = cells[index].get(depth).map_or(&[][..], Vec::as_slice);
                let slack = width - width_of(text);
                let before = match given.get(index) {
                    _ if is_centered => slack / 2,
                    Some(..0) => slack,
                    _ => 0,
                };
                out.write_repeated(b' ', before)?;
                out.write(text)?;
                out.write_repeated(b' ', slack - before)
            })?;
        }
        Ok(())
    }

    /// `fill` is given each column's index and width.
    fn line(
        &mut self,
        [left, between, right]: Edges,
        fill: impl Fn(&mut Writer, usize, usize) -> Result<()>,
    ) -> Result<()> {
        for (index, &width) in self.widths.iter().enumerate() {
            self.out.write(if index == 0 { left } else { between }.as_bytes())?;
            fill(self.out, index, width)?;
        }
        self.out.write_line(right.as_bytes())
    }
}

fn given_width(style: &Style, index: usize) -> usize {
    style.widths.get(index).map_or(0, |width| (width.unsigned_abs() as usize).min(WIDEST_COLUMN))
}

fn starts_character(byte: u8) -> bool {
    byte & 0xc0 != 0x80
}

fn width_of(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| starts_character(byte)).count()
}

/// Breaks at control characters and at `limit`, and expands tabs.
fn wrap(mut text: &[u8], limit: usize, budget: &Budget) -> Result<Cell> {
    let mut lines = Vec::new();
    while lines.is_empty() || !text.is_empty() {
        budget.poll()?;
        let (mut line, mut width) = (Vec::new(), 0);
        while let [byte @ (b'\t' | b' '..), rest @ ..] = text
            && (width < limit || !starts_character(*byte))
        {
            let (shown, count) =
                if *byte == b'\t' { (b' ', (TAB_STOP - width % TAB_STOP).min(limit - width)) } else { (*byte, 1) };
            line.resize(line.len() + count, shown);
            width += if starts_character(*byte) { count } else { 0 };
            text = rest;
        }
        if let [b'\r', b'\n', rest @ ..] | [..b' ', rest @ ..] = text {
            text = rest;
        }
        budget.grow(&mut lines, 1)?;
        lines.push(line);
    }
    Ok(lines)
}
