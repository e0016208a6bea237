//! Finding a program by name, and running it.

use std::sync::Arc;

use bstr::ByteSlice;
use tenantbox_budget::Stop;
use tenantbox_fs::{Errno, OpenOptions, path};

use crate::{Context, Process, Result, Runnable, Status};

pub const DEFAULT_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
/// These hold exactly the registry's programs and cannot be written, so a lookup need not touch the filesystem.
const PROGRAM_DIRECTORIES: [&[u8]; 2] = [b"/usr/bin", b"/bin"];
const EMPTY_DIRECTORIES: [&[u8]; 4] = [b"/usr/local/sbin", b"/usr/local/bin", b"/usr/sbin", b"/sbin"];
const PROGRAM_MAGIC: &[u8] = b"\x7fELF\0tenantbox\0";
/// As on Linux.
const MOST_INTERPRETERS: usize = 4;
/// Commands copy, quote and parse an argument as if it were short. Linux allows a thirty-second of this.
const LONGEST_ARGUMENT: usize = 4 << 20;
const CANNOT_RUN: Status = 126;

/// The content of `/usr/bin/NAME`. It names the program, so a copy or a link runs too.
pub fn program_file(name: &[u8]) -> Vec<u8> {
    [PROGRAM_MAGIC, name].concat()
}

/// A program that has been found, with the arguments that it will get.
pub struct Program {
    runnable: Arc<dyn Runnable>,
    argv: Vec<Vec<u8>>,
}

impl Process {
    /// Runs `argv[0]`, looked up as `execvp` would, and waits for it.
    ///
    /// Fails with `Error::Os` if it could not start, and otherwise only with `Error::Stopped`. A program's own
    /// failures are on its stderr and in its status. To run it alongside, call this inside `Budget::spawn`.
    pub fn exec(&self, argv: Vec<Vec<u8>>) -> Result<Status> {
        self.system.guard.check(&argv, &self.files)?;
        let search_path = self.env.get("PATH").unwrap_or(DEFAULT_PATH.as_bytes());
        let file = argv.first().and_then(|name| self.locate(name, search_path)).ok_or(Errno::NotFound)?;
        let program = self.load(&file, argv)?;
        Ok(self.run(program)?)
    }

    /// Each file called `name` in the directories of `search_path`, with whether it is executable.
    pub fn search<'a>(&'a self, name: &'a [u8], search_path: &'a [u8]) -> impl Iterator<Item = (Vec<u8>, bool)> + 'a {
        // A stop ends the search, and the caller meets it at its next poll.
        let directories = search_path.split_str(":").take_while(|_| self.budget().poll().is_ok());
        directories.filter(|directory| !EMPTY_DIRECTORIES.contains(directory)).filter_map(move |directory| {
            let candidate = path::join(if directory.is_empty() { b"." } else { directory }, name);
            if PROGRAM_DIRECTORIES.contains(&directory) {
                return self.system.registry.get(name).map(|_| (candidate, true));
            }
            let metadata = self.files.stat(&candidate).ok().filter(|metadata| !metadata.is_dir())?;
            Some((candidate, metadata.permits(1)))
        })
    }

    /// The file that `name` would run: the first executable one, or else the first.
    pub fn locate(&self, name: &[u8], search_path: &[u8]) -> Option<Vec<u8>> {
        if name.contains(&b'/') {
            return Some(name.to_vec());
        }
        let executable = self.search(name, search_path).find(|(_, is_executable)| *is_executable);
        executable.or_else(|| self.search(name, search_path).next()).map(|(file, _)| file)
    }

    /// Finds what `file` runs, following `#!` lines. A text file without one is a bash script.
    pub fn load(&self, file: &[u8], mut argv: Vec<Vec<u8>>) -> Result<Program> {
        let mut file = file.to_vec();
        for _ in 0..=MOST_INTERPRETERS {
            let head = self.read_head(&file)?;
            if let Some(name) = head.strip_prefix(PROGRAM_MAGIC) {
                let runnable = self.system.registry.get(name).ok_or(Errno::NotFound)?.clone();
                // Under another name, through a copy or a link, it is still that program to the guard.
                if let Some((_, args)) = argv.split_first().filter(|(called, _)| path::basename(called) != name) {
                    self.system.guard.check(&[&[name.to_vec()], args].concat(), &self.files)?;
                }
                return Ok(Program { runnable, argv });
            }
            let mut words = interpreter(&head)?;
            let script = std::mem::replace(&mut file, words[0].clone());
            words.push(script);
            argv.splice(..1, words);
            self.system.guard.check(&argv, &self.files)?;
        }
        Err(Errno::SymlinkLoop.into())
    }

    fn read_head(&self, file: &[u8]) -> Result<Vec<u8>> {
        if PROGRAM_DIRECTORIES.contains(&path::dirname(file)) && !file.ends_with(b"/") {
            return Ok(program_file(path::basename(file)));
        }
        let metadata = self.files.stat(file)?;
        if !metadata.is_file() || !metadata.permits(1) {
            return Err(Errno::PermissionDenied.into());
        }
        let chunk = self.open(file, OpenOptions::READ)?.read()?;
        Ok(chunk[..chunk.len().min(256)].to_vec())
    }

    /// Runs a program that the guard has already seen.
    pub fn run(&self, program: Program) -> std::result::Result<Status, Stop> {
        let budget = self.budget();
        budget.poll()?;
        let mut context = Context::new(self, &program.argv);
        if program.argv.iter().any(|word| word.len() > LONGEST_ARGUMENT) {
            let advice = "pass it in a file or on standard input";
            context.warn(format_args!("Argument list too long: one is over {} MiB; {advice}", LONGEST_ARGUMENT >> 20));
            return Ok(CANNOT_RUN);
        }
        budget.nest(|| context.run(&*program.runnable))
    }
}

/// The interpreter of a script that starts with `head`, and the one argument that Linux allows it.
fn interpreter(head: &[u8]) -> Result<Vec<Vec<u8>>> {
    let first_line = head.split_str("\n").next().unwrap_or_default();
    if first_line.contains(&0) {
        return Err(Errno::NotExecutable.into());
    }
    let is_blank = |character| character == ' ' || character == '\t';
    let line = first_line.strip_prefix(b"#!").unwrap_or_default().trim_with(is_blank);
    Ok(match line.find_byteset(" \t") {
        _ if line.is_empty() => vec![b"/bin/bash".to_vec()],
        Some(gap) => vec![line[..gap].to_vec(), line[gap..].trim_with(is_blank).to_vec()],
        None => vec![line.to_vec()],
    })
}
