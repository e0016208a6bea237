//! The records of a pax header, which say what a member's own header has no room for.

use std::io;
use std::str::FromStr;

use bstr::ByteSlice;
use tenantbox_fs::Timestamp;

use super::malformed;

const NANOSECONDS: u64 = 1_000_000_000;

/// What holds for the next member, over what its header says.
#[derive(Default)]
pub struct Extensions {
    pub name: Option<Vec<u8>>,
    pub link: Option<Vec<u8>>,
    pub size: Option<u64>,
    pub modified: Option<Timestamp>,
    pub sparse: Sparse,
}

/// GNU's three ways to put a sparse file in a pax archive: 0.0, 0.1 and 1.0.
#[derive(Default)]
pub struct Sparse {
    pub name: Option<Vec<u8>>,
    pub size: Option<u64>,
    /// Offsets and lengths in turn.
    pub map: Vec<u64>,
    /// As in 1.0.
    pub is_map_in_content: bool,
}

impl Extensions {
    /// Each record is `LENGTH key=value\n`.
    pub fn read(&mut self, mut records: &[u8]) -> io::Result<()> {
        while records.first().is_some_and(|&byte| byte != 0) {
            let (key, value) = take_record(&mut records).ok_or_else(|| malformed("a pax header is malformed"))?;
            self.set(key, value)?;
        }
        Ok(())
    }

    fn set(&mut self, key: &[u8], value: &[u8]) -> io::Result<()> {
        let sparse = &mut self.sparse;
        match key {
            _ if value.is_empty() => {}
            b"path" => self.name = Some(value.into()),
            b"linkpath" => self.link = Some(value.into()),
            b"size" => self.size = Some(number(value)?),
            b"mtime" => self.modified = Some(parse_time(value)?),
            b"GNU.sparse.name" => sparse.name = Some(value.into()),
            b"GNU.sparse.size" | b"GNU.sparse.realsize" => sparse.size = Some(number(value)?),
            b"GNU.sparse.offset" | b"GNU.sparse.numbytes" => sparse.map.push(number(value)?),
            b"GNU.sparse.map" => sparse.map = value.split_str(",").map(number).collect::<io::Result<_>>()?,
            b"GNU.sparse.major" => sparse.is_map_in_content = value != b"0",
            _ => {}
        }
        Ok(())
    }
}

fn take_record<'a>(records: &mut &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
    let (length, _) = records.split_once_str(" ")?;
    let record = records.split_off(..number::<usize>(length).ok()?)?;
    record.get(length.len() + 1..)?.strip_suffix(b"\n")?.split_once_str("=")
}

pub fn record(key: &str, value: &[u8]) -> Vec<u8> {
    // The length counts its own digits.
    let rest = key.len() + value.len() + " =\n".len();
    let with_digits_of = |length: usize| rest + length.ilog10() as usize + 1;
    [format!("{} {key}=", with_digits_of(with_digits_of(rest))).as_bytes(), value, b"\n"].concat()
}

pub fn number<T: FromStr>(digits: &[u8]) -> io::Result<T> {
    digits.to_str().ok().and_then(|digits| digits.parse().ok()).ok_or_else(|| malformed("a number is malformed"))
}

fn parse_time(text: &[u8]) -> io::Result<Timestamp> {
    let (seconds, fraction) = text.split_once_str(".").unwrap_or((text, b""));
    let nine_digits: Vec<u8> = fraction.iter().copied().chain([b'0'; 9]).take(9).collect();
    let nanoseconds = i64::from(number::<u32>(&nine_digits)?) * if text.starts_with(b"-") { -1 } else { 1 };
    Ok(Timestamp(Timestamp::from_seconds(number(seconds)?).0.saturating_add(nanoseconds)))
}

pub fn format_time(Timestamp(time): Timestamp) -> String {
    let sign = if time < 0 { "-" } else { "" };
    format!("{sign}{}.{:09}", time.unsigned_abs() / NANOSECONDS, time.unsigned_abs() % NANOSECONDS)
}
