use tenantbox_command::{Context, Result, Status, Usage, Writer};

use crate::shared::argument;

static USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Break lines that are too wide.",
    &[
        ("-w, --width=COLUMNS", "the greatest width (default: 80)"),
        ("-s, --spaces", "break after a blank where there is one"),
        ("-b, --bytes", "count tabs, backspaces and returns as one column"),
    ],
);

struct Fold {
    width: usize,
    breaks_at_blanks: bool,
    counts_bytes: bool,
}

pub fn main(context: &mut Context) -> Result<Status> {
    let words = argument::respell_numbers(context, &USAGE, "-w")?;
    let args = context.parse_from(&USAGE, &words)?;
    let width = argument::within(args.value("-w").unwrap_or(b"80"), 1..=i64::MAX, "invalid number of columns")?;
    let fold = Fold { width: width as usize, breaks_at_blanks: args.has("-s"), counts_bytes: args.has("-b") };
    context.for_each_input(&args.operands, |context, _, reader| {
        // A line may be endless, as from /dev/urandom, so only the row that is being filled is held.
        let mut row = Vec::new();
        while let Some(chunk) = reader.chunk()? {
            context.budget.grow(&mut row, chunk.len())?;
            row.extend_from_slice(&chunk);
            let written = fold.write_full_rows(&row, &mut context.stdout)?;
            row.drain(..written);
        }
        context.stdout.write(&row)
    })?;
    Ok(0)
}

impl Fold {
    /// Returns how much of `text` it wrote.
    fn write_full_rows(&self, text: &[u8], out: &mut Writer) -> Result<usize> {
        let mut rest = text;
        while let Some(length) = self.row_length(rest) {
            out.write_line(&rest[..length])?;
            rest = &rest[length + usize::from(rest[length] == b'\n')..];
        }
        Ok(text.len() - rest.len())
    }

    /// `None` if more text might fit.
    fn row_length(&self, text: &[u8]) -> Option<usize> {
        let mut column = 0;
        for (index, &byte) in text.iter().enumerate() {
            column = match byte {
                b'\n' => return Some(index),
                _ if byte > b'\r' || self.counts_bytes => column + 1,
                b'\t' => column / 8 * 8 + 8,
                b'\x08' => column.max(1) - 1,
                b'\r' => 0,
                _ => column + 1,
            };
            if column > self.width && index > 0 {
                let is_break = |byte: &u8| self.breaks_at_blanks && b" \t".contains(byte);
                return Some(text[..index].iter().rposition(is_break).map_or(index, |blank| blank + 1));
            }
        }
        None
    }
}
