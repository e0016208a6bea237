//! `-exec` and its kin.

use bstr::ByteSlice;
use tenantbox_command::fs::path;
use tenantbox_command::{Context, Result, Stream, quote, signal};

use super::Search;
use super::expression::Visit;

/// As much as GNU puts on one command line.
const MOST_BATCH_BYTES: usize = 128 << 10;

/// A command that runs once for each file.
pub struct Exec {
    pub words: Vec<Vec<u8>>,
    pub is_in_directory: bool,
    pub asks: bool,
}

impl Exec {
    pub fn run(&self, visit: &mut Visit) -> Result<bool> {
        let path = visit.walk.path();
        if self.asks {
            let question =
                [&b"< "[..], self.words.first().map_or(&[][..], Vec::as_slice), b" ... ", path, b" > ? "].concat();
            if !visit.search.prompt.ask(visit.context, &question)? {
                return Ok(false);
            }
        }
        let (directory, file) = locate(path, self.is_in_directory);
        let placeholders: usize = self.words.iter().map(|word| word.find_iter("{}").count()).sum();
        visit.context.budget.reserve(placeholders.saturating_mul(file.len()))?;
        let argv = self.words.iter().map(|word| word.replace("{}", &file)).collect();
        launch(visit.context, visit.search, argv, directory, self.asks)
    }
}

/// A command that runs once for many files.
pub struct Batch {
    words: Vec<Vec<u8>>,
    is_in_directory: bool,
    files: Vec<Vec<u8>>,
    directory: Option<Vec<u8>>,
    bytes: usize,
}

impl Batch {
    pub fn new(words: Vec<Vec<u8>>, is_in_directory: bool) -> Self {
        Self { words, is_in_directory, files: Vec::new(), directory: None, bytes: 0 }
    }

    pub fn add(&mut self, visit: &mut Visit) -> Result<()> {
        let (directory, file) = locate(visit.walk.path(), self.is_in_directory);
        if directory != self.directory.as_deref() || self.bytes + file.len() >= MOST_BATCH_BYTES {
            self.run(visit.context, visit.search)?;
            self.directory = directory.map(<[u8]>::to_vec);
        }
        self.bytes += file.len() + 1;
        self.files.push(file);
        Ok(())
    }

    pub fn run(&mut self, context: &mut Context, search: &mut Search) -> Result<()> {
        if std::mem::take(&mut self.bytes) > 0 {
            let argv = self.words.iter().cloned().chain(self.files.drain(..)).collect();
            if !launch(context, search, argv, self.directory.as_deref(), false)? {
                search.status = 1;
            }
        }
        Ok(())
    }
}

/// Where a command runs, and what it is given for the file.
fn locate(path: &[u8], is_in_directory: bool) -> (Option<&[u8]>, Vec<u8>) {
    if is_in_directory {
        (Some(path::dirname(path)), path::join(b".", path::basename(path)))
    } else {
        (None, path.to_vec())
    }
}

/// Says whether the command succeeded. After `-ok`, standard input is kept for the answers.
fn launch(
    context: &mut Context,
    search: &mut Search,
    argv: Vec<Vec<u8>>,
    directory: Option<&[u8]>,
    withholds_stdin: bool,
) -> Result<bool> {
    context.stdout.flush()?;
    search.outputs.flush()?;
    let name = argv.first().cloned().unwrap_or_default();
    let mut process = context.process.clone();
    if withholds_stdin {
        process.descriptors.set(0, Some(Stream::null()));
    }
    let entered = directory.map_or(Ok(()), |directory| process.files.chdir(directory));
    match entered.map_err(Into::into).and_then(|()| process.exec(argv)) {
        Ok(0) => return Ok(true),
        Ok(status) if status == 128 + signal::PIPE => {
            context.warn(format_args!("{} terminated by signal {}", quote::curly(&name), signal::PIPE));
        }
        Ok(_) => {}
        Err(error) => context.warn(format_args!("{}: {}", quote::curly(&name), error.errno()?)),
    }
    Ok(false)
}
