//! `dos2unix` and `unix2dos`.

use bstr::ByteSlice;
use memchr::{memchr_iter, memchr2_iter};
use tenantbox_command::fs::{self, Metadata};
use tenantbox_command::{
    Args, Bytes, Context, Errno, Error, OpenOptions, Reader, Result, Status, Stream, Usage, Writer,
};

use crate::iconv::charset::Charset;
use crate::iconv::{Converter, OnFault};
use crate::shared::random::Random;

static USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]... | -n INPUT OUTPUT...",
    "Convert the line endings of each file in place, or of standard input. UTF-16 with a mark becomes UTF-8.",
    &[
        ("-n, --newfile", "take the operands in pairs, and write each first to its second"),
        ("-o, --oldfile", "convert in place (the default)"),
        ("-i[FLAGS], --info[=FLAGS]", "only count the endings; FLAGS are any of d, u, m, b, t, h and c"),
        ("-q, --quiet", "print no messages"),
        ("-k, --keepdate", "keep the time of the last change"),
        ("-f, --force", "convert binary files too"),
        ("-s, --safe", "skip binary files (the default)"),
        ("-b, --keep-bom", "keep a byte order mark (the default of unix2dos)"),
        ("-r, --remove-bom", "drop a byte order mark (the default of dos2unix)"),
        ("-m, --add-bom", "write a byte order mark"),
        ("-F, --follow-symlink", "convert the target of a symbolic link"),
    ],
);

const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Unix,
    Dos,
}

pub fn to_unix(context: &mut Context) -> Result<Status> {
    run(context, Format::Unix)
}

pub fn to_dos(context: &mut Context) -> Result<Status> {
    run(context, Format::Dos)
}

/// A file's content as UTF-8 or bytes, without its byte order mark.
struct Text {
    body: Bytes,
    marked_as: Option<&'static str>,
}

struct Job<'a> {
    args: Args<'a>,
    format: Format,
}

fn run(context: &mut Context, format: Format) -> Result<Status> {
    let job = Job { args: context.parse(&USAGE)?, format };
    if job.args.value("-i").is_some_and(|flags| flags.contains(&b'h')) {
        job.write_info(["DOS", "UNIX", "MAC", "BOM", "TXTBIN"].map(String::from), b"FILE", &mut context.stdout)?;
    }
    if job.args.operands.is_empty() {
        return job.convert_stdin(context);
    }
    let mut status = 0;
    let takes_pairs = job.args.last_of(&["-n", "-o"]) == Some("-n");
    for names in job.args.operands.chunks(if takes_pairs { 2 } else { 1 }) {
        let (source, target) = (names[0], names.get(1).copied());
        if takes_pairs && target.is_none() {
            return Err(Error::failed(format_args!(
                "target of file {} not specified in new-file mode",
                source.as_bstr()
            )));
        }
        if let Err(error) = job.convert_file(context, source, target) {
            let errno = error.errno()?;
            job.say(context, format!("{}: {errno}", source.as_bstr()));
            job.say(
                context,
                match errno {
                    Errno::NotFound => format!("Skipping {}, not a regular file.", source.as_bstr()),
                    _ => format!("problems converting file {}", source.as_bstr()),
                },
            );
            // The original exits with the number of the error.
            status = if errno == Errno::NotFound { 2 } else { 13 };
        }
    }
    Ok(if job.args.has("-q") { 0 } else { status })
}

impl Text {
    fn read(context: &Context, mut reader: Reader) -> Result<Self> {
        let all = reader.read_to_end()?;
        let is_big_endian = match all[..] {
            [0xff, 0xfe, ..] => false,
            [0xfe, 0xff, ..] => true,
            _ if all.starts_with(UTF8_MARK) => return Ok(Self { body: all.slice(3..), marked_as: Some("UTF-8") }),
            _ => return Ok(Self { body: all, marked_as: None }),
        };
        let from = Charset::utf16(is_big_endian);
        let (decoded, sink) = Stream::capture(context.budget);
        let mut writer = Writer::new(sink, context.budget);
        Converter { from, to: Charset::Utf8, transliterates: false, on_fault: OnFault::Stop }
            .copy(&mut Reader::new(Stream::from_bytes(all.slice(2..)), context.budget), &mut writer)?;
        writer.flush()?;
        drop(writer);
        let body = Reader::new(decoded, context.budget).read_to_end()?;
        Ok(Self { body, marked_as: Some(if is_big_endian { "UTF-16BE" } else { "UTF-16LE" }) })
    }

    fn first_binary_byte(&self) -> Option<usize> {
        self.body.iter().position(|byte| *byte < b' ' && !b"\t\n\x0c\r".contains(byte))
    }
}

impl Job<'_> {
    fn say(&self, context: &mut Context, message: String) {
        if !self.args.has("-q") {
            context.warn(message);
        }
    }

    fn convert_stdin(&self, context: &mut Context) -> Result<Status> {
        let text = Text::read(context, context.stdin())?;
        if self.args.has("-i") {
            self.describe(&text, b"", &mut context.stdout)?;
        } else if self.refuses_as_binary(context, &text, b"stdin") {
            return Ok(1);
        } else {
            self.write(&text, &mut context.stdout)?;
        }
        Ok(0)
    }

    fn convert_file(&self, context: &mut Context, source: &[u8], target: Option<&[u8]>) -> Result<()> {
        let (metadata, name) = (context.files.stat(source)?, source.as_bstr());
        let changes_link = target.is_none() && !self.args.has("-i") && context.files.lstat(source)?.is_symlink();
        if changes_link && !self.args.has("-F") {
            self.say(context, format!("Skipping symbolic link {name}."));
            return Ok(());
        }
        if !metadata.is_file() {
            self.say(context, format!("Skipping {name}, not a regular file."));
            return Ok(());
        }
        let text = Text::read(context, context.open_reader(source, OpenOptions::READ)?)?;
        if self.args.has("-i") {
            return self.describe(&text, source, &mut context.stdout);
        }
        if self.refuses_as_binary(context, &text, source) {
            return Ok(());
        }
        let path = if changes_link { context.files.realpath(source)? } else { target.unwrap_or(source).to_vec() };
        self.replace(context, &path, &text, &metadata)?;
        let wide = text.marked_as.filter(|&encoding| encoding != "UTF-8");
        let (from, to) = wide.map_or((String::new(), ""), |encoding| (format!("{encoding} "), "UTF-8 "));
        let how = target.map_or(format!("to {to}"), |target| format!("to {to}file {} in ", target.as_bstr()));
        let format = if self.format == Format::Unix { "Unix" } else { "DOS" };
        self.say(context, format!("converting {from}file {name} {how}{format} format..."));
        Ok(())
    }

    /// Writes beside `path` first, so that a failure loses nothing.
    fn replace(&self, context: &Context, path: &[u8], text: &Text, original: &Metadata) -> Result<()> {
        let name = format!("d2utmp{:x}", Random::new(context, None)?.salt()?);
        let (files, draft) = (context.files, fs::path::join(fs::path::dirname(path), name.as_bytes()));
        let mut out = context.open_writer(&draft, OpenOptions::CREATE_NEW)?;
        let outcome = self.write(text, &mut out).and_then(|()| out.flush()).and_then(|()| {
            files.chmod(&draft, original.mode)?;
            if self.args.has("-k") {
                files.set_times(&draft, Some(original.accessed), Some(original.modified), true)?;
            }
            Ok(files.rename(&draft, path)?)
        });
        outcome.inspect_err(|_| _ = files.unlink(&draft))
    }

    fn refuses_as_binary(&self, context: &mut Context, text: &Text, name: &[u8]) -> bool {
        let is_forced = self.args.last_of(&["-f", "-s"]) == Some("-f");
        let Some(at) = text.first_binary_byte().filter(|_| !is_forced) else { return false };
        let line = memchr_iter(b'\n', &text.body[..at]).count() + 1;
        self.say(context, format!("Binary symbol 0x{:02X} found at line {line}", text.body[at]));
        self.say(context, format!("Skipping binary file {}", name.as_bstr()));
        true
    }

    fn write(&self, text: &Text, out: &mut Writer) -> Result<()> {
        let keeps_mark = self.args.last_of(&["-b", "-r"]).map_or(self.format == Format::Dos, |option| option == "-b");
        if self.args.has("-m") || keeps_mark && text.marked_as.is_some() {
            out.write(UTF8_MARK)?;
        }
        for line in text.body.lines_with_terminator() {
            match line.strip_suffix(b"\n") {
                Some(line) => {
                    out.write(line.strip_suffix(b"\r").unwrap_or(line))?;
                    out.write(if self.format == Format::Dos { b"\r\n" } else { b"\n" })?;
                }
                None => out.write(line)?,
            }
        }
        Ok(())
    }

    fn describe(&self, text: &Text, name: &[u8], out: &mut Writer) -> Result<()> {
        let dos = text.body.find_iter("\r\n").count();
        let unix = memchr_iter(b'\n', &text.body).count() - dos;
        let mac = memchr2_iter(b'\r', b'\n', &text.body).count() - 2 * dos - unix;
        let is_binary = text.first_binary_byte().is_some();
        let would_change =
            (if self.format == Format::Unix { dos } else { unix }) > 0 && (!is_binary || self.args.has("-f"));
        if !would_change && self.args.value("-i").is_some_and(|flags| flags.contains(&b'c')) {
            return Ok(());
        }
        let (mark, kind) = (text.marked_as.unwrap_or("no_bom"), if is_binary { "binary" } else { "text" });
        self.write_info([dos.to_string(), unix.to_string(), mac.to_string(), mark.into(), kind.into()], name, out)
    }

    fn write_info(&self, [dos, unix, mac, mark, kind]: [String; 5], name: &[u8], out: &mut Writer) -> Result<()> {
        let flags = self.args.value("-i").unwrap_or_default();
        let shows_all = flags.find_byteset("dumbtc").is_none();
        let cells =
            [format!("{dos:>6}"), format!("{unix:>6}"), format!("{mac:>6}"), format!("{mark:8}"), format!("{kind:6}")];
        let mut gap = "";
        for (cell, _) in cells.iter().zip(b"dumbt").filter(|(_, flag)| shows_all || flags.contains(flag)) {
            gap = "  ";
            write!(out, "{gap}{cell}")?;
        }
        out.write(if name.is_empty() { b"" } else { gap.as_bytes() })?;
        out.write_line(name)
    }
}
