//! `expand` and `unexpand`.

use memchr::memchr;
use tenantbox_command::{Args, Budget, Context, Error, Result, Status, Usage, Writer, quote};

use crate::shared::argument;

const TABS: (&str, &str) =
    ("-t, --tabs=LIST", "one distance between stops (default: 8), or their columns; the last may be /N or +N");

static EXPAND: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Turn tabs into spaces.",
    &[TABS, ("-i, --initial", "only those at the start of a line")],
);

static UNEXPAND: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Turn the spaces at the start of each line into tabs.",
    &[
        TABS,
        ("-a, --all", "all spaces, as -t also does"),
        ("--first-only", "only those at the start, despite -a or -t"),
    ],
);

pub fn expand(context: &mut Context) -> Result<Status> {
    let words = argument::respell_numbers(context, &EXPAND, "-t")?;
    let args = context.parse_from(&EXPAND, &words)?;
    let retab = Retab::new(&args, !args.has("-i"))?;
    retab.copy(context, &args.operands, |retab, line, out, _| retab.expand_line(line, out))
}

pub fn unexpand(context: &mut Context) -> Result<Status> {
    let words = argument::respell_numbers(context, &UNEXPAND, "-t")?;
    let args = context.parse_from(&UNEXPAND, &words)?;
    let has_tabs_option = args.has("-t") && *words == *context.args;
    let retab = Retab::new(&args, (args.has("-a") || has_tabs_option) && !args.has("--first-only"))?;
    retab.copy(context, &args.operands, Retab::unexpand_line)
}

struct Retab {
    stops: Vec<usize>,
    /// The stops after the listed ones: a column to count from, and the distance between them.
    further: Option<(usize, usize)>,
    converts_whole_line: bool,
}

impl Retab {
    fn new(args: &Args, converts_whole_line: bool) -> Result<Self> {
        let (mut stops, mut repeating) = (Vec::new(), None);
        let items = args.values("-t").flat_map(|list| list.split(|byte| b", \t".contains(byte)));
        for item in items.filter(|item| !item.is_empty()) {
            let marker = Some(item[0]).filter(|marker| b"/+".contains(marker));
            let number = parse_stop(&item[usize::from(marker.is_some())..])?;
            match marker {
                Some(marker) if repeating.replace((marker, number)).is_some() => {
                    let marker = char::from(marker);
                    return Err(Error::failed(format_args!("'{marker}' specifier only allowed with the last value")));
                }
                Some(_) => {}
                None if number == 0 => return Err(Error::failed("tab size cannot be 0")),
                None if stops.last() >= Some(&number) => return Err(Error::failed("tab sizes must be ascending")),
                None => stops.push(number),
            }
        }
        let further = match (repeating, &stops[..]) {
            (Some((b'+', distance @ 1..)), [.., last]) => Some((*last, distance)),
            (Some((_, distance @ 1..)), _) | (_, &[distance]) => Some((0, distance)),
            (_, []) => Some((0, 8)),
            _ => None,
        };
        Ok(Self { stops, further, converts_whole_line })
    }

    fn next_stop(&self, column: usize) -> Option<usize> {
        let listed = self.stops.get(self.stops.partition_point(|&stop| stop <= column)).copied();
        listed.or_else(|| self.further.map(|(origin, distance)| column + distance - (column - origin) % distance))
    }

    fn copy(
        &self,
        context: &mut Context,
        operands: &[&[u8]],
        convert: fn(&Self, &[u8], &mut Writer, &Budget) -> Result<()>,
    ) -> Result<Status> {
        // A last line without a newline goes on in the next file.
        let mut open_line = Vec::new();
        context.for_each_input(operands, |context, _, reader| {
            while let Some(line) = reader.line(b'\n')? {
                context.budget.grow(&mut open_line, line.len())?;
                open_line.extend_from_slice(line);
                if line.ends_with(b"\n") {
                    convert(self, &open_line, &mut context.stdout, context.budget)?;
                    open_line.clear();
                }
            }
            Ok(())
        })?;
        convert(self, &open_line, &mut context.stdout, context.budget).map(|()| 0)
    }

    fn expand_line(&self, mut line: &[u8], out: &mut Writer) -> Result<()> {
        let mut column = 0;
        while let Some(tab) = memchr(b'\t', line) {
            let text = &line[..tab];
            if !self.converts_whole_line && text.iter().any(|&byte| byte != b' ') {
                break;
            }
            column = text.iter().fold(column, column_after);
            let stop = self.next_stop(column).unwrap_or(column + 1);
            out.write(text)?;
            out.write_repeated(b' ', stop - column)?;
            (column, line) = (stop, &line[tab + 1..]);
        }
        out.write(line)
    }

    fn unexpand_line(&self, mut line: &[u8], out: &mut Writer, budget: &Budget) -> Result<()> {
        let is_blank = |byte: &u8| matches!(byte, b' ' | b'\t');
        let (mut column, mut is_at_start) = (0, true);
        loop {
            budget.poll()?;
            let (blanks, rest) = line.split_at(line.iter().take_while(|byte| is_blank(byte)).count());
            column = self.write_blanks(blanks, column, is_at_start, out)?;
            if rest.is_empty() || !self.converts_whole_line {
                return out.write(rest);
            }
            let (text, rest) = rest.split_at(rest.iter().take_while(|byte| !is_blank(byte)).count());
            out.write(text)?;
            (column, is_at_start, line) = (text.iter().fold(column, column_after), false, rest);
        }
    }

    /// Writes a tab for each stop that the blanks reach, and returns the column after them.
    fn write_blanks(&self, blanks: &[u8], mut column: usize, is_at_start: bool, out: &mut Writer) -> Result<usize> {
        // One space between words stays a space.
        let is_lone_space = blanks == b" " && !is_at_start;
        let mut written = 0;
        for (index, &blank) in blanks.iter().enumerate() {
            let Some(stop) = self.next_stop(column) else { break };
            column = if blank == b'\t' { stop } else { column + 1 };
            if column == stop && !is_lone_space {
                out.write_byte(b'\t')?;
                written = index + 1;
            }
        }
        out.write(&blanks[written..]).map(|()| column)
    }
}

fn column_after(column: usize, byte: &u8) -> usize {
    if *byte == b'\x08' { column.saturating_sub(1) } else { column + 1 }
}

fn parse_stop(text: &[u8]) -> Result<usize> {
    match argument::leading_number(text) {
        Some((number, [])) if u32::try_from(number).is_ok() => Ok(number),
        Some((_, [])) => Err(Error::failed(format_args!("tab stop is too large {}", quote::curly(text)))),
        _ => Err(argument::invalid("tab size contains invalid character(s)", argument::split_digits(text).1)),
    }
}
