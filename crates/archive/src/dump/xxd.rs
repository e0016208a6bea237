//! `xxd`.

mod revert;

use std::io::{SeekFrom, Write};

use bstr::ByteSlice;
use tenantbox_command::{Args, Context, Errno, Error, OpenOptions, Result, Status, Usage, Writer};

use super::blocks::Input;
use super::{parse_count, printable_or_dot};

static USAGE: Usage = Usage::new(
    "[OPTION]... [INPUT [OUTPUT]]",
    "Print a file in hexadecimal, or turn such a dump back into bytes.",
    &[
        ("-p", "only the digits"),
        ("-r", "turn a dump back into bytes; with -p, one of only digits"),
        ("-i", "an array in C"),
        ("-n NAME", "with -i, the array's name"),
        ("-C", "with -i, the name in capitals"),
        ("-b", "binary digits"),
        ("-e", "little-endian groups"),
        ("-u", "digits in capitals"),
        ("-d", "offsets in decimal"),
        ("-a", "shorten a run of lines of zeros to *"),
        ("-c N", "N bytes to a line"),
        ("-g N", "N bytes to a group"),
        ("-l N", "stop after N bytes"),
        ("-s N", "start after N bytes, or N before the end if it is negative"),
        ("-o N", "add N to the offsets"),
    ],
);

const MOST_COLUMNS: usize = 256;

struct Layout {
    columns: usize,
    group: usize,
    digits: &'static [u8; 16],
    is_binary: bool,
    is_little_endian: bool,
    has_decimal_offsets: bool,
}

pub fn xxd(context: &mut Context) -> Result<Status> {
    let words = respell(context.args);
    let args = context.parse_from(&USAGE, &words)?;
    let (source, target) = match args.operands[..] {
        [] => (b"-".as_slice(), b"-".as_slice()),
        [source] => (source, b"-".as_slice()),
        [source, target] => (source, target),
        _ => return Err(Error::usage("too many files")),
    };
    let layout = Layout::parse(&args)?;
    let mut reader = context.open_input(source).map_err(|errno| give_up(context, source, errno, 2))?;
    if target != b"-" {
        // A dump that is turned back patches the file.
        let options = OpenOptions { truncate: !args.has("-r"), ..OpenOptions::WRITE };
        context.stdout = context.open_writer(target, options).map_err(|errno| give_up(context, target, errno, 3))?;
    }
    if let Err(error) = reader.peek() {
        context.warn(error.errno()?);
        return Ok(2);
    }
    let start = number(&args, "-s")?.unwrap_or(0);
    if args.has("-r") {
        return match args.last_of(&["-p", "-i", "-b", "-e"]) {
            None => revert::dump(context, &mut reader, layout.columns, start),
            Some("-p") => revert::plain(context, &mut reader),
            Some(_) => Err(give_up_with(context, "Sorry, cannot revert this type of hexdump", 255)),
        };
    }
    let size = reader.stream().file().map(|file| file.metadata()).transpose()?.map(|metadata| metadata.size);
    let offset = if start < 0 { size.and_then(|size| size.checked_add_signed(start)) } else { Some(start as u64) };
    let limit = number(&args, "-l")?.and_then(|limit| limit.try_into().ok());
    if start < 0 {
        _ = reader.seek(SeekFrom::Start(0));
    }
    let mut input = Input::from_reader(source, reader, limit);
    input.skip_to(context, offset.unwrap_or(0))?;
    if offset.is_none_or(|offset| size.is_none() && input.offset < offset) {
        return Err(give_up_with(context, "Sorry, cannot seek.", 4));
    }
    match args.last_of(&["-p", "-i", "-b", "-e"]) {
        Some("-p") => layout.print_plain(context, &mut input)?,
        Some("-i") => layout.print_array(context, &mut input, array_name(&args, source))?,
        _ => layout.print_lines(context, &mut input, number(&args, "-o")?.unwrap_or(0), args.has("-a"))?,
    }
    Ok(0)
}

/// xxd goes by the first letter of an option, so `-ps`, `-plain` and `--plain` are all `-p`.
fn respell(words: &[Vec<u8>]) -> Vec<Vec<u8>> {
    const SPELLINGS: &str =
        "autoskip bits cols groupsize include len name offset plain postscript ps revert seek upper";
    let respell = |word: &Vec<u8>| {
        let name = word.strip_prefix(b"--").or(word.strip_prefix(b"-"));
        match name {
            Some(b"capitalize") => b"-C".to_vec(),
            Some(name) if SPELLINGS.as_bytes().fields().any(|spelling| spelling == name) => vec![b'-', name[0]],
            _ => word.clone(),
        }
    };
    words.iter().map(respell).collect()
}

fn give_up(context: &mut Context, path: &[u8], cause: Errno, status: Status) -> Error {
    give_up_with(context, &format!("{}: {cause}", path.as_bstr()), status)
}

fn give_up_with(context: &mut Context, message: &str, status: Status) -> Error {
    context.warn(message);
    Error::Exit(status)
}

fn number(args: &Args, option: &str) -> Result<Option<i64>> {
    let Some(text) = args.value(option) else { return Ok(None) };
    let unsigned = text.trim_start_with(|sign| sign == '+' || sign == '-');
    let size = parse_count(unsigned).ok().and_then(|size| i64::try_from(size).ok());
    let size = size.ok_or_else(|| Error::usage(format_args!("invalid number '{}' for {option}", text.as_bstr())))?;
    Ok(Some(if text.contains(&b'-') { -size } else { size }))
}

/// The names of the array and of its length.
fn array_name(args: &Args, source: &[u8]) -> Option<[String; 2]> {
    let given = args.value("-n").or((source != b"-").then_some(source))?;
    let mut name = String::from(if given.first().is_some_and(u8::is_ascii_digit) { "__" } else { "" });
    name.extend(given.iter().map(|&byte| if byte.is_ascii_alphanumeric() { char::from(byte) } else { '_' }));
    Some([name.clone(), name + "_len"].map(|name| if args.has("-C") { name.to_ascii_uppercase() } else { name }))
}

impl Layout {
    fn parse(args: &Args) -> Result<Self> {
        let style = args.last_of(&["-p", "-i", "-b", "-e"]);
        let (usual_columns, usual_group) = match style {
            Some("-p") => (30, 0),
            Some("-i") => (12, 0),
            Some("-b") => (6, 1),
            Some(_) => (16, 4),
            None => (16, 2),
        };
        let columns = match number(args, "-c")? {
            Some(0) if style == Some("-p") => usize::MAX,
            None | Some(0) => usual_columns,
            Some(columns @ 1..) if columns as usize <= MOST_COLUMNS || usual_group == 0 => columns as usize,
            Some(_) => return Err(Error::failed(format_args!("invalid number of columns (max. {MOST_COLUMNS})."))),
        };
        let group = number(args, "-g")?.and_then(|group| usize::try_from(group).ok()).unwrap_or(usual_group);
        if style == Some("-e") && group > 0 && !group.is_power_of_two() {
            return Err(Error::failed("number of octets per group must be a power of 2 with -e."));
        }
        Ok(Self {
            columns,
            group: if (1..columns).contains(&group) { group } else { columns },
            digits: if args.has("-u") { b"0123456789ABCDEF" } else { b"0123456789abcdef" },
            is_binary: style == Some("-b"),
            is_little_endian: style == Some("-e"),
            has_decimal_offsets: args.has("-d"),
        })
    }

    fn hex(&self, byte: u8) -> [u8; 2] {
        [byte >> 4, byte & 15].map(|digit| self.digits[usize::from(digit)])
    }

    /// Writes each byte with `item`, which is told its column. Ends the last line, and returns how many bytes there were.
    fn print_items(
        &self,
        context: &mut Context,
        input: &mut Input,
        line_end: &[u8],
        item: impl Fn(&mut Writer, usize, u8) -> Result<()>,
    ) -> Result<u64> {
        let start = input.offset;
        let mut column = 0;
        let mut block = [0; 4096];
        while let length @ 1.. = input.fill(context, &mut block)? {
            for &byte in &block[..length] {
                if column == self.columns {
                    context.stdout.write(line_end)?;
                    column = 0;
                }
                item(&mut context.stdout, column, byte)?;
                column += 1;
            }
        }
        context.stdout.write_repeated(b'\n', column.min(1))?;
        Ok(input.offset - start)
    }

    fn print_plain(&self, context: &mut Context, input: &mut Input) -> Result<()> {
        self.print_items(context, input, b"\n", |output, _, byte| output.write(&self.hex(byte))).map(drop)
    }

    fn print_array(&self, context: &mut Context, input: &mut Input, names: Option<[String; 2]>) -> Result<()> {
        if let Some([array, _]) = &names {
            writeln!(context.stdout, "unsigned char {array}[] = {{")?;
        }
        let marker = if self.digits.contains(&b'A') { b'X' } else { b'x' };
        let count = self.print_items(context, input, b",\n", |output, column, byte| {
            output.write(&[if column == 0 { b' ' } else { b',' }, b' ', b'0', marker])?;
            output.write(&self.hex(byte))
        })?;
        names.map_or(Ok(()), |[_, length]| writeln!(context.stdout, "}};\nunsigned int {length} = {count};"))
    }

    fn print_lines(&self, context: &mut Context, input: &mut Input, added: i64, skips_zeros: bool) -> Result<()> {
        let zeros = vec![0; self.columns];
        let mut line = Vec::new();
        let mut print = |output: &mut Writer, offset: u64, bytes: &[u8]| {
            self.render(&mut line, offset.wrapping_add_signed(added), bytes);
            output.write(&line)
        };
        // Of a run of lines of zeros, the first is shown. The rest are held back, and become a `*` if there are several.
        let mut run = 0u64;
        let columns = self.columns as u64;
        input.for_each_block(context, self.columns, false, |context, offset, block, length| {
            let previous_run = run;
            run = if skips_zeros && block[..length] == zeros { run + 1 } else { 0 };
            match (run, previous_run) {
                (2.., _) => return Ok(()),
                (0, 2) => print(&mut context.stdout, offset - columns, &zeros)?,
                (0, 3..) => context.stdout.write(b"*\n")?,
                _ => {}
            }
            print(&mut context.stdout, offset, &block[..length])
        })?;
        // The very last line is always shown, so that the dump tells the size.
        match run {
            ..2 => return Ok(()),
            2 => {}
            3 => print(&mut context.stdout, input.offset - 2 * columns, &zeros)?,
            _ => context.stdout.write(b"*\n")?,
        }
        print(&mut context.stdout, input.offset - columns, &zeros)
    }

    fn render(&self, line: &mut Vec<u8>, offset: u64, bytes: &[u8]) {
        line.clear();
        _ = if self.has_decimal_offsets { write!(line, "{offset:08}: ") } else { write!(line, "{offset:08x}: ") };
        let start = line.len();
        let byte_width = if self.is_binary { 8 } else { 2 };
        let group_width = self.group * byte_width + 1;
        let filled_columns =
            if self.is_little_endian { self.columns.next_multiple_of(self.group) } else { self.columns };
        line.resize(start + (group_width * filled_columns - 1) / self.group + 2, b' ');
        for (group, cells) in bytes.chunks(self.group).zip(line[start..].chunks_mut(group_width)) {
            for (index, &byte) in group.iter().enumerate() {
                let place = if self.is_little_endian { self.group - 1 - index } else { index };
                let cell = &mut cells[place * byte_width..][..byte_width];
                if self.is_binary {
                    cell.copy_from_slice(&[7, 6, 5, 4, 3, 2, 1, 0].map(|bit| b'0' + (byte >> bit & 1)));
                } else {
                    cell.copy_from_slice(&self.hex(byte));
                }
            }
        }
        line.extend(bytes.iter().copied().map(printable_or_dot));
        line.push(b'\n');
    }
}
