//! Files that only the machine has: those outside the workspace, and those that are excluded.

use bstr::ByteSlice;
use tenantbox_fs::Errno;

use super::link::Break;
use super::listing::{MOST_LISTING_BYTES, Record};
use super::mark::Mark;
use super::order::Order;
use super::push::PIECE_BYTES;
use super::visit::{Failure, Result, Visit, new_nonce, next_mark};
use crate::error::{Code, Error};

impl Visit<'_> {
    /// Gives at most `most_bytes` of it.
    pub fn read_file(&mut self, path: &[u8], most_bytes: u64) -> Result<Vec<u8>> {
        let most = usize::try_from(most_bytes).unwrap_or(usize::MAX);
        self.access("read_file", path, most_bytes, &[], most).map(|(_, content)| content)
    }

    pub fn write_file(&mut self, path: &[u8], content: &[u8]) -> Result<()> {
        // A link may lead from there into the workspace.
        self.mirror.is_quiet = false;
        self.access("write_file", path, content.len() as u64, content, 0).map(drop)
    }

    /// What is under the path, by paths from there. Or the file itself, with an empty one.
    pub fn list_files(&mut self, path: &[u8], depth: u64) -> Result<Vec<(Vec<u8>, Record)>> {
        let (mark, text) = self.access("list_files", path, depth.min(4096), &[], MOST_LISTING_BYTES)?;
        let records = text.split_str("\n").filter_map(Record::read);
        Ok(records
            .map(|(record, name)| (if mark.name() == "file" { Vec::new() } else { name.into() }, record))
            .collect())
    }

    fn access(
        &mut self,
        function: &str,
        path: &[u8],
        number: u64,
        input: &[u8],
        most_bytes: usize,
    ) -> Result<(Mark, Vec<u8>)> {
        let mut order = Order::default();
        order.call(function, &[&self.inside(path), number.to_string().as_bytes()]);
        self.with_library(|visit| {
            // The path may lie in a folder of the workspace, or lead through it.
            let delivery = visit.plan_delivery()?;
            if !delivery.push.is_empty() {
                visit.deliver(delivery)?;
            }
            let mut link = visit.give(&new_nonce()?, &order)?;
            _ = input.chunks(PIECE_BYTES).try_for_each(|piece| link.send(piece.to_vec()));
            link.end_input();
            let first = accepted(path, next_mark(&mut link)?)?;
            let mut content = Vec::new();
            if first.name() != "end" {
                let end;
                (content, end) = link.collect(most_bytes).map_err(|cause| match cause {
                    Break::Garbled => too_many(path).into(),
                    cause => Failure::Link(cause),
                })?;
                accepted(path, end)?;
            }
            link.release();
            Ok((first, content))
        })
    }

    /// The machine's name for one of the session's paths.
    pub fn inside(&self, path: &[u8]) -> Vec<u8> {
        let folders = self.machine.folders();
        let moved = |(from, to): (&str, &String)| move_under(path, from.as_bytes(), to.as_bytes());
        let is_inside = |folder: &String| move_under(path, folder.as_bytes(), b"").is_some();
        if is_inside(&folders.workspace) || is_inside(&folders.home) {
            return path.into();
        }
        [("/workspace", &folders.workspace), ("/home/user", &folders.home)]
            .into_iter()
            .find_map(moved)
            .unwrap_or(path.into())
    }

    /// The session's name for one of the machine's paths.
    pub fn outside(&self, path: &[u8]) -> Vec<u8> {
        move_under(path, self.machine.folders().workspace.as_bytes(), b"/workspace").unwrap_or(path.into())
    }
}

fn move_under(path: &[u8], from: &[u8], to: &[u8]) -> Option<Vec<u8>> {
    path.strip_prefix(from).filter(|rest| rest.first().is_none_or(|&byte| byte == b'/')).map(|rest| [to, rest].concat())
}

fn accepted(path: &[u8], mark: Mark) -> Result<Mark> {
    if mark.name() != "refused" {
        return Ok(mark);
    }
    let name = path.as_bstr();
    let error = match mark.word(1) {
        "missing" => Error::file(path, Errno::NotFound),
        "folder" => Error::file(path, Errno::IsDirectory),
        "special" => Error::file(path, Errno::Invalid),
        "full" => {
            Error::new(Code::QuotaExceeded, format_args!("{name}: the sandbox's disk is full. Remove some files."))
        }
        _ => Error::new(Code::PermissionDenied, format_args!("{name}: Permission denied. Check its mode and owner.")),
    };
    Err(error.into())
}

fn too_many(path: &[u8]) -> Error {
    let cure = "List a folder within it, or give a smaller depth.";
    Error::new(Code::TooLarge, format_args!("{} has too many files to list. {cure}", path.as_bstr()))
}
