use tenantbox_command::{Result, Writer};

/// Bytes beyond ASCII pass as they are.
pub fn write_string(out: &mut Writer, text: &[u8]) -> Result<()> {
    out.write_byte(b'"')?;
    for &byte in text {
        match b"\"\\\x08\x0c\n\r\t".iter().position(|&special| special == byte) {
            Some(index) => out.write(&[b'\\', b"\"\\bfnrt"[index]])?,
            None if byte < b' ' => write!(out, "\\u{byte:04x}")?,
            None => out.write_byte(byte)?,
        }
    }
    out.write_byte(b'"')
}
