mod paragraph;

use bstr::ByteSlice;
use tenantbox_command::{Args, Context, Reader, Result, Status, Usage, Writer, quote};

use self::paragraph::Paragraph;
use crate::shared::argument;
use crate::shared::input::{self, is_space};

static USAGE: Usage = Usage::new(
    "[-WIDTH] [OPTION]... [FILE]...",
    "Fill each paragraph with lines of about equal length.",
    &[
        ("-w, --width=WIDTH", "the greatest width (default: 75)"),
        ("-g, --goal=WIDTH", "the width to aim for (default: 93% of the greatest)"),
        ("-s, --split-only", "break long lines, but do not join short ones"),
        ("-u, --uniform-spacing", "put one space between words, and two between sentences"),
        ("-p, --prefix=TEXT", "fill only the lines that start with TEXT, and keep it there"),
        ("-c, --crown-margin", "keep the indents of the first two lines of a paragraph"),
        ("-t, --tagged-paragraph", "the same, but those two indents must differ"),
    ],
);

const TAB_WIDTH: usize = 8;
/// For the rest of a tagged paragraph that has only one line.
const HANGING_INDENT: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Plain,
    SplitOnly,
    Crown,
    Tagged,
}

struct Style<'a> {
    mode: Mode,
    width: usize,
    goal: usize,
    has_uniform_spacing: bool,
    /// Without the spaces at its ends.
    prefix: &'a [u8],
    spaces_before_prefix: usize,
    spaces_after_prefix: usize,
}

/// An input line, past its prefix and indent.
struct Line<'a> {
    /// With its newline, if it has one.
    text: &'a [u8],
    column: usize,
    prefix_column: usize,
    has_tab_in_indent: bool,
}

pub fn main(context: &mut Context) -> Result<Status> {
    let words = argument::respell_numbers(context, &USAGE, "-w")?;
    let args = context.parse_from(&USAGE, &words)?;
    let style = Style::from_args(&args)?;
    for operand in input::or_stdin(&args.operands) {
        let name = quote::always(operand);
        match context.open_input(operand).map(|mut reader| style.copy(&mut reader, &mut context.stdout)) {
            Ok(Ok(())) => {}
            Ok(Err(error)) => context.fail(format_args!("error reading {name}: {}", error.errno()?)),
            Err(errno) => context.fail(format_args!("cannot open {name} for reading: {errno}")),
        }
    }
    Ok(0)
}

impl<'a> Style<'a> {
    fn from_args(args: &Args<'a>) -> Result<Self> {
        let number = |option, most: usize| -> Result<_> {
            let number = args.value(option).map(|text| argument::within(text, 0..=most as i64, "invalid width"));
            Ok(number.transpose()?.map(|number| number as usize))
        };
        let width = number("-w", 2500)?;
        let goal = number("-g", width.unwrap_or(75))?;
        let width = width.or(goal.map(|goal| goal + 10)).unwrap_or(75);
        let spaced = args.value("-p").unwrap_or_default();
        let from_prefix = spaced.trim_start_with(|character| character == ' ');
        let prefix = from_prefix.trim_end_with(|character| character == ' ');
        let modes = [("-s", Mode::SplitOnly), ("-c", Mode::Crown), ("-t", Mode::Tagged)];
        Ok(Self {
            mode: modes.iter().find(|(option, _)| args.has(option)).map_or(Mode::Plain, |&(_, mode)| mode),
            width,
            goal: goal.unwrap_or(width * 187 / 200),
            has_uniform_spacing: args.has("-u"),
            prefix,
            spaces_before_prefix: spaced.len() - from_prefix.len(),
            spaces_after_prefix: from_prefix.len() - prefix.len(),
        })
    }

    fn copy(&self, reader: &mut Reader, out: &mut Writer) -> Result<()> {
        let mut paragraph = Paragraph::new(self);
        while let Some(text) = reader.line(b'\n')? {
            let line = self.read_margin(text);
            paragraph.uses_tabs |= line.has_tab_in_indent;
            if paragraph.line_count > 0 && !self.continues(&mut paragraph, Some(&line)) {
                paragraph.finish(out)?;
            }
            if paragraph.line_count > 0 || self.has_words(&line) && line.prefix_column >= self.spaces_before_prefix {
                self.add_words(line, &mut paragraph, out)?;
            } else {
                self.copy_line(&line, paragraph.uses_tabs, out)?;
            }
        }
        self.continues(&mut paragraph, None);
        paragraph.finish(out)
    }

    fn read_margin<'b>(&self, text: &'b [u8]) -> Line<'b> {
        let mut line = Line { text, column: 0, prefix_column: 0, has_tab_in_indent: false };
        line.has_tab_in_indent = line.skip_blanks();
        if self.prefix.is_empty() {
            line.prefix_column = line.column.min(self.spaces_before_prefix);
            return line;
        }
        line.prefix_column = line.column;
        let matched = line.text.iter().zip(self.prefix).take_while(|(one, other)| one == other).count();
        line.take(matched);
        if matched == self.prefix.len() {
            line.has_tab_in_indent |= line.skip_blanks();
        }
        line
    }

    fn has_words(&self, line: &Line) -> bool {
        !line.is_at_end() && line.column >= line.prefix_column + self.prefix.len() + self.spaces_after_prefix
    }

    /// Whether `next` belongs to the paragraph. The line after the first also settles the paragraph's indent.
    fn continues(&self, paragraph: &mut Paragraph, next: Option<&Line>) -> bool {
        let fits = |line: &&Line| line.prefix_column == paragraph.prefix_column && self.has_words(line);
        let (column, first) = (next.filter(fits).map(|line| line.column), paragraph.first_indent);
        if paragraph.line_count == 1 {
            paragraph.other_indent = match (self.mode, column) {
                (Mode::Crown, Some(column)) => column,
                (Mode::Tagged, Some(column)) if column != first => column,
                (Mode::Tagged, _) if paragraph.other_indent != first => paragraph.other_indent,
                (Mode::Tagged, _) if first == 0 => HANGING_INDENT,
                (Mode::Tagged, _) => 0,
                _ => first,
            };
        }
        self.mode != Mode::SplitOnly && column == Some(paragraph.other_indent)
    }

    fn add_words(&self, mut line: Line, paragraph: &mut Paragraph, out: &mut Writer) -> Result<()> {
        if paragraph.line_count == 0 {
            (paragraph.prefix_column, paragraph.first_indent) = (line.prefix_column, line.column);
            if self.mode != Mode::Tagged {
                paragraph.other_indent = line.column;
            }
        }
        paragraph.line_count += 1;
        while !line.is_at_end() {
            let word = line.take(1 + line.text[1..].iter().take_while(|&&byte| !is_space(byte)).count());
            let word_end = line.column;
            paragraph.uses_tabs |= line.skip_blanks();
            paragraph.add_word(word, (!line.is_at_end()).then_some(line.column - word_end), out)?;
        }
        Ok(())
    }

    /// For a line that is empty or lacks the prefix.
    fn copy_line(&self, line: &Line, uses_tabs: bool, out: &mut Writer) -> Result<()> {
        let margin = line.column - line.prefix_column;
        if margin > 0 || !line.is_at_end() {
            let prefix = &self.prefix[..margin.min(self.prefix.len())];
            write_gap(0, line.prefix_column, uses_tabs, out)?;
            out.write(prefix)?;
            if !line.is_at_end() {
                write_gap(line.prefix_column + prefix.len(), line.column, uses_tabs, out)?;
            } else if line.text.is_empty() && margin >= self.prefix.len() {
                out.write_byte(b'\n')?;
            }
        }
        out.write(line.text)
    }
}

impl<'a> Line<'a> {
    fn is_at_end(&self) -> bool {
        matches!(self.text, [] | [b'\n'])
    }

    fn take(&mut self, length: usize) -> &'a [u8] {
        let taken;
        (taken, self.text) = self.text.split_at(length);
        self.column += length;
        taken
    }

    /// Says whether there was a tab among them.
    fn skip_blanks(&mut self) -> bool {
        let mut has_tab = false;
        while let [blank @ (b' ' | b'\t'), rest @ ..] = self.text {
            has_tab |= *blank == b'\t';
            self.column = if *blank == b'\t' { (self.column + 1).next_multiple_of(TAB_WIDTH) } else { self.column + 1 };
            self.text = rest;
        }
        has_tab
    }
}

/// Moves the output from one column to another.
fn write_gap(mut from: usize, to: usize, uses_tabs: bool, out: &mut Writer) -> Result<()> {
    let last_stop = to / TAB_WIDTH * TAB_WIDTH;
    if uses_tabs && from + 1 < last_stop {
        out.write_repeated(b'\t', to / TAB_WIDTH - from / TAB_WIDTH)?;
        from = last_stop;
    }
    out.write_repeated(b' ', to.saturating_sub(from))
}
