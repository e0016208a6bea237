//! Opening the archive, through a compressor if it needs one.

use bstr::ByteSlice;
use tenantbox_command::fs::Metadata;
use tenantbox_command::{Errno, Error, OpenOptions, Reader, Result, Stream, Writer};

use super::header::{Block, Member};
use super::read::Archive;
use super::{Tar, cannot, shown};
use crate::gzip;
use crate::transfer::{self, Filter};

struct Compressor {
    command: &'static str,
    option: &'static str,
    magic: &'static [u8],
    suffixes: &'static [&'static str],
}

const COMPRESSORS: [Compressor; 4] = [
    Compressor { command: "gzip", option: "-z", magic: &gzip::MAGIC, suffixes: &[".gz", ".tgz"] },
    Compressor { command: "bzip2", option: "-j", magic: b"BZh", suffixes: &[".bz2", ".tbz", ".tbz2"] },
    Compressor { command: "xz", option: "-J", magic: b"\xfd7zXZ\0", suffixes: &[".xz", ".txz"] },
    Compressor { command: "zstd", option: "--zstd", magic: b"\x28\xb5\x2f\xfd", suffixes: &[".zst", ".tzst"] },
];

fn by_suffix(path: &[u8]) -> Option<&'static Compressor> {
    COMPRESSORS.iter().find(|compressor| compressor.suffixes.iter().any(|suffix| path.ends_with_str(suffix)))
}

/// The compressor of the archive at `path`, given its first bytes.
fn detect(path: &[u8], start: &[u8]) -> Option<&'static Compressor> {
    let is_plain = |block: &Block| Member::decode(block).is_some() || block.iter().all(|&byte| byte == 0);
    if start.first_chunk().is_some_and(is_plain) {
        return None;
    }
    COMPRESSORS.iter().find(|compressor| start.starts_with(compressor.magic)).or(by_suffix(path))
}

impl Tar<'_, '_> {
    fn open(&mut self, options: OpenOptions) -> Result<Stream> {
        let (process, path) = (self.context.process, &self.options.archive);
        if path == b"-" {
            return Ok(process.stream(options.write.into()));
        }
        process.open(path, options).map_err(|errno| {
            let error = cannot("open", path, errno);
            if self.options.compressor.is_some() { self.child_gave_up(&error) } else { error }
        })
    }

    /// GNU's `tar` leaves some work to the child that then becomes the compressor, and its messages show that.
    fn child_gave_up(&mut self, error: &Error) -> Error {
        let text = format!("tar (child): {error}\ntar (child): Error is not recoverable: exiting now\n");
        self.context.write_stderr(text.as_bytes());
        Error::failed("Child returned status 2")
    }

    fn start(&self, command: &[u8], option: Option<&[u8]>, input: Stream, output: Stream) -> Result<Filter> {
        let argv = command.fields().chain(option).map(Vec::from).collect();
        transfer::spawn_filter(self.context.process, argv, input, output)
    }

    /// A compressor's failure is the cause of any that `outcome` holds, unless it was only cut off.
    fn join(&mut self, command: &[u8], filter: Filter, outcome: Result<()>) -> Result<()> {
        match (filter.join()?, outcome) {
            (Err(Error::Os(errno)), _) => Err(self.child_gave_up(&cannot("exec", command, errno))),
            (Ok(status @ 1..128), Ok(()) | Err(Error::BrokenPipe)) => {
                Err(Error::failed(format_args!("Child returned status {status}")))
            }
            (status, outcome) => outcome.and(status.map(drop)),
        }
    }

    pub(super) fn read_archive(&mut self, read: impl FnOnce(&mut Self, &mut Archive) -> Result<()>) -> Result<()> {
        let (options, budget) = (self.options, self.context.budget);
        let source = self.open(OpenOptions::READ)?;
        let start =
            source.read().map_err(|error| error.about(format_args!("{}: Cannot read", shown(&options.archive))))?;
        let detected = detect(&options.archive, &start);
        source.unread(start);
        let command = match (&options.compressor, detected) {
            (Some(command), _) => command,
            (None, Some(detected)) if options.archive == b"-" => {
                return Err(Error::failed(format_args!("Archive is compressed. Use {} option", detected.option)));
            }
            (None, Some(detected)) => detected.command.as_bytes(),
            (None, None) => return read_through(self, Reader::new(source, budget), read),
        };
        let (unpacked, pipe) = Stream::pipe(budget);
        let filter = self.start(command, Some(b"-d"), source, pipe)?;
        let outcome = read_through(self, Reader::new(unpacked, budget), read);
        self.join(command, filter, outcome)
    }

    /// `write` is also told which file the archive is, if it is one.
    pub(super) fn write_archive(
        &mut self,
        write: impl FnOnce(&mut Self, Writer, Option<Metadata>) -> Result<()>,
    ) -> Result<()> {
        let (options, budget) = (self.options, self.context.budget);
        let target = self.open(OpenOptions::WRITE)?;
        let itself = target.file().and_then(|file| file.metadata().ok());
        let by_suffix = by_suffix(&options.archive).filter(|_| options.compresses_by_suffix);
        let Some(command) = by_suffix.map(|compressor| compressor.command.as_bytes()).or(options.compressor.as_deref())
        else {
            return write(self, Writer::new(target, budget), itself).map_err(|error| match error {
                Error::Write(errno) => cannot("write", &options.archive, errno),
                other => other,
            });
        };
        let (unpacked, pipe) = Stream::pipe(budget);
        let filter = self.start(command, None, unpacked, target)?;
        let outcome = write(self, Writer::new(pipe, budget), itself);
        self.join(command, filter, outcome)
    }

    /// Opens an archive that is to be changed where it is.
    pub(super) fn open_in_place(&mut self, options: OpenOptions) -> Result<Archive> {
        const COMPRESSED: &str = "Cannot update compressed archives";
        if self.options.archive == b"-" {
            return Err(Error::usage("Options '-Aru' are incompatible with '-f -'"));
        } else if self.options.compressor.is_some() {
            return Err(Error::usage(COMPRESSED));
        }
        let mut input = Reader::new(self.open(options)?, self.context.budget);
        if input.stream().file().is_none() {
            return Err(cannot("seek", &self.options.archive, Errno::IllegalSeek));
        }
        if detect(&self.options.archive, input.peek()?).is_some() {
            Err(Error::failed(COMPRESSED))
        } else {
            Ok(Archive::new(input))
        }
    }
}

/// Reads a pipe on to its end, so that its writer is not cut off and a decompressor gets to check its trailer.
fn read_through<'a, 'b>(
    tar: &mut Tar<'a, 'b>,
    input: Reader,
    read: impl FnOnce(&mut Tar<'a, 'b>, &mut Archive) -> Result<()>,
) -> Result<()> {
    let mut archive = Archive::new(input);
    read(tar, &mut archive)?;
    while archive.input.stream().is_pipe() && archive.input.chunk()?.is_some() {}
    Ok(())
}
