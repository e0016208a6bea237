use bstr::ByteSlice;
use tenantbox_command::fs::{self, FileKind, Metadata, Timestamp};
use tenantbox_command::{Context, Error, Result, Status, Usage, quote};
use tenantbox_format::number::{Directive, Spec};

use crate::arguments::require_operand;
use crate::attributes::{
    BLOCK_BYTES, LONGEST_NAME, allocated_bytes, device_numbers, kind_name, mode_letters, owner_name,
};
use crate::clock::{Clock, FULL_ISO, NANOSECONDS};
use crate::df::{MOST_INODES, file_system_type};
use crate::escape;
use crate::report::{Explain, for_each};

const USAGE: Usage = Usage::new(
    "[OPTION]... FILE...",
    "Show the metadata of files. In FORMAT, %n is the name, %s the size, %F the kind, %a and %A the mode,\n\
     %U the owner, %h the links, %i the inode, and %y and %Y the time of modification.",
    &[
        ("-L, --dereference", "follow symlinks"),
        ("-f, --file-system", "describe the file system that holds each file"),
        ("-c, --format=FORMAT", "print FORMAT and a newline for each file"),
        ("--printf=FORMAT", "print FORMAT, with backslash escapes and no added newline"),
        ("-t, --terse", "print all on one line"),
    ],
);

const FILE_HEAD: &str =
    "  File: %N\n  Size: %-10s\tBlocks: %-10b IO Block: %-6o %F\nDevice: %Hd,%Ld\tInode: %-11i Links: ";
const FILE_TAIL: &str =
    "\nAccess: (%04a/%10.10A)  Uid: (%5u/%8U)   Gid: (%5g/%8G)\nAccess: %x\nModify: %y\nChange: %z\n Birth: %w\n";
const TERSE_FILE: &str = "%n %s %b %f %u %g %D %i %h %t %T %X %Y %Z %W %o\n";
const FILE_SYSTEM: &str = "  File: \"%n\"\n    ID: %-8i Namelen: %-7l Type: %T\n\
    Block size: %-10s Fundamental block size: %S\nBlocks: Total: %-10b Free: %-10f Available: %a\n\
    Inodes: Total: %-10c Free: %d\n";
const TERSE_FILE_SYSTEM: &str = "%n %i %l %t %s %S %b %f %a %c %d\n";

enum Value {
    Text(Vec<u8>),
    /// With the conversion of `printf` that shows it.
    Number(u8, u64),
    Seconds(Timestamp),
}

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    require_operand(&args, "operand")?;
    let option = args.last_of(&["-c", "--printf"]);
    let given = option.and_then(|option| args.value(option));
    let has_escapes = option == Some("--printf");
    let clock = Clock::new(context.env);
    for_each(context, &args.operands, |context, path| {
        if args.has("-f") {
            let usage = context.files.usage(path).explain("cannot read file system information for", path)?;
            let format = given.unwrap_or(if args.has("-t") { TERSE_FILE_SYSTEM } else { FILE_SYSTEM }.as_bytes());
            print(context, format, has_escapes, |letters| file_system_value(letters, path, &usage))?;
        } else {
            let metadata = look_up(context, path, args.has("-L")).explain("cannot statx", path)?;
            let file = File { files: context.files, clock: &clock, path, metadata, quotes: given.is_some() };
            let default = default_format(&metadata, args.has("-t"));
            print(context, given.unwrap_or(default.as_bytes()), has_escapes, |letters| file.value(letters))?;
        }
        if option == Some("-c") { context.stdout.write_byte(b'\n') } else { Ok(()) }
    })?;
    Ok(0)
}

fn look_up(context: &Context, path: &[u8], follows: bool) -> fs::Result<Metadata> {
    match path {
        b"-" => context.process.stat(b"/dev/stdin"),
        _ if follows => context.process.stat(path),
        _ => context.files.lstat(path),
    }
}

fn default_format(metadata: &Metadata, is_terse: bool) -> String {
    let links = if metadata.kind == FileKind::CharDevice { "%-5h Device type: %Hr,%Lr" } else { "%h" };
    if is_terse { TERSE_FILE.into() } else { [FILE_HEAD, links, FILE_TAIL].concat() }
}

fn print(context: &mut Context, mut format: &[u8], has_escapes: bool, value: impl Fn(&[u8]) -> Value) -> Result<()> {
    let mut field = Vec::new();
    while let Some(start) = format.find_byteset(if has_escapes { &b"%\\"[..] } else { b"%" }) {
        context.stdout.write(&format[..start])?;
        let rest = &format[start + 1..];
        if format[start] == b'\\' {
            format = &rest[print_escape(context, rest)?..];
            continue;
        }
        let flags = rest.find_not_byteset("'-+ #0123456789.").unwrap_or(rest.len());
        let length = if matches!(rest[flags..], [b'H' | b'L', b'd' | b'r', ..]) { 2 } else { 1 };
        let (directive, after) = rest.split_at(rest.len().min(flags + length));
        let mut spec = Directive::parse(&directive[..flags]).spec;
        context.budget.reserve(spec.size_bound())?;
        field.clear();
        match &directive[flags..] {
            b"" | b"%" if flags > 0 => {
                context.warn(format_args!("{}: invalid directive", quote::curly(&[b"%", directive].concat())));
                return Err(Error::Exit(1));
            }
            b"" | b"%" => field.push(b'%'),
            letters => match value(letters) {
                Value::Text(text) => spec.write_bytes(&mut field, &text),
                Value::Number(conversion, number) => spec.write_unsigned(&mut field, conversion, number),
                Value::Seconds(time) => {
                    spec.precision = if directive[..flags].ends_with(b".") { Some(9) } else { spec.precision };
                    write_seconds(spec, time, &mut field);
                }
            },
        }
        context.stdout.write(&field)?;
        format = after;
    }
    context.stdout.write(format)
}

/// Returns how much of `text`, which follows a backslash, was used.
fn print_escape(context: &mut Context, text: &[u8]) -> Result<usize> {
    let known = match text {
        [b'x', digits @ ..] => escape::parse_digits(digits, 16, 2).map(|(byte, length)| (byte, length + 1)),
        [b'e', ..] => Some((0x1b, 1)),
        [b'"', ..] => Some((b'"', 1)),
        _ => escape::parse(text),
    };
    let (byte, length) = known.unwrap_or_else(|| match text.first() {
        Some(&letter) => {
            context.warn(format_args!("warning: unrecognized escape '\\{}'", char::from(letter)));
            (letter, 1)
        }
        None => {
            context.warn("warning: backslash at end of format");
            (b'\\', 0)
        }
    });
    context.stdout.write_byte(byte).map(|()| length)
}

/// The precision counts decimals.
fn write_seconds(spec: Spec, time: Timestamp, field: &mut Vec<u8>) {
    let whole = Spec { precision: None, ..spec };
    let Some(decimals @ 1..) = spec.precision else { return whole.write_signed(field, time.seconds()) };
    let mut digits = format!("{}.", (time.0 / NANOSECONDS).abs()).into_bytes();
    let fraction = format!("{:09}", (time.0 % NANOSECONDS).abs());
    digits.extend(fraction.bytes().chain(std::iter::repeat(b'0')).take(decimals));
    whole.write_digits(field, time.0 < 0, &digits);
}

struct File<'a> {
    files: &'a fs::Files,
    clock: &'a Clock,
    path: &'a [u8],
    metadata: Metadata,
    quotes: bool,
}

impl File<'_> {
    fn value(&self, letters: &[u8]) -> Value {
        let metadata = &self.metadata;
        let decimal = |number| Value::Number(b'u', number);
        let text = |text: &str| Value::Text(text.into());
        let date = |time| Value::Text(self.clock.format(FULL_ISO, time));
        let (major, minor) = device_numbers(self.path, metadata);
        match letters {
            b"a" => Value::Number(b'o', metadata.mode.into()),
            b"A" => text(&mode_letters(metadata)),
            b"b" => decimal(allocated_bytes(metadata) / 512),
            b"B" => decimal(512),
            b"d" => decimal(metadata.device),
            b"Hd" => decimal(metadata.device >> 8),
            b"Ld" => decimal(metadata.device & 0xff),
            b"D" => Value::Number(b'x', metadata.device),
            b"f" => Value::Number(b'x', (kind_bits(metadata.kind) | metadata.mode).into()),
            b"F" => text(kind_name(metadata)),
            b"g" | b"u" => decimal(metadata.owner.into()),
            b"G" | b"U" => text(owner_name(metadata)),
            b"h" => decimal(metadata.links.into()),
            b"i" => decimal(metadata.inode),
            b"m" => text(self.files.usage(self.path).map_or("?", |usage| usage.mount_point)),
            b"n" => Value::Text(self.path.into()),
            b"N" => Value::Text(self.name_and_target()),
            b"o" => decimal(BLOCK_BYTES),
            b"r" => decimal(major << 8 | minor),
            b"Hr" => decimal(major),
            b"Lr" => decimal(minor),
            b"R" => Value::Number(b'x', major << 8 | minor),
            b"s" => decimal(metadata.size),
            b"t" => Value::Number(b'x', major),
            b"T" => Value::Number(b'x', minor),
            b"w" => date(metadata.created),
            b"W" => Value::Seconds(metadata.created),
            b"x" => date(metadata.accessed),
            b"X" => Value::Seconds(metadata.accessed),
            b"y" => date(metadata.modified),
            b"Y" => Value::Seconds(metadata.modified),
            b"z" => date(metadata.changed),
            b"Z" => Value::Seconds(metadata.changed),
            _ => text("?"),
        }
    }

    fn name_and_target(&self) -> Vec<u8> {
        let show = |name: &[u8]| if self.quotes { quote::always(name).into_bytes() } else { name.to_vec() };
        match self.files.read_link(self.path) {
            Ok(target) if self.metadata.is_symlink() => [show(self.path), show(&target)].join(&b" -> "[..]),
            _ => show(self.path),
        }
    }
}

/// The upper bits of `st_mode`.
fn kind_bits(kind: FileKind) -> u32 {
    match kind {
        FileKind::Fifo => 0x1000,
        FileKind::CharDevice => 0x2000,
        FileKind::Directory => 0x4000,
        FileKind::File => 0x8000,
        FileKind::Symlink => 0xa000,
    }
}

fn file_system_value(letters: &[u8], path: &[u8], usage: &fs::Usage) -> Value {
    let decimal = |number| Value::Number(b'u', number);
    match letters {
        b"a" | b"f" => decimal(usage.total_bytes.saturating_sub(usage.used_bytes) / BLOCK_BYTES),
        b"b" => decimal(usage.total_bytes / BLOCK_BYTES),
        b"c" => decimal(MOST_INODES),
        b"d" => decimal(MOST_INODES.saturating_sub(usage.inodes)),
        b"i" | b"t" => decimal(0),
        b"l" => decimal(LONGEST_NAME as u64),
        b"n" => Value::Text(path.into()),
        b"s" | b"S" => decimal(BLOCK_BYTES),
        b"T" => Value::Text(file_system_type(usage).into()),
        _ => Value::Text("?".into()),
    }
}
