//! One line of a page of `pr`.

use tenantbox_command::{Result, Writer};

use super::layout::{Layout, TAB_WIDTH};

pub struct Cell {
    /// `None` in the column of a file that has ended.
    pub text: Option<Vec<u8>>,
    pub number: Option<i64>,
}

pub struct Row<'a> {
    layout: &'a Layout<'a>,
    out: &'a mut Writer,
    position: usize,
    /// Spaces wait until something follows them. Between several columns they then become tabs where they can.
    owed_spaces: usize,
}

impl<'a> Row<'a> {
    pub fn new(layout: &'a Layout<'a>, out: &'a mut Writer) -> Self {
        Self { layout, out, position: 0, owed_spaces: 0 }
    }

    pub fn write_cell(&mut self, column: usize, cell: &Cell) -> Result<()> {
        let layout = self.layout;
        if column == 0 {
            self.owed_spaces = layout.indent;
            self.pay_spaces()?;
        } else {
            if let Some(width) = layout.column_width {
                let start = layout.indent + layout.number_margin + column * (width + layout.separator.len());
                self.owed_spaces = (start - layout.separator.len()).saturating_sub(self.position);
            }
            layout.separator.iter().try_for_each(|&byte| self.write_byte(byte))?;
            self.pay_spaces()?;
        }
        let number_width = self.write_number(cell)?;
        let room =
            layout.column_width.map_or(usize::MAX, |width| width + if column == 0 { layout.number_margin } else { 0 });
        self.write_text(cell.text.as_deref().unwrap_or_default(), number_width, room)
    }

    /// Returns how wide it was.
    fn write_number(&mut self, cell: &Cell) -> Result<usize> {
        let Some((numbering, number)) = self.layout.numbering.zip(cell.number) else { return Ok(0) };
        let padded = format!("{number:width$}", width = numbering.digits);
        padded.bytes().skip(padded.len() - numbering.digits).try_for_each(|byte| self.write_byte(byte))?;
        if numbering.separator == b'\t' && self.layout.columns > 1 {
            self.owed_spaces += numbering.width() - numbering.digits;
        } else {
            self.write_byte(numbering.separator)?;
        }
        Ok(numbering.width())
    }

    fn write_text(&mut self, text: &[u8], mut used: usize, room: usize) -> Result<()> {
        let expands_tabs = self.layout.columns > 1 && self.layout.separator != b"\t";
        for &byte in text {
            let width = match byte {
                b'\t' => TAB_WIDTH - used % TAB_WIDTH,
                _ => usize::from((b' '..=b'~').contains(&byte)),
            };
            used += width;
            match byte {
                _ if used > room => break,
                b'\t' if expands_tabs => self.owed_spaces += width,
                _ => self.write_byte(byte)?,
            }
        }
        if self.layout.columns == 1 { self.pay_spaces() } else { Ok(()) }
    }

    fn write_byte(&mut self, byte: u8) -> Result<()> {
        if byte == b' ' {
            self.owed_spaces += 1;
            return Ok(());
        }
        if self.owed_spaces > 0 {
            self.pay_spaces()?;
        }
        self.position += usize::from(byte.is_ascii_graphic());
        self.out.write_byte(byte)
    }

    fn pay_spaces(&mut self) -> Result<()> {
        let goal = self.position + std::mem::take(&mut self.owed_spaces);
        while self.layout.columns > 1
            && goal - self.position > 1
            && (self.position + 1).next_multiple_of(TAB_WIDTH) <= goal
        {
            self.out.write_byte(b'\t')?;
            self.position = (self.position + 1).next_multiple_of(TAB_WIDTH);
        }
        let spaces = goal - std::mem::replace(&mut self.position, goal);
        self.out.write_repeated(b' ', spaces)
    }
}
