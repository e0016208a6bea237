//! Opens an archive, and finds out from its first bytes whether it is compressed.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::GzDecoder;

use super::read::is_header;
use crate::error::{Code, Error, Result};
use crate::transfer::Job;
use crate::transfer::host::{self, BUFFER_BYTES};

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
/// How each starts, and what it is.
const OTHER_FORMATS: [(&[u8], &str); 4] =
    [(b"BZh", "bzip2"), (b"\xfd7zXZ\0", "xz"), (b"\x28\xb5\x2f\xfd", "zstd"), (b"PK\x03\x04", "zip")];

pub fn open<'a>(path: &Path, job: &'a Job) -> Result<Box<dyn Read + 'a>> {
    let failed = |error| host::failed(path, error);
    let (file, _) = host::open_source(path)?;
    job.expect_bytes(file.metadata().map_err(failed)?.len());
    let mut input = BufReader::with_capacity(BUFFER_BYTES, Counted { file, job });
    let start = input.fill_buf().map_err(failed)?;
    // A plain archive starts with a name, which may look like anything.
    if start.first_chunk().is_some_and(|block| is_header(block) || block.iter().all(|&byte| byte == 0)) {
        return Ok(Box::new(input));
    }
    if let Some((_, format)) = OTHER_FORMATS.iter().find(|(magic, _)| start.starts_with(magic)) {
        let cure = "Repack it as .tar or .tar.gz, or unpack it and import the folder.";
        return Err(Error::new(Code::Unsupported, format_args!("{} is a {format} file. {cure}", path.display())));
    }
    if start.starts_with(GZIP_MAGIC) {
        return Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, Gunzip(Some(GzDecoder::new(input))))));
    }
    Err(Error::invalid(format_args!("{} is not a tar archive, plain or gzipped. Check the path.", path.display())))
}

/// Makes each read a step of the job, so that it can be aborted inside what is passed over too.
struct Counted<'a> {
    file: File,
    job: &'a Job,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.job.count_bytes(count as u64).map_err(io::Error::other)?;
        Ok(count)
    }
}

/// Joins gzip members. Unlike flate2's own, it accepts the zeros with which some tars pad the last one.
struct Gunzip<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let has_more = member.get_mut().fill_buf()?.first() == GZIP_MAGIC.first();
            self.0 = self.0.take().filter(|_| has_more).map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}
