//! Where a transfer's output goes. A file is opened at the first write, so a failed request leaves an old one whole.

use bstr::ByteSlice;
use bytes::Bytes;
use tenantbox_command::{Context, Error, OpenOptions, Writer};

use super::problem::{Problem, WRITE_ERROR};

pub struct Output {
    /// `None` for standard output.
    pub path: Option<Vec<u8>>,
    pub options: OpenOptions,
    pub creates_folders: bool,
    writer: Option<Writer>,
}

impl Output {
    pub fn new(path: Option<Vec<u8>>) -> Self {
        Self { path, options: OpenOptions::WRITE, creates_folders: false, writer: None }
    }

    /// `-` is standard output.
    pub fn named(name: &[u8]) -> Self {
        Self::new((name != b"-").then(|| name.to_vec()))
    }

    /// Writing nothing makes sure that the file exists.
    pub fn write(&mut self, context: &mut Context, chunk: Bytes) -> Result<(), Problem> {
        self.try_write(context, chunk).map_err(|error| match (error, &self.path) {
            (error @ Error::Stopped(_), _) => error.into(),
            (Error::Os(errno) | Error::Write(errno), Some(path)) => {
                Problem::new(WRITE_ERROR, format_args!("Failure writing output to {}: {errno}", path.as_bstr()))
            }
            _ => Problem::new(WRITE_ERROR, "Failure writing output to destination"),
        })
    }

    fn try_write(&mut self, context: &mut Context, chunk: Bytes) -> Result<(), Error> {
        let writer = match (&self.path, &mut self.writer) {
            (None, _) => &mut context.stdout,
            (Some(_), Some(writer)) => writer,
            (Some(path), unopened) => {
                if let Some(slash) = path.rfind_byte(b'/').filter(|_| self.creates_folders) {
                    context.files.mkdir_all(&path[..=slash])?;
                }
                unopened.insert(context.open_writer(path, self.options)?)
            }
        };
        if chunk.is_empty() { Ok(()) } else { writer.write_chunk(chunk) }
    }
}
