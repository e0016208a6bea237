//! GNU `tar`.
//!
//! Compression is another command at the end of a pipe, as it is for GNU: `-z` runs `gzip`, and `-J` runs `xz` if the
//! host has added one.

mod compare;
mod create;
mod delete;
mod extract;
mod header;
mod listing;
mod names;
mod options;
mod read;
mod selection;
mod stream;
mod transform;

use std::fmt::Display;

use tenantbox_command::{Context, Errno, Error, Process, Result, Status, quote};

use self::listing::Listing;
use self::options::{Operation, Options};

const FAILURE: Status = 2;

/// One run of `tar`.
struct Tar<'a, 'b> {
    context: &'b mut Context<'a>,
    options: &'b Options,
    listing: Listing,
    /// The warnings that are given only once.
    said: Vec<String>,
    status: Status,
}

pub fn tar(context: &mut Context) -> Result<Status> {
    let outcome = Options::parse(context).and_then(|(operation, options)| {
        let listing = Listing::new(context, operation, &options);
        Tar { context, options: &options, listing, said: Vec::new(), status: 0 }.run(operation)
    });
    match outcome {
        Ok(FAILURE) => Err(Error::failed("Exiting with failure status due to previous errors")),
        Err(error @ Error::Usage(_)) => Err(refuse_usage(context, &error, FAILURE)),
        Err(error @ (Error::Failed(_) | Error::Os(_) | Error::Write(_))) => {
            context.warn(error);
            Err(Error::failed("Error is not recoverable: exiting now"))
        }
        other => other,
    }
}

fn refuse_usage(context: &mut Context, error: &Error, status: Status) -> Error {
    context.warn(format_args!("{error}\nTry 'tar --help' or 'tar --usage' for more information."));
    Error::Exit(status)
}

/// A name as `tar` shows it: with escapes for what cannot be printed, and no quotes.
fn shown(name: &[u8]) -> String {
    let quoted = quote::curly(name);
    quoted['‘'.len_utf8()..quoted.len() - '’'.len_utf8()].to_string()
}

fn cannot(action: &str, name: &[u8], cause: impl Display) -> Error {
    Error::failed(format_args!("{}: Cannot {action}: {cause}", shown(name)))
}

impl Tar<'_, '_> {
    fn run(mut self, operation: Operation) -> Result<Status> {
        match operation {
            Operation::Create => self.create()?,
            Operation::Append | Operation::Update => self.append(operation == Operation::Update)?,
            Operation::List => self.for_each_selected(|tar, member, _, _| {
                let renamed = tar.renamed_for_extraction(member)?;
                tar.list(&renamed, &member.name)
            })?,
            Operation::Extract => self.extract()?,
            Operation::Compare => self.compare()?,
            Operation::Delete => self.delete()?,
        }
        Ok(self.status)
    }

    /// Reports a failure that the run goes on from.
    fn fail(&mut self, message: impl Display) {
        self.context.warn(message);
        self.status = FAILURE;
    }

    fn fail_to(&mut self, action: &str, name: &[u8], cause: Errno) {
        self.fail(cannot(action, name, cause));
    }

    fn warn_once(&mut self, message: String) {
        if !self.said.contains(&message) {
            self.context.warn(&message);
            self.said.push(message);
        }
    }

    /// This process, moved to where `-C` says.
    fn process_in(&self, directory: &[u8]) -> Result<Process> {
        let mut process = self.context.process.clone();
        if !directory.is_empty() {
            process.files.chdir(directory).map_err(|errno| cannot("open", directory, errno))?;
        }
        Ok(process)
    }

    /// Drops the start of a name that would lead out of the current directory: slashes, and all up to the last `..`.
    fn confine<'n>(&mut self, name: &'n [u8], what: &str) -> &'n [u8] {
        if self.options.keeps_absolute_names {
            return name;
        }
        let (mut start, mut position) = (0, 0);
        for component in name.split(|&byte| byte == b'/') {
            if component == b".." || (component.is_empty() && start == position) {
                start = name.len().min(position + component.len() + 1);
            }
            position += component.len() + 1;
        }
        let (dropped, rest) = name.split_at(start);
        if !dropped.is_empty() {
            self.warn_once(format!("Removing leading `{}' from {what}", shown(dropped)));
        }
        if rest.is_empty() { b"." } else { rest }
    }
}
