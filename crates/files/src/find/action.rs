//! The primaries that do something.

use tenantbox_command::fs::FileKind;
use tenantbox_command::{Context, OpenOptions, Result, Writer, quote};

use super::exec::{Batch, Exec};
use super::expression::Visit;
use super::printf::Format;
use crate::attributes::{allocated_bytes, device_numbers, mode_letters, owner_name};
use crate::report::Explain;

pub enum Action {
    /// With the byte that ends each path.
    Print(Output, u8),
    Format(Output, Format),
    List(Output),
    Exec(Exec),
    Batch(Batch),
    Delete,
    Prune,
    Quit,
}

#[derive(Clone, Copy)]
pub enum Output {
    Standard,
    /// An index into [`Outputs`].
    File(usize),
}

/// The files of `-fprint` and its kin. Actions that name the same file share its writer.
#[derive(Default)]
pub struct Outputs(Vec<(Vec<u8>, Writer)>);

impl Outputs {
    pub fn open(&mut self, context: &Context, path: &[u8]) -> Result<Output> {
        if path == b"/dev/stdout" {
            return Ok(Output::Standard);
        }
        let index = self.0.iter().position(|(open, _)| open == path).unwrap_or(self.0.len());
        if index == self.0.len() {
            let writer = context.open_writer(path, OpenOptions::WRITE).explain_with(|| quote::curly(path))?;
            self.0.push((path.to_vec(), writer));
        }
        Ok(Output::File(index))
    }

    pub fn writer<'a>(&'a mut self, output: Output, context: &'a mut Context) -> &'a mut Writer {
        match output {
            Output::Standard => &mut context.stdout,
            Output::File(index) => &mut self.0[index].1,
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        self.0.iter_mut().try_for_each(|(_, writer)| writer.flush())
    }
}

impl Action {
    pub fn perform(&mut self, visit: &mut Visit) -> Result<bool> {
        match self {
            Self::Print(output, terminator) => {
                let writer = visit.search.outputs.writer(*output, visit.context);
                writer.write(visit.walk.path())?;
                writer.write_byte(*terminator)?;
            }
            Self::Format(output, format) => format.print(visit, *output)?,
            Self::List(output) => {
                let line = long_listing(visit)?;
                visit.search.outputs.writer(*output, visit.context).write_line(&line)?;
            }
            Self::Exec(exec) => return exec.run(visit),
            Self::Batch(batch) => batch.add(visit)?,
            Self::Delete => return Ok(delete(visit)),
            Self::Prune => visit.walk.skip_content(),
            Self::Quit => visit.search.has_quit = true,
        }
        Ok(true)
    }
}

fn delete(visit: &mut Visit) -> bool {
    let (files, path) = (visit.context.files, visit.walk.path());
    let outcome = match path {
        b"." => Ok(()),
        _ if visit.walk.is_dir() && files.read_link(path).is_err() => files.rmdir(path),
        _ => files.unlink(path),
    };
    outcome.map_err(|errno| visit.context.fail(format_args!("cannot delete {}: {errno}", quote::curly(path)))).is_ok()
}

fn long_listing(visit: &mut Visit) -> Result<Vec<u8>> {
    let metadata = visit.walk.metadata()?;
    let (path, owner) = (visit.walk.path(), owner_name(&metadata));
    let (inode, links, kibibytes) = (metadata.inode, metadata.links, allocated_bytes(&metadata) / 1024);
    let size = match device_numbers(path, &metadata) {
        (major, minor) if metadata.kind == FileKind::CharDevice => format!("{major:3}, {minor:3}"),
        _ => metadata.size.to_string(),
    };
    let mode = mode_letters(&metadata);
    let mut line = format!("{inode:9} {kibibytes:6} {mode} {links:3} {owner:8} {owner:8} {size:>8} ").into_bytes();
    line.extend(visit.search.clock.format_briefly(metadata.modified));
    line.push(b' ');
    push_escaped(&mut line, path);
    if metadata.is_symlink() {
        line.extend(b" -> ");
        push_escaped(&mut line, &visit.context.files.read_link(path)?);
    }
    Ok(line)
}

fn push_escaped(line: &mut Vec<u8>, name: &[u8]) {
    for &byte in name {
        match byte {
            b'\\' | b' ' | b'"' => line.extend([b'\\', byte]),
            _ if byte.is_ascii_graphic() => line.push(byte),
            _ => line.extend(crate::escape::spell(byte).bytes()),
        }
    }
}
