//! `dd`. Blocks are only counted, never gathered, so `bs=1G` takes no more memory than `bs=1`.

mod operands;

use std::io::{Seek, SeekFrom};
use std::time::Instant;

use operands::Operands;
use tenantbox_command::{Context, Errno, Error, OpenOptions, Reader, Result, Status, Usage, Writer, quote};

use crate::report::{Explain, carry_on};

const USAGE: Usage = Usage::new(
    "[OPERAND]...",
    "Copy bytes in blocks.\n\n  \
     if=FILE, of=FILE   read and write these, not standard input and output\n  \
     bs=N, ibs=N, obs=N the size of both blocks, or of one (512)\n  \
     count=N            copy this many blocks, or bytes if N ends in B\n  \
     skip=N, seek=N     start this far into the input, and the output\n  \
     conv=LIST          lcase, ucase, swab, sync, notrunc, excl, nocreat\n  \
     iflag=, oflag=LIST append, fullblock, count_bytes, skip_bytes, seek_bytes\n  \
     status=LEVEL       none or noxfer, to say less",
    &[],
);

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let operands = Operands::parse(&args.operands)?;
    let input = match operands.input {
        Some(path) => context.open_reader(path, OpenOptions::READ).explain("failed to open", path)?,
        None => context.stdin(),
    };
    let output = Output::new(open_output(context, &operands)?, &operands);
    let mut transfer = Transfer { operands: &operands, input, output, whole_blocks: 0, partial_blocks: 0 };
    let started = Instant::now();
    let outcome = transfer.skip(context).and_then(|()| transfer.copy()).map_err(|error| name_failure(error, &operands));
    // What was not asked for stays in a pipe, as it does when GNU reads exact blocks.
    transfer.input.give_back();
    carry_on(context, outcome)?;
    if operands.status != "none" {
        context.write_stderr(transfer.summary(started.elapsed().as_secs_f64()).as_bytes());
    }
    Ok(0)
}

fn open_output(context: &Context, operands: &Operands) -> Result<Writer> {
    let offset = operands.seek.bytes(operands.output_block);
    let name = operands.output.unwrap_or(b"standard output");
    let truncates = operands.output.is_some() && !operands.has("conv", "notrunc");
    let options = OpenOptions {
        create: !operands.has("conv", "nocreat"),
        exclusive: operands.has("conv", "excl"),
        append: operands.has("oflag", "append"),
        truncate: truncates && offset == 0,
        ..OpenOptions::WRITE
    };
    let stream = match operands.output {
        Some(path) => context.process.open(path, options).explain("failed to open", path)?,
        None => context.process.stream(1),
    };
    let cannot_seek = || format!("{}: cannot seek", quote::if_needed(name));
    match stream.file() {
        Some(file) if offset > 0 => {
            if truncates {
                file.set_len(offset).explain(&format!("failed to truncate to {offset} bytes in output file"), name)?;
            }
            file.seek(SeekFrom::Current(offset.try_into().unwrap_or(i64::MAX))).explain_with(cannot_seek)?;
        }
        None if offset > 0 && stream.is_pipe() => return Err(Errno::IllegalSeek).explain_with(cannot_seek),
        _ => {}
    }
    Ok(Writer::new(stream, context.budget))
}

fn name_failure(error: Error, operands: &Operands) -> Error {
    let (what, name, errno) = match error {
        Error::Os(errno) => ("reading", operands.input.unwrap_or(b"standard input"), errno),
        Error::Write(errno) => ("writing", operands.output.unwrap_or(b"standard output"), errno),
        other => return other,
    };
    Error::failed(format_args!("error {what} {}: {errno}", quote::always(name)))
}

struct Transfer<'a> {
    operands: &'a Operands<'a>,
    input: Reader,
    output: Output,
    whole_blocks: u64,
    partial_blocks: u64,
}

impl Transfer<'_> {
    fn skip(&mut self, context: &mut Context) -> Result<()> {
        let wanted = self.operands.skip.bytes(self.operands.input_block);
        let size = self.input.stream().file().and_then(|file| file.metadata().ok()).map(|metadata| metadata.size);
        let skipped = match size {
            _ if wanted == 0 => 0,
            Some(size) => {
                let available = size.saturating_sub(self.input.stream_position()?).min(wanted);
                self.input.seek(SeekFrom::Current(available as i64)).map(|_| available)?
            }
            None => read_block(&mut self.input, wanted, true, |_| Ok(()))?,
        };
        if skipped < wanted && self.operands.status != "none" {
            let name = quote::if_needed(self.operands.input.unwrap_or(b"standard input"));
            context.warn(format_args!("{name}: cannot skip to specified offset"));
        }
        Ok(())
    }

    fn copy(&mut self) -> Result<()> {
        let block = self.operands.input_block;
        let mut left = self.operands.count.map_or(u64::MAX, |count| count.bytes(block));
        let (fills, pads) = (self.operands.has("iflag", "fullblock"), self.operands.has("conv", "sync"));
        while left > 0 {
            let wanted = left.min(block);
            left -= wanted;
            match read_block(&mut self.input, wanted, fills, |piece| self.output.write(piece))? {
                0 => break,
                length if length == block => self.whole_blocks += 1,
                length => {
                    self.partial_blocks += 1;
                    self.output.pad(if pads { block - length } else { 0 })?;
                }
            }
            if self.input.buffered().is_empty() {
                self.output.writer.flush()?;
            }
        }
        self.output.finish()
    }

    fn summary(&self, seconds: f64) -> String {
        let (bytes, block) = (self.output.bytes, self.operands.output_block);
        let (whole, partial) = (self.whole_blocks, self.partial_blocks);
        let written = if self.operands.keeps_blocks && !self.operands.has("conv", "sync") {
            format!("{whole}+{partial}")
        } else {
            format!("{}+{}", bytes / block, u8::from(bytes % block > 0))
        };
        let records = format!("{whole}+{partial} records in\n{written} records out\n");
        let sizes = match bytes {
            _ if self.operands.status == "noxfer" => return records,
            1 => "byte".into(),
            0..1000 => "bytes".into(),
            1000..1024 => format!("bytes ({})", scaled(bytes as f64, false, 10.0)),
            _ => format!("bytes ({}, {})", scaled(bytes as f64, false, 10.0), scaled(bytes as f64, true, 10.0)),
        };
        let rate = scaled(bytes as f64 / seconds.max(1e-9), false, 100.0);
        format!("{records}{bytes} {sizes} copied, {seconds:.6} s, {rate}/s\n")
    }
}

/// `1.5 kB` or `15 MiB`, rounded to the nearest, with a decimal below `precise_below`.
fn scaled(bytes: f64, is_binary: bool, precise_below: f64) -> String {
    let (step, units) =
        if is_binary { (1024.0, ["KiB", "MiB", "GiB", "TiB"]) } else { (1000.0, ["kB", "MB", "GB", "TB"]) };
    let (mut value, mut power) = (bytes / step, 0);
    while value.round() >= step && power + 1 < units.len() {
        (value, power) = (value / step, power + 1);
    }
    format!("{value:.*} {}", usize::from(value + 0.05 < precise_below), units[power])
}

/// Hands `each` up to `wanted` bytes. Unless it `fills`, it stops early where a pipe has no more at the moment.
fn read_block(input: &mut Reader, wanted: u64, fills: bool, mut each: impl FnMut(&[u8]) -> Result<()>) -> Result<u64> {
    let mut length = 0;
    while length < wanted {
        if length > 0 && !fills && !input.stream().wait_until_readable(Instant::now())? {
            break;
        }
        let available = input.peek()?;
        let count = available.len().min((wanted - length).try_into().unwrap_or(usize::MAX));
        if count == 0 {
            break;
        }
        each(&available[..count])?;
        input.advance(count);
        length += count as u64;
    }
    Ok(length)
}

/// Converts and counts what is written.
struct Output {
    writer: Writer,
    change_case: Option<fn(&u8) -> u8>,
    swaps: bool,
    /// The first of a pair that is to be swapped.
    held: Option<u8>,
    bytes: u64,
}

impl Output {
    fn new(writer: Writer, operands: &Operands) -> Self {
        let change_case: Option<fn(&u8) -> u8> = match (operands.has("conv", "lcase"), operands.has("conv", "ucase")) {
            (true, _) => Some(u8::to_ascii_lowercase),
            (_, true) => Some(u8::to_ascii_uppercase),
            _ => None,
        };
        Self { writer, change_case, swaps: operands.has("conv", "swab"), held: None, bytes: 0 }
    }

    fn write(&mut self, piece: &[u8]) -> Result<()> {
        if self.change_case.is_none() && !self.swaps {
            self.writer.write(piece)?;
        } else {
            for byte in piece {
                let byte = self.change_case.map_or(*byte, |change| change(byte));
                match self.held.take() {
                    Some(first) => self.writer.write(&[byte, first])?,
                    None if self.swaps => self.held = Some(byte),
                    None => self.writer.write_byte(byte)?,
                }
            }
        }
        self.bytes += piece.len() as u64;
        Ok(())
    }

    fn pad(&mut self, mut count: u64) -> Result<()> {
        const ZEROS: [u8; 4096] = [0; 4096];
        while count > 0 {
            let piece = count.min(ZEROS.len() as u64);
            self.write(&ZEROS[..piece as usize])?;
            count -= piece;
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.writer.write(self.held.take().as_slice())?;
        self.writer.flush()
    }
}
