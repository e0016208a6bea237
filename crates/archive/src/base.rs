//! `base64`, `base32` and `basenc`: the encodings of RFC 4648.

use tenantbox_command::{Args, Context, Error, Reader, Result, Status, Usage, Writer, quote};

use crate::parse_integer;

const SUMMARY: &str = "Encode or decode FILE, or standard input.";
const OPTIONS: [(&str, &str); 8] = [
    ("-d, --decode", "decode"),
    ("-i, --ignore-garbage", "when decoding, pass over what is not in the alphabet"),
    ("-w, --wrap=COLUMNS", "end a line after COLUMNS, instead of 76; 0 is never"),
    ("--base64", "as base64 does"),
    ("--base64url", "with - and _ in place of + and /"),
    ("--base32", "as base32 does"),
    ("--base32hex", "with the digits 0 to V"),
    ("--base16", "in hexadecimal"),
];

static ONE_ENCODING: Usage = Usage::new("[OPTION]... [FILE]", SUMMARY, OPTIONS.split_at(3).0);
static BASENC: Usage = Usage::new("ENCODING [OPTION]... [FILE]", SUMMARY, &OPTIONS);

const BASE64: Encoding<3, 4> =
    Encoding { alphabet: b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/" };
const BASE64_URL: Encoding<3, 4> =
    Encoding { alphabet: b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_" };
const BASE32: Encoding<5, 8> = Encoding { alphabet: b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567" };
const BASE32_HEX: Encoding<5, 8> = Encoding { alphabet: b"0123456789ABCDEFGHIJKLMNOPQRSTUV" };
const BASE16: Encoding<1, 2> = Encoding { alphabet: b"0123456789ABCDEF" };

const NOT_A_DIGIT: u8 = 0xff;

/// An encoding that writes each group of `BYTES` bytes as `DIGITS` digits.
struct Encoding<const BYTES: usize, const DIGITS: usize> {
    alphabet: &'static [u8],
}

pub fn base64(context: &mut Context) -> Result<Status> {
    BASE64.run(&context.parse(&ONE_ENCODING)?, context)
}

pub fn base32(context: &mut Context) -> Result<Status> {
    BASE32.run(&context.parse(&ONE_ENCODING)?, context)
}

pub fn basenc(context: &mut Context) -> Result<Status> {
    let args = context.parse(&BASENC)?;
    match args.options().map(|(name, _)| name).rfind(|name| name.starts_with("--base")) {
        Some("--base64") => BASE64.run(&args, context),
        Some("--base64url") => BASE64_URL.run(&args, context),
        Some("--base32") => BASE32.run(&args, context),
        Some("--base32hex") => BASE32_HEX.run(&args, context),
        Some(_) => BASE16.run(&args, context),
        None => Err(Error::usage("missing encoding type")),
    }
}

impl<const BYTES: usize, const DIGITS: usize> Encoding<BYTES, DIGITS> {
    const BITS: usize = 8 * BYTES / DIGITS;

    fn run(&self, args: &Args, context: &mut Context) -> Result<Status> {
        let wrap = args.value("-w").unwrap_or(b"76");
        let columns = parse_integer(wrap)
            .ok_or_else(|| Error::failed(format_args!("invalid wrap size: {}", quote::curly(wrap))))?;
        args.limit_operands(1)?;
        let path = args.operands.first().copied().unwrap_or(b"-");
        let mut reader = context.open_input(path).map_err(|errno| Error::from(errno).about(quote::if_needed(path)))?;
        let outcome = if args.has("-d") {
            self.decode(&mut reader, &mut context.stdout, args.has("-i"))
        } else {
            self.encode(&mut reader, &mut Wrapped { output: &mut context.stdout, columns, column: 0 })
        };
        outcome.map_err(|error| error.about("read error")).and(Ok(0))
    }

    fn encode_group(&self, group: &[u8; BYTES]) -> [u8; DIGITS] {
        let bits = group.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let alphabet = &self.alphabet[..1 << Self::BITS];
        std::array::from_fn(|index| alphabet[(bits >> (Self::BITS * (DIGITS - 1 - index))) as usize % alphabet.len()])
    }

    fn encode(&self, reader: &mut Reader, output: &mut Wrapped) -> Result<()> {
        let (mut pending, mut digits) = (Vec::new(), Vec::new());
        while let Some(chunk) = reader.chunk()? {
            for piece in chunk.chunks(48 << 10) {
                pending.extend_from_slice(piece);
                let (groups, _) = pending.as_chunks();
                digits.clear();
                digits.extend(groups.iter().map(|group| self.encode_group(group)));
                output.write(digits.as_flattened())?;
                pending.drain(..digits.len() * BYTES);
            }
        }
        if !pending.is_empty() {
            let mut last = self.encode_group(&std::array::from_fn(|index| pending.get(index).copied().unwrap_or(0)));
            last[(8 * pending.len()).div_ceil(Self::BITS)..].fill(b'=');
            output.write(&last)?;
        }
        output.finish()
    }

    /// `None` unless all of the group are digits.
    fn decode_group(group: &[u8; DIGITS], values: &[u8; 256]) -> Option<[u8; BYTES]> {
        let digits = group.map(|digit| values[usize::from(digit)]);
        let bits = digits.iter().fold(0, |bits, &digit| bits << Self::BITS | u64::from(digit));
        let is_whole = digits.iter().fold(0, |all, digit| all | digit) != NOT_A_DIGIT;
        is_whole.then(|| std::array::from_fn(|index| (bits >> (8 * (BYTES - 1 - index))) as u8))
    }

    /// Writes the bytes that come before a fault, as GNU does.
    fn decode(&self, reader: &mut Reader, output: &mut Writer, ignores_garbage: bool) -> Result<()> {
        let invalid = || Error::failed("invalid input");
        let mut values = [NOT_A_DIGIT; 256];
        self.alphabet.iter().zip(0..).for_each(|(&digit, value)| values[usize::from(digit)] = value);
        // Within the current group: the digits and `=` seen, and the bits not yet written.
        let (mut place, mut is_padded, mut bits, mut bit_count) = (0, false, 0u32, 0);
        while let Some(chunk) = reader.chunk()? {
            let mut rest = &chunk[..];
            loop {
                while place == 0
                    && let Some((group, after)) = rest.split_first_chunk()
                    && let Some(bytes) = Self::decode_group(group, &values)
                {
                    output.write(&bytes)?;
                    rest = after;
                }
                let Some(&byte) = rest.split_off_first() else { break };
                match values[usize::from(byte)] {
                    NOT_A_DIGIT if byte == b'=' && place > 0 && bit_count < Self::BITS => is_padded = true,
                    NOT_A_DIGIT if byte == b'\n' || (ignores_garbage && byte != b'=') => continue,
                    NOT_A_DIGIT => return Err(invalid()),
                    _ if is_padded => return Err(invalid()),
                    value => {
                        bits = bits << Self::BITS | u32::from(value);
                        bit_count += Self::BITS;
                        if bit_count >= 8 {
                            bit_count -= 8;
                            output.write_byte((bits >> bit_count) as u8)?;
                        }
                    }
                }
                place += 1;
                if place == DIGITS {
                    (place, is_padded, bit_count) = (0, false, 0);
                }
            }
        }
        if place == 0 { Ok(()) } else { Err(invalid()) }
    }
}

struct Wrapped<'a> {
    output: &'a mut Writer,
    /// 0 for one endless line.
    columns: usize,
    column: usize,
}

impl Wrapped<'_> {
    fn write(&mut self, mut digits: &[u8]) -> Result<()> {
        if self.columns == 0 {
            return self.output.write(digits);
        }
        while let Some((line, rest)) = digits.split_at_checked(self.columns - self.column) {
            self.output.write_line(line)?;
            (digits, self.column) = (rest, 0);
        }
        self.column += digits.len();
        self.output.write(digits)
    }

    fn finish(&mut self) -> Result<()> {
        if self.column > 0 { self.output.write_byte(b'\n') } else { Ok(()) }
    }
}
