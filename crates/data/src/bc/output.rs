use tenantbox_command::{Env, Result, Writer};

const USUAL_LINE_LENGTH: usize = 70;

/// Breaks long lines with a backslash.
pub struct LineWrapper {
    /// What fits before the backslash and the newline.
    width: usize,
    column: usize,
}

impl LineWrapper {
    pub fn new(env: &Env) -> Self {
        let given = env.get("BC_LINE_LENGTH").map(|value| String::from_utf8_lossy(value).parse().unwrap_or(0));
        let length = match given {
            Some(0) => usize::MAX,
            Some(length @ 3..) => length,
            _ => USUAL_LINE_LENGTH,
        };
        Self { width: length - 2, column: 0 }
    }

    pub fn write(&mut self, out: &mut Writer, text: &[u8]) -> Result<()> {
        for &byte in text {
            if byte != b'\n' && self.column == self.width {
                out.write(b"\\\n")?;
                self.column = 0;
            }
            self.column = if byte == b'\n' { 0 } else { self.column + 1 };
            out.write_byte(byte)?;
        }
        Ok(())
    }
}
