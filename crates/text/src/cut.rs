use std::ops::Range;

use tenantbox_command::{Args, Context, Error, Reader, Result, Status, Usage, Writer};

use crate::shared::argument::{self, ZERO_TERMINATED};
use crate::shared::input::{field_length, next_line};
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
    context.for_each_input(&args.operands, |context, _, reader| cut.copy(reader, &mut context.stdout))?;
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

    fn copy(&self, reader: &mut Reader, out: &mut Writer) -> Result<()> {
        if self.delimiter == Some(self.line_end) {
            // The lines are then the fields of one long line.
            return match &reader.read_to_end()?[..] {
                [] => Ok(()),
                [only @ .., last] if *last == self.line_end && !only.contains(last) => {
                    let is_selected = self.ranges.first().is_some_and(|range| range.start == 0);
                    out.write(if is_selected { only } else { b"" })?;
                    out.write_byte(self.line_end)
                }
                all => self.cut_fields(all.strip_suffix(&[self.line_end]).unwrap_or(all), self.line_end, out),
            };
        }
        while let Some(line) = next_line(reader, self.line_end)? {
            match self.delimiter {
                Some(delimiter) => self.cut_fields(line, delimiter, out)?,
                None => self.cut_bytes(line, out)?,
            }
        }
        Ok(())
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

    #[inline]
    fn cut_fields(&self, line: &[u8], delimiter: u8, out: &mut Writer) -> Result<()> {
        let end_of_field = |start: usize| start + field_length(&line[start..], delimiter);
        let (mut number, mut field) = (0, 0..end_of_field(0));
        if field.end == line.len() {
            return if self.only_delimited {
                Ok(())
            } else {
                out.write(line).and_then(|()| out.write_byte(self.line_end))
            };
        }
        let mut is_first = true;
        'line: for range in &self.ranges {
            for wanted in range.clone() {
                while number < wanted {
                    if field.end == line.len() {
                        break 'line;
                    }
                    (number, field) = (number + 1, field.end + 1..end_of_field(field.end + 1));
                }
                if range.end == usize::MAX && self.output_delimiter.is_none() {
                    field.end = line.len();
                }
                match self.output_delimiter {
                    _ if std::mem::take(&mut is_first) => {}
                    Some(separator) => out.write(separator)?,
                    None => out.write_byte(delimiter)?,
                }
                out.write(&line[field.clone()])?;
            }
        }
        out.write_byte(self.line_end)
    }
}
