use std::ops::Range;

use tenantbox_command::{Args, Budget, Context, Error, Reader, Result, Status, Usage, Writer};

use crate::shared::argument::{self, ZERO_TERMINATED};
use crate::shared::input::for_each_line;
use crate::shared::marks::Marks;
use crate::shared::ranges::{self, Counted};

static USAGE: Usage = Usage::new(
    "OPTION... [FILE]...",
    "Print parts of each line. A LIST is positions and ranges from 1, such as 1,3-5,9-.",
    &[
        ("-f, --fields=LIST", "select fields"),
        ("-d, --delimiter=BYTE", "what separates fields (default: tab)"),
        ("-b, --bytes=LIST", "select bytes"),
        ("-c, --characters=LIST", "the same as -b"),
        ("-s, --only-delimited", "drop lines that have no delimiter"),
        ("-n", "has no effect"),
        ("--complement", "select all but the list"),
        ("--output-delimiter=TEXT", "put TEXT between the selected parts"),
        ZERO_TERMINATED,
    ],
);

struct Cut<'a> {
    ranges: Vec<Range<usize>>,
    /// `None` when cutting bytes.
    delimiter: Option<u8>,
    output_delimiter: Option<&'a [u8]>,
    only_delimited: bool,
    line_end: u8,
}

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let cut = Cut::from_args(&args)?;
    context
        .for_each_input(&args.operands, |context, _, reader| cut.copy(reader, &mut context.stdout, context.budget))?;
    Ok(0)
}

impl<'a> Cut<'a> {
    fn from_args(args: &Args<'a>) -> Result<Self> {
        let delimiter = match args.value("-d") {
            None => b'\t',
            Some([]) => 0,
            Some(&[byte]) => byte,
            Some(_) => return Err(Error::usage("the delimiter must be a single character")),
        };
        let mut lists = args.options().filter(|(name, _)| matches!(*name, "-b" | "-c" | "-f"));
        let Some((option, Some(list))) = lists.next() else {
            return Err(Error::usage("you must specify a list of bytes, characters, or fields"));
        };
        if lists.next().is_some() {
            return Err(Error::usage("only one list may be specified"));
        }
        let counted = if option == "-f" { Counted::Fields } else { Counted::Bytes };
        if counted == Counted::Bytes && args.has("-d") {
            return Err(Error::usage("an input delimiter may be specified only when operating on fields"));
        }
        if counted == Counted::Bytes && args.has("-s") {
            return Err(Error::usage("suppressing non-delimited lines makes sense\n\tonly when operating on fields"));
        }
        let listed = ranges::parse(list, counted)?;
        Ok(Self {
            ranges: if args.has("--complement") { ranges::complement(&listed) } else { listed },
            delimiter: (counted == Counted::Fields).then_some(delimiter),
            output_delimiter: args.value("--output-delimiter").map(|text| if text.is_empty() { b"\0" } else { text }),
            only_delimited: args.has("-s"),
            line_end: argument::line_end(args),
        })
    }

    fn copy(&self, reader: &mut Reader, out: &mut Writer, budget: &Budget) -> Result<()> {
        let Some(delimiter) = self.delimiter else {
            return for_each_line(reader, self.line_end, budget, |line| self.cut_bytes(line, out));
        };
        if delimiter == self.line_end {
            return self.cut_lines(&reader.read_to_end()?, out, budget);
        }
        while let Some(lines) = reader.lines(self.line_end)? {
            let (mut marks, mut start) = (Marks::new(&lines, self.line_end, Some(delimiter)), 0);
            while start < lines.len() {
                budget.poll()?;
                start = 1 + self.cut_fields(&lines, start, &mut marks, delimiter, out)?;
            }
        }
        Ok(())
    }

    /// With the line end for a delimiter, the lines are the fields of one long line.
    fn cut_lines(&self, all: &[u8], out: &mut Writer, budget: &Budget) -> Result<()> {
        if all.is_empty() {
            return Ok(());
        }
        let text = all.strip_suffix(&[self.line_end]).unwrap_or(all);
        if !all.contains(&self.line_end) {
            return self.write_undelimited(text, out);
        }
        let (mut ranges, mut is_first) = (self.ranges.iter().peekable(), true);
        for (number, field) in text.split(|&byte| byte == self.line_end).enumerate() {
            budget.poll()?;
            ranges.next_if(|range| range.end <= number);
            if ranges.peek().is_some_and(|range| range.contains(&number)) {
                self.write_field(field, &mut is_first, self.line_end, out)?;
            }
        }
        out.write_byte(self.line_end)
    }

    fn cut_bytes(&self, line: &[u8], out: &mut Writer) -> Result<()> {
        for (index, range) in self.ranges.iter().take_while(|range| range.start < line.len()).enumerate() {
            if index > 0
                && let Some(separator) = self.output_delimiter
            {
                out.write(separator)?;
            }
            out.write(&line[range.start..range.end.min(line.len())])?;
        }
        out.write_byte(self.line_end)
    }

    /// Deals with the line at `start`, and returns where it ends.
    #[inline(always)]
    fn cut_fields(
        &self,
        lines: &[u8],
        start: usize,
        marks: &mut Marks,
        delimiter: u8,
        out: &mut Writer,
    ) -> Result<usize> {
        let is_last = |field: &Range<usize>| lines.get(field.end) != Some(&delimiter);
        let (mut number, mut field) = (0, start..marks.next_mark());
        if is_last(&field) {
            return self.write_undelimited(&lines[field.clone()], out).map(|()| field.end);
        }
        let mut is_first = true;
        'line: for range in &self.ranges {
            for wanted in range.clone() {
                while number < wanted {
                    if is_last(&field) {
                        break 'line;
                    }
                    (number, field) = (number + 1, field.end + 1..marks.next_mark());
                }
                if range.end == usize::MAX && self.output_delimiter.is_none() && !is_last(&field) {
                    field.end = marks.next_line_end();
                }
                self.write_field(&lines[field.clone()], &mut is_first, delimiter, out)?;
            }
        }
        out.write_byte(self.line_end)?;
        Ok(if is_last(&field) { field.end } else { marks.next_line_end() })
    }

    #[inline(always)]
    fn write_field(&self, field: &[u8], is_first: &mut bool, delimiter: u8, out: &mut Writer) -> Result<()> {
        match self.output_delimiter {
            _ if std::mem::take(is_first) => {}
            Some(separator) => out.write(separator)?,
            None => out.write_byte(delimiter)?,
        }
        out.write(field)
    }

    fn write_undelimited(&self, line: &[u8], out: &mut Writer) -> Result<()> {
        if self.only_delimited { Ok(()) } else { out.write(line).and_then(|()| out.write_byte(self.line_end)) }
    }
}
