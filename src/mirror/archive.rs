//! The tar streams to and from a machine. Names are bytes on every host, and what is read is held to a size.

use std::io::{self, Read, Write};

use bstr::ByteSlice;
use tar::{EntryType, Header};
use tenantbox_fs::Timestamp;

const BLOCK_BYTES: usize = 512;
const NAME_BYTES: usize = 100;
const MOST_EXTENSION_BYTES: u64 = 64 << 10;

pub struct Writer<W>(pub W);

impl<W: Write> Writer<W> {
    pub fn folder(&mut self, path: &[u8], mode: u32, modified: i64) -> io::Result<()> {
        self.header(EntryType::Directory, [path, b""], mode, 0, modified)
    }

    pub fn link(&mut self, path: &[u8], target: &[u8], modified: i64) -> io::Result<()> {
        self.header(EntryType::Symlink, [path, target], 0o777, 0, modified)
    }

    /// `content` must give `size` bytes.
    pub fn file(&mut self, path: &[u8], mode: u32, modified: i64, size: u64, content: impl Read) -> io::Result<()> {
        self.header(EntryType::Regular, [path, b""], mode, size, modified)?;
        self.body(size, content)
    }

    /// Gives the next member a finer time than its header can hold.
    pub fn exact_time(&mut self, time: Timestamp) -> io::Result<()> {
        let record = format!("36 mtime={:016}.{:09}\n", time.seconds(), time.0.rem_euclid(1_000_000_000));
        self.header(EntryType::XHeader, [b"./PaxHeader", b""], 0o644, record.len() as u64, 0)?;
        self.body(record.len() as u64, record.as_bytes())
    }

    /// Ends with the file by which `unpack` knows that it has had all.
    pub fn seal(mut self, nonce: &str) -> io::Result<()> {
        self.file(format!("./.tenantbox-{nonce}").as_bytes(), 0o600, 1, 0, io::empty())?;
        self.0.write_all(&[0; 2 * BLOCK_BYTES])?;
        self.0.flush()
    }

    fn header(&mut self, kind: EntryType, names: [&[u8]; 2], mode: u32, size: u64, modified: i64) -> io::Result<()> {
        for (name, extension) in names.into_iter().zip([EntryType::GNULongName, EntryType::GNULongLink]) {
            if name.len() >= NAME_BYTES {
                let size = name.len() as u64 + 1;
                self.header(extension, [b"././@LongLink", b""], 0o644, size, 0)?;
                self.body(size, name.chain(&[0][..]))?;
            }
        }
        let mut header = Header::new_gnu();
        let fields = header.as_old_mut();
        for (field, name) in [&mut fields.name, &mut fields.linkname].into_iter().zip(names) {
            field.iter_mut().zip(name).for_each(|(place, &byte)| *place = byte);
        }
        header.set_entry_type(kind);
        header.set_mode(mode);
        header.set_uid(0);
        header.set_gid(0);
        header.set_size(size);
        header.set_mtime(modified.clamp(0, u32::MAX.into()).unsigned_abs());
        header.set_cksum();
        self.0.write_all(header.as_bytes())
    }

    fn body(&mut self, size: u64, mut content: impl Read) -> io::Result<()> {
        io::copy(&mut content, &mut self.0)?;
        self.0.write_all(&[0; BLOCK_BYTES][..padding(size)])
    }
}

pub struct Member {
    pub path: Vec<u8>,
    pub mode: u32,
    pub modified: i64,
    pub body: Body,
}

pub enum Body {
    /// Of this size, to be read from the [`Reader`].
    File(u64),
    Symlink(Vec<u8>),
    /// The same as an earlier member.
    HardLink(Vec<u8>),
    Other,
}

/// Takes several archives in a row as one. As a [`Read`], it gives the present member's content, and fails if that is
/// cut short.
pub struct Reader<R> {
    input: R,
    unread: u64,
    padding: usize,
}

impl<R: Read> Reader<R> {
    pub fn new(input: R) -> Self {
        Self { input, unread: 0, padding: 0 }
    }

    pub fn next(&mut self) -> io::Result<Option<Member>> {
        let (mut path, mut target) = (None, None);
        loop {
            let Some(header) = self.header()? else { return Ok(None) };
            let link = || header.link_name_bytes().unwrap_or_default().into_owned();
            let body = match header.entry_type() {
                EntryType::GNULongName => {
                    path = self.extension()?.split_str("\0").next().map(<[u8]>::to_vec);
                    continue;
                }
                EntryType::GNULongLink => {
                    target = self.extension()?.split_str("\0").next().map(<[u8]>::to_vec);
                    continue;
                }
                EntryType::XHeader => {
                    let records = self.extension()?;
                    (path, target) = (pax_value(&records, b"path"), pax_value(&records, b"linkpath"));
                    continue;
                }
                EntryType::Regular => Body::File(self.unread),
                EntryType::Symlink => Body::Symlink(target.unwrap_or_else(link)),
                EntryType::Link => Body::HardLink(target.unwrap_or_else(link)),
                _ => Body::Other,
            };
            let path = path.unwrap_or_else(|| header.path_bytes().into_owned());
            let modified = header.mtime().ok().and_then(|time| time.try_into().ok()).unwrap_or(0);
            return Ok(Some(Member { path, mode: header.mode()?, modified, body }));
        }
    }

    fn header(&mut self) -> io::Result<Option<Header>> {
        io::copy(self, &mut io::sink())?;
        let mut header = Header::new_old();
        loop {
            let block = header.as_mut_bytes();
            if self.input.read(&mut block[..1])? == 0 {
                return Ok(None);
            }
            self.input.read_exact(&mut block[1..])?;
            if *block != [0; BLOCK_BYTES] {
                break;
            }
        }
        let stated = header.cksum()?;
        header.set_cksum();
        if header.cksum()? != stated {
            return Err(io::ErrorKind::InvalidData.into());
        }
        self.unread = header.entry_size()?;
        self.padding = padding(self.unread);
        Ok(Some(header))
    }

    fn extension(&mut self) -> io::Result<Vec<u8>> {
        if self.unread > MOST_EXTENSION_BYTES {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let mut bytes = Vec::new();
        self.read_to_end(&mut bytes).map(|_| bytes)
    }
}

impl<R: Read> Read for Reader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = buffer.len().min(self.unread.try_into().unwrap_or(usize::MAX));
        self.input.read_exact(&mut buffer[..count])?;
        self.unread -= count as u64;
        if self.unread == 0 {
            self.input.read_exact(&mut [0; BLOCK_BYTES][..std::mem::take(&mut self.padding)])?;
        }
        Ok(count)
    }
}

fn pax_value(records: &[u8], key: &[u8]) -> Option<Vec<u8>> {
    let mut records = tar::PaxExtensions::new(records).flatten();
    records.find(|record| record.key_bytes() == key).map(|record| record.value_bytes().to_vec())
}

fn padding(size: u64) -> usize {
    (size.wrapping_neg() % BLOCK_BYTES as u64) as usize
}
