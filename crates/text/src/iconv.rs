pub mod charset;
mod transliterate;

use bstr::ByteSlice;
use tenantbox_command::{Context, Error, OpenOptions, Reader, Result, Status, Stream, Usage, Writer};

use self::charset::{BYTE_ORDER_MARK, Charset, Decoded};
use crate::shared::input;

static USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Convert text from one encoding to another. Both are UTF-8 unless given.\n\
     After the target, //TRANSLIT approximates what it lacks, and //IGNORE drops it.",
    &[
        ("-f, --from-code=NAME", "the encoding of the input"),
        ("-t, --to-code=NAME", "the encoding of the output"),
        ("-c", "drop what is invalid or cannot be converted"),
        ("-o, --output=FILE", "write to FILE"),
        ("-l, --list", "list the encodings"),
        ("-s, --silent", "has no effect"),
    ],
);

const PIECE_BYTES: usize = 16 << 10;

/// What to do with bytes that are invalid, or a character that the target lacks.
#[derive(Clone, Copy, PartialEq)]
pub enum OnFault {
    Stop,
    /// `//IGNORE`
    DropAndReport,
    /// `-c`
    Drop,
}

#[derive(Clone)]
pub struct Converter {
    pub from: Charset,
    pub to: Charset,
    pub transliterates: bool,
    pub on_fault: OnFault,
}

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    if args.has("-l") {
        return charset::NAMES.split(' ').try_for_each(|name| writeln!(context.stdout, "{name}//")).map(|()| 0);
    }
    let [from, to] = ["-f", "-t"].map(|option| args.value(option).unwrap_or_default());
    let has_suffix = |suffix| to.to_ascii_uppercase().contains_str(suffix);
    let converter = Converter {
        from: find_charset(context, from)?,
        to: find_charset(context, to)?,
        transliterates: has_suffix("TRANSLIT"),
        on_fault: match (args.has("-c"), has_suffix("IGNORE")) {
            (true, _) => OnFault::Drop,
            (false, true) => OnFault::DropAndReport,
            (false, false) => OnFault::Stop,
        },
    };
    let mut output = args.value("-o").filter(|&path| path != b"-");
    for operand in input::or_stdin(&args.operands) {
        match context.open_input(operand) {
            Ok(reader) => convert_input(context, converter.clone(), reader, output.take())
                .map_err(|error| error.about("error while reading the input"))?,
            Err(errno) => context.fail(format_args!("cannot open input file `{}': {errno}", operand.as_bstr())),
        }
    }
    Ok(0)
}

fn find_charset(context: &Context, spelling: &[u8]) -> Result<Charset> {
    let name = match spelling.split_str("/").next().unwrap_or_default() {
        b"" if context.env.is_utf8() => b"UTF-8",
        b"" => b"ASCII",
        name => name,
    };
    Charset::named(name).ok_or_else(|| {
        Error::failed(format_args!("failed to start conversion processing: `{}' is not supported", name.as_bstr()))
    })
}

fn convert_input(context: &mut Context, converter: Converter, mut reader: Reader, output: Option<&[u8]>) -> Result<()> {
    if let Some(path) = output {
        // The output may be this very file.
        reader = Reader::new(Stream::from_bytes(reader.read_to_end()?), context.budget);
        let opened = context.open_writer(path, OpenOptions::WRITE);
        context.stdout = opened.map_err(|errno| Error::from(errno).about("cannot open output file"))?;
    }
    converter.copy(&mut reader, &mut context.stdout)
}

impl Converter {
    pub fn copy(mut self, reader: &mut Reader, out: &mut Writer) -> Result<()> {
        let (mut pending, mut converted) = (Vec::new(), Vec::new());
        let (mut position, mut has_dropped) = (0, false);
        let illegal = |position| Error::failed(format_args!("illegal input sequence at position {position}"));
        if self.to.has_mark() && !reader.peek()?.is_empty() {
            self.to.encode(BYTE_ORDER_MARK, &mut converted);
        }
        while let piece @ [_, ..] = reader.peek()? {
            let length = piece.len().min(PIECE_BYTES);
            pending.extend_from_slice(&piece[..length]);
            reader.advance(length);
            let mark = if position == 0 { self.from.read_mark(&pending) } else { 0 };
            let used = mark + self.convert(&pending[mark..], &mut converted, &mut has_dropped);
            out.write(&converted)?;
            converted.clear();
            pending.drain(..used);
            position += used;
            if has_dropped && self.on_fault == OnFault::Stop {
                return Err(illegal(position));
            }
        }
        if !pending.is_empty() {
            return Err(Error::failed("incomplete character or shift sequence at end of buffer"));
        }
        if has_dropped && self.on_fault == OnFault::DropAndReport { Err(illegal(position)) } else { Ok(()) }
    }

    /// Returns how much of `text` it used: all but an incomplete character, or all before a fault that stops it.
    fn convert(&self, text: &[u8], converted: &mut Vec<u8>, has_fault: &mut bool) -> usize {
        let mut used = 0;
        loop {
            if self.from.extends_ascii() && text.get(used).is_some_and(u8::is_ascii) {
                let end = text[used..].find_non_ascii_byte().map_or(text.len(), |length| used + length);
                self.to.encode_ascii(&text[used..end], converted);
                used = end;
            }
            used += match self.from.decode(&text[used..]) {
                Decoded::Character(character, length) if self.encode(character, converted) => length,
                Decoded::Character(_, length) | Decoded::Invalid(length) => {
                    *has_fault = true;
                    if self.on_fault == OnFault::Stop {
                        return used;
                    }
                    length
                }
                Decoded::Incomplete => return used,
            };
        }
    }

    #[inline]
    fn encode(&self, character: char, converted: &mut Vec<u8>) -> bool {
        self.to.encode(character, converted)
            || self.transliterates
                && transliterate::to_ascii(character).iter().all(|&byte| self.to.encode(byte.into(), converted))
    }
}
