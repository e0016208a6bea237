use tenantbox_command::{Reader, Result, Writer};

/// A stream that is written by lines. A last line without a terminator gets one only if more follows.
pub(super) struct Output {
    writer: Writer,
    terminator: u8,
    pub(super) owes_terminator: bool,
}

impl Output {
    pub(super) fn new(writer: Writer, terminator: u8) -> Self {
        Self { writer, terminator, owes_terminator: false }
    }

    #[inline]
    pub(super) fn raw(&mut self, text: &[u8]) -> Result<()> {
        if std::mem::take(&mut self.owes_terminator) {
            self.writer.write_byte(self.terminator)?;
        }
        self.writer.write(text)
    }

    #[inline]
    pub(super) fn line(&mut self, text: &[u8], is_terminated: bool) -> Result<()> {
        self.raw(text)?;
        self.owes_terminator = !is_terminated;
        if is_terminated { self.writer.write_byte(self.terminator) } else { Ok(()) }
    }

    pub(super) fn copy_from(&mut self, reader: &mut Reader) -> Result<()> {
        while let Some(chunk) = reader.chunk()? {
            self.raw(&chunk)?;
        }
        Ok(())
    }

    /// What `l` prints. A `width` of 0 never wraps.
    pub(super) fn list(&mut self, text: &[u8], width: usize) -> Result<()> {
        let mut column = 0;
        for &byte in text {
            let (spelling, length) = match b"\x07\x08\x0c\n\r\t\x0b\\".iter().position(|&special| special == byte) {
                Some(index) => ([b'\\', b"abfnrtv\\"[index], 0, 0], 2),
                None if (b' '..=b'~').contains(&byte) => ([byte, 0, 0, 0], 1),
                None => ([b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)], 4),
            };
            if width > 0 && column + length >= width {
                self.line(b"\\", true)?;
                column = 0;
            }
            self.raw(&spelling[..length])?;
            column += length;
        }
        self.line(b"$", true)
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.writer.flush()
    }
}
