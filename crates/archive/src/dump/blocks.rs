//! Several inputs as one run of bytes, cut into blocks of one size.

use std::io::{Seek, SeekFrom};

use tenantbox_command::{Context, Reader, Result, quote};

pub struct Input<'a> {
    operands: std::slice::Iter<'a, &'a [u8]>,
    current: Option<(&'a [u8], Reader)>,
    pub has_opened_any: bool,
    /// How many bytes have been read or skipped.
    pub offset: u64,
    /// How many more may be read.
    pub limit: u64,
}

impl<'a> Input<'a> {
    pub fn new(operands: &'a [&'a [u8]], limit: Option<u64>) -> Self {
        let operands = if operands.is_empty() { const { &[b"-".as_slice()] } } else { operands };
        Self {
            operands: operands.iter(),
            current: None,
            has_opened_any: false,
            offset: 0,
            limit: limit.unwrap_or(u64::MAX),
        }
    }

    pub fn from_reader(name: &'a [u8], reader: Reader, limit: Option<u64>) -> Self {
        Self { operands: [].iter(), current: Some((name, reader)), has_opened_any: true, ..Self::new(&[], limit) }
    }

    /// The next reader that has bytes at hand. An operand that cannot be read is reported and passed over.
    pub fn reader(&mut self, context: &mut Context) -> Result<Option<&mut Reader>> {
        loop {
            let (name, cause) = if let Some((name, reader)) = &mut self.current {
                match reader.peek() {
                    Ok([]) => (*name, None),
                    Ok(_) => break,
                    Err(error) => (*name, Some(error.errno()?)),
                }
            } else {
                let Some(&name) = self.operands.next() else { break };
                match context.open_input(name) {
                    Ok(reader) => {
                        (self.current, self.has_opened_any) = (Some((name, reader)), true);
                        continue;
                    }
                    Err(errno) => (name, Some(errno)),
                }
            };
            self.current = None;
            if let Some(cause) = cause {
                context.fail(format_args!("{}: {cause}", quote::if_needed(name)));
            }
        }
        Ok(self.current.as_mut().map(|(_, reader)| reader))
    }

    /// Stops short at the end of the input.
    pub fn skip_to(&mut self, context: &mut Context, offset: u64) -> Result<()> {
        while let wanted @ 1.. = offset.saturating_sub(self.offset)
            && let Some(reader) = self.reader(context)?
        {
            self.offset += if reader.stream().file().is_some() {
                let start = reader.stream_position()?;
                let end = reader.seek(SeekFrom::End(0))?;
                reader.seek(SeekFrom::Start(end.min(start.saturating_add(wanted))))?.saturating_sub(start)
            } else {
                let count = wanted.min(reader.buffered().len() as u64);
                reader.advance(count as usize);
                count
            };
        }
        Ok(())
    }

    /// Fills `block`, with zeros after the end of the input, and says how many bytes are real.
    pub fn fill(&mut self, context: &mut Context, block: &mut [u8]) -> Result<usize> {
        let wanted = self.limit.min(block.len() as u64) as usize;
        let mut filled = 0;
        while filled < wanted
            && let Some(reader) = self.reader(context)?
        {
            let count = reader.buffered().len().min(wanted - filled);
            block[filled..filled + count].copy_from_slice(&reader.buffered()[..count]);
            reader.advance(count);
            filled += count;
        }
        block[filled..].fill(0);
        self.offset += filled as u64;
        self.limit -= filled as u64;
        Ok(filled)
    }

    /// Hands `show` each block with its offset and real length. With `squeezes`, a run of repeats becomes one `*`.
    pub fn for_each_block(
        &mut self,
        context: &mut Context,
        size: usize,
        squeezes: bool,
        mut show: impl FnMut(&mut Context, u64, &[u8], usize) -> Result<()>,
    ) -> Result<()> {
        context.budget.reserve(size.saturating_mul(2))?;
        let (mut block, mut previous) = (vec![0; size], Vec::new());
        let mut is_in_run = false;
        while let length @ 1.. = self.fill(context, &mut block)? {
            let is_repeat = squeezes && length == size && block == previous;
            if !is_repeat {
                show(context, self.offset - length as u64, &block, length)?;
                previous.clone_from(&block);
            } else if !is_in_run {
                context.stdout.write(b"*\n")?;
            }
            is_in_run = is_repeat;
        }
        Ok(())
    }
}
