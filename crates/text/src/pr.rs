mod layout;
mod row;

use bstr::ByteSlice;
use tenantbox_command::{Args, Context, Reader, Result, Status, Usage, quote};
use tenantbox_format::time;

use self::layout::Layout;
use self::row::{Cell, Row};
use crate::shared::{argument, input, width};

static USAGE: Usage = Usage::new(
    "[+FIRST[:LAST]] [-COLUMNS] [OPTION]... [FILE]...",
    "Print the files as pages with headers, in one column or several.",
    &[
        ("-t, --omit-header", "print no headers, and do not fill pages"),
        ("-T, --omit-pagination", "the same, and drop form feeds"),
        ("--columns=N", "print N columns"),
        ("-a, --across", "fill rows before columns"),
        ("-m, --merge", "print the files side by side"),
        ("-w, --width=N", "the width of a page of several columns (default: 72)"),
        ("-W, --page-width=N", "the width of any page"),
        ("-l, --length=N", "the length of a page (default: 66); 10 or less implies -t"),
        ("-s[TEXT], --separator[=TEXT]", "separate columns with TEXT (default: tab), unaligned unless -w is given"),
        ("-S[TEXT], --sep-string[=TEXT]", "separate columns with TEXT"),
        ("-J, --join-lines", "neither align columns nor cut lines short"),
        ("-n[FORM], --number-lines[=FORM]", "number the lines; FORM is a byte to follow the number, then its width"),
        ("-N, --first-line-number=N", "start numbering at N"),
        ("-o, --indent=N", "indent each line by N"),
        ("-d, --double-space", "put an empty line after each"),
        ("-h, --header=TEXT", "show TEXT in the header, not the file's name"),
        ("-D, --date-format=FORMAT", "the format of the header's date"),
        ("-F, -f, --form-feed", "end each page with a form feed"),
        ("--pages=FIRST[:LAST]", "print only these pages"),
        ("-r, --no-file-warnings", "say nothing of a file that cannot be opened"),
    ],
);

const FORM_FEED: u8 = 0x0c;

struct Source {
    reader: Reader,
    /// What follows a form feed in the latest line.
    leftover: Vec<u8>,
    has_met_form_feed: bool,
}

struct Heading {
    date: Vec<u8>,
    title: Vec<u8>,
}

pub fn main(context: &mut Context) -> Result<Status> {
    let words = respell(context)?;
    let args = context.parse_from(&USAGE, &words)?;
    let operands = input::or_stdin(&args.operands);
    for group in operands.chunks(if args.has("-m") { operands.len() } else { 1 }) {
        let mut sources = Vec::new();
        for operand in group {
            match context.open_input(operand) {
                Ok(reader) => sources.push(Source { reader, leftover: Vec::new(), has_met_form_feed: false }),
                Err(_) if args.has("-r") => {}
                Err(errno) => context.fail(format_args!("{}: {errno}", quote::if_needed(operand))),
            }
        }
        if !sources.is_empty() {
            let (layout, heading) = (Layout::from_args(&args, sources.len())?, Heading::new(context, &args, group[0]));
            print_pages(context, &layout, &heading, &mut sources)
                .map_err(|error| error.about(quote::if_needed(group[0])))?;
        }
    }
    Ok(0)
}

/// Spells `+2` and `-3`, also as in `-3t` or `-t3`, as ordinary options.
fn respell(context: &mut Context) -> Result<Vec<Vec<u8>>> {
    let mut words = Vec::new();
    for word in context.args {
        let flags = word.iter().skip(1).take_while(|letter| b"adfFJmrtT".contains(letter)).count();
        let (digits, rest) = argument::split_digits(word.get(1 + flags..).unwrap_or_default());
        let is_special = !digits.is_empty() && argument::option_may_follow(context, &USAGE, &words)?;
        match word.first() {
            Some(b'+') if is_special => words.push([b"--pages=", &word[1..]].concat()),
            Some(b'-') if is_special => {
                words.push([b"--columns=", digits].concat());
                words.extend(Some([&word[..=flags], rest].concat()).filter(|others| others != b"-"));
            }
            _ => words.push(word.clone()),
        }
    }
    Ok(words)
}

impl Heading {
    fn new(context: &Context, args: &Args, operand: &[u8]) -> Self {
        let name = Some(operand).filter(|&name| name != b"-" && !args.has("-m"));
        let zone = time::zone(context.env.get("TZ"));
        let modified = name.and_then(|name| context.files.stat(name).ok()).map(|metadata| metadata.modified.0);
        let moment = modified.map_or_else(|| time::now(&zone), |modified| time::at_nanoseconds(modified, &zone));
        let date = time::strftime(args.value("-D").unwrap_or(b"%Y-%m-%d %H:%M"), &moment);
        Self { date, title: args.value("-h").or(name).unwrap_or_default().to_vec() }
    }

    fn write(&self, context: &mut Context, layout: &Layout, page: usize) -> Result<()> {
        let (page, out) = (format!("Page {page}"), &mut context.stdout);
        let room = layout.width.saturating_sub(width::of_text(&self.date) + width::of_text(&self.title) + page.len());
        out.write_repeated(b' ', layout.indent)?;
        out.write(b"\n\n")?;
        for (gap, text) in [
            (layout.indent, &self.date[..]),
            ((room / 2).max(1), &self.title),
            (room.div_ceil(2).max(1), page.as_bytes()),
        ] {
            out.write_repeated(b' ', gap)?;
            out.write(text)?;
        }
        out.write(b"\n\n\n")
    }
}

impl Source {
    /// `None` at the end of the file, and from a form feed until the next page.
    fn next_line(&mut self) -> Result<Option<Vec<u8>>> {
        if self.has_met_form_feed {
            return Ok(None);
        }
        let mut line = std::mem::take(&mut self.leftover);
        if line.is_empty() {
            line.extend_from_slice(self.reader.line(b'\n')?.unwrap_or_default());
        }
        if let Some(at) = line.find_byte(FORM_FEED) {
            self.leftover = Some(line.split_off(at + 1)).filter(|rest| rest != b"\n").unwrap_or_default();
            self.has_met_form_feed = true;
            line.pop();
        }
        let exists = !line.is_empty();
        line.pop_if(|byte| *byte == b'\n');
        Ok(exists.then_some(line))
    }
}

fn print_pages(context: &mut Context, layout: &Layout, heading: &Heading, sources: &mut [Source]) -> Result<()> {
    let mut number = 1;
    for page in 1..=*layout.pages.end() {
        if page == *layout.pages.start() {
            number = layout.first_number.unwrap_or(number);
        }
        let cells = read_page(context, layout, sources, &mut number)?;
        let has_form_feed =
            sources.iter_mut().fold(false, |any, source| any | std::mem::take(&mut source.has_met_form_feed));
        if cells.is_empty() && !has_form_feed {
            if *layout.pages.start() >= page.max(2) {
                let (first, count) = (layout.pages.start(), (page - 1).max(1));
                context.warn(format_args!("starting page number {first} exceeds page count {count}"));
            }
            break;
        }
        if layout.pages.contains(&page) {
            if layout.has_headers {
                heading.write(context, layout, page)?;
            }
            print_body(context, layout, &cells, has_form_feed)?;
        }
    }
    Ok(())
}

/// The cells of a page in the order they were read, which for `-m` and `-a` is row by row.
fn read_page(context: &Context, layout: &Layout, sources: &mut [Source], number: &mut i64) -> Result<Vec<Cell>> {
    let mut cells = Vec::new();
    while cells.len() < layout.rows.saturating_mul(layout.columns) {
        context.budget.grow(&mut cells, sources.len())?;
        let start = cells.len();
        for source in sources.iter_mut() {
            cells.push(Cell { text: source.next_line()?, number: (cells.len() == start).then_some(*number) });
        }
        if cells[start..].iter().all(|cell| cell.text.is_none()) {
            cells.truncate(start);
            break;
        }
        *number += 1;
    }
    Ok(cells)
}

fn print_body(context: &mut Context, layout: &Layout, cells: &[Cell], has_form_feed: bool) -> Result<()> {
    let (out, columns) = (&mut context.stdout, layout.columns);
    let rows = cells.len().div_ceil(columns);
    let mut lines_written = 0;
    for row in 0..rows {
        let mut line = Row::new(layout, out);
        for column in 0..columns.min(cells.len() - row * columns) {
            // Filled downwards, the first columns are one longer than the rest.
            let above = column * (cells.len() / columns) + column.min(cells.len() % columns);
            line.write_cell(column, &cells[if layout.fills_rows { row * columns + column } else { above + row }])?;
        }
        let is_doubled = layout.is_double_spaced
            && (layout.fills_rows || layout.has_headers || row + 1 < rows || rows == layout.rows);
        out.write_repeated(b'\n', 1 + usize::from(is_doubled))?;
        lines_written += 1 + usize::from(is_doubled);
    }
    match (layout.has_headers, layout.ends_with_form_feed) {
        (true, false) => out.write_repeated(b'\n', layout.lines_after_header.saturating_sub(lines_written)),
        (true, true) => out.write_byte(FORM_FEED),
        (false, _) => out.write_repeated(FORM_FEED, usize::from(has_form_feed && layout.keeps_form_feeds)),
    }
}
