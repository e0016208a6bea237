//! `tail -f`: looks at each file again and again, and prints what is new.

use std::io::{Seek, SeekFrom};
use std::time::Duration;

use tenantbox_command::fs::Metadata;
use tenantbox_command::{Args, Context, Error, Reader, Result, Status, choose, quote};
use tenantbox_format::number::parse_float_prefix;

use crate::shared::argument;
use crate::shared::portion::Headers;

/// GNU is told of changes at once, whatever its interval, and scripts count on that.
const INTERVAL: Duration = Duration::from_millis(5);

pub struct Follower<'a> {
    by_name: bool,
    retries: bool,
    writer_pid: Option<u32>,
    files: Vec<Followed<'a>>,
    has_lost_a_file: bool,
}

struct Followed<'a> {
    index: usize,
    name: &'a [u8],
    reader: Option<Reader>,
}

impl<'a> Follower<'a> {
    pub fn from_args(context: &mut Context, args: &Args) -> Result<Option<Self>> {
        let how = args.value("-f").unwrap_or(b"descriptor");
        let by_name = choose("--follow", how, &[("descriptor", false), ("name", true)])? || args.has("-F");
        let retries = args.has("--retry") || args.has("-F");
        let pid = args.value("--pid").map(|pid| argument::within(pid, 0..=i32::MAX.into(), "invalid PID"));
        let writer_pid = pid.transpose()?.map(|pid| pid as u32).filter(|&pid| pid > 0);
        if let Some(text) = args.value("-s")
            && !parse_float_prefix(text).is_some_and(|(seconds, length)| seconds >= 0.0 && length == text.len())
        {
            return Err(argument::invalid("invalid number of seconds", text));
        }
        if !args.has("-f") && !args.has("-F") {
            if retries {
                context.warn("warning: --retry ignored; --retry is useful only when following");
            }
            if writer_pid.is_some() {
                context.warn("warning: PID ignored; --pid=PID is useful only when following");
            }
            return Ok(None);
        }
        if retries && !by_name {
            context.warn("warning: --retry only effective for the initial open");
        }
        Ok(Some(Self { by_name, retries, writer_pid, files: Vec::new(), has_lost_a_file: false }))
    }

    /// Takes over a file whose end has been printed, or that could not be opened.
    pub fn add(&mut self, context: &mut Context, index: usize, name: &'a [u8], reader: Option<Reader>) {
        match &reader {
            Some(reader) if reader.stream().is_pipe() => {}
            Some(reader) if metadata(reader).is_some_and(|metadata| metadata.is_dir()) => {
                let name = quote::if_needed(name);
                context.fail(format_args!("{name}: cannot follow end of this type of file; giving up on this name"));
                self.has_lost_a_file = true;
            }
            None if !self.retries => self.has_lost_a_file = true,
            _ => self.files.push(Followed { index, name, reader }),
        }
    }

    pub fn run(mut self, context: &mut Context, mut headers: Headers) -> Result<Status> {
        while !self.files.is_empty() {
            let writer_has_ended = self.writer_pid.is_some_and(|pid| !context.process.system.pids.is_running(pid));
            for file in &mut self.files {
                file.copy_news(context, &mut headers)?;
                if self.by_name || file.reader.is_none() {
                    file.reopen_if_replaced(context, self.retries);
                    file.copy_news(context, &mut headers)?;
                }
            }
            self.files.retain(|file| self.retries || file.reader.is_some());
            self.has_lost_a_file |= self.files.is_empty();
            context.stdout.flush()?;
            if writer_has_ended {
                return Ok(0);
            }
            if !context.stdout.stream().has_reader() {
                return Err(Error::BrokenPipe);
            }
            context.budget.sleep(INTERVAL)?;
        }
        if self.has_lost_a_file { Err(Error::failed("no files remaining")) } else { Ok(0) }
    }
}

impl Followed<'_> {
    fn copy_news(&mut self, context: &mut Context, headers: &mut Headers) -> Result<()> {
        let Some(reader) = &mut self.reader else { return Ok(()) };
        if let Some(metadata) = metadata(reader)
            && metadata.size < reader.stream_position()?
        {
            context.warn(format_args!("{}: file truncated", quote::if_needed(self.name)));
            reader.seek(SeekFrom::Start(0))?;
        }
        if !reader.peek()?.is_empty() {
            headers.turn_to(self.index, self.name, &mut context.stdout)?;
            super::copy_rest(reader, &mut context.stdout)?;
        }
        Ok(())
    }

    fn reopen_if_replaced(&mut self, context: &mut Context, retries: bool) {
        let open = self.reader.as_ref().and_then(metadata);
        let name = quote::always(self.name);
        match (context.files.stat(self.name), open) {
            (Err(errno), Some(_)) => {
                self.reader = None;
                let subject =
                    if retries { format!("{name} has become inaccessible") } else { quote::if_needed(self.name) };
                context.warn(format_args!("{subject}: {errno}"));
            }
            (Ok(named), _) if named.is_file() && !open.is_some_and(|open| open.is_same_file(&named)) => {
                self.reader = context.open_input(self.name).ok();
                if self.reader.is_some() {
                    let change = if open.is_some() { "has been replaced" } else { "has appeared" };
                    context.warn(format_args!("{name} {change};  following new file"));
                }
            }
            _ => {}
        }
    }
}

fn metadata(reader: &Reader) -> Option<Metadata> {
    reader.stream().file()?.metadata().ok()
}
