//! Running what is neither a function nor a builtin.

use std::collections::BTreeMap;
use std::rc::Rc;

use bstr::ByteSlice;
use tenantbox_command::{Errno, Process, Status};

use crate::flow::Flow;
use crate::name::{Name, known};
use crate::options::Flag;
use crate::quoting;
use crate::shell::Shell;
use crate::variables::Attributes;

/// A model that misses one of these tends to try installing it, so it is told that there is no point.
#[rustfmt::skip]
const WELL_KNOWN_PROGRAMS: [&str; 33] = [
    "apk", "apt", "apt-get", "brew", "bun", "cargo", "cc", "clang", "curl", "deno", "dnf", "docker", "g++", "gcc", "git",
    "go", "java", "make", "node", "npm", "npx", "perl", "pip", "pip3", "pnpm", "python", "python3", "ruby", "ssh", "sudo",
    "uv", "wget", "yarn",
];

/// Where programs were found, and how often each has run.
#[derive(Clone, Default)]
pub(crate) struct Hashed {
    /// The `PATH` that they were found in.
    search_path: Vec<u8>,
    pub files: BTreeMap<Vec<u8>, (Vec<u8>, u32)>,
}

impl Shell {
    pub(crate) fn search_path(&self) -> &[u8] {
        self.variables.text(&known::PATH).unwrap_or_default()
    }

    pub(crate) fn hashed_mut(&mut self) -> &mut Hashed {
        if self.hashed.search_path != self.search_path() {
            self.hashed = Rc::new(Hashed { search_path: self.search_path().to_vec(), files: BTreeMap::new() });
        }
        Rc::make_mut(&mut self.hashed)
    }

    pub(crate) fn hashed_file(&self, name: &[u8]) -> Option<&[u8]> {
        self.hashed.files.get(name).filter(|_| self.hashed.search_path == self.search_path()).map(|(file, _)| &file[..])
    }

    fn find_program(&mut self, name: &[u8]) -> Option<Vec<u8>> {
        let file =
            self.hashed_file(name).map(<[u8]>::to_vec).or_else(|| self.process.locate(name, self.search_path()))?;
        // A subshell's table would be thrown away.
        if self.subshell_depth == 0 && self.options.has(Flag::HASH_ALL) && !name.contains(&b'/') {
            let (_, hits) = self.hashed_mut().files.entry(name.to_vec()).or_insert_with(|| (file.clone(), 0));
            *hits = hits.saturating_add(1);
        }
        Some(file)
    }

    /// The process that a program started now would be.
    pub(crate) fn child_process(&mut self) -> Flow<Process> {
        let mut env = self.variables.exported().clone();
        self.functions.export_to(&mut env, &self.budget)?;
        static OPTION_LISTS: [Name; 2] = [Name::fixed("SHELLOPTS"), Name::fixed("BASHOPTS")];
        for name in
            OPTION_LISTS.iter().filter(|name| self.variables.get(name).is_some_and(|list| list.has(Attributes::EXPORT)))
        {
            env.set(
                name.as_bytes(),
                self.variable(name).and_then(|list| list.value.as_scalar().map(<[u8]>::to_vec)).unwrap_or_default(),
            );
        }
        Ok(Process { env, ..self.process.clone() })
    }

    pub(super) fn run_external(&mut self, argv: Vec<Vec<u8>>) -> Flow<Status> {
        match self.find_program(&argv[0]) {
            Some(file) => {
                let process = self.child_process()?;
                self.run_program(&process, &file, argv)
            }
            None => self.not_found(argv),
        }
    }

    pub(crate) fn run_program(&self, process: &Process, file: &[u8], argv: Vec<Vec<u8>>) -> Flow<Status> {
        process.system.pids.launcher.set(Some(self.pid.number));
        let errno = match process.load(file, argv) {
            Ok(program) => return Ok(process.run(program)?),
            Err(error) => error.errno().map_err(|error| self.unwind_for(error))?,
        };
        self.budget.check()?;
        let cause = match (errno, process.files.stat(file)) {
            (_, Ok(found)) if found.is_dir() => Errno::IsDirectory.to_string(),
            (Errno::NotFound, Ok(_)) => "cannot execute: required file not found".into(),
            (Errno::NotExecutable, _) => format!("cannot execute binary file: {errno}"),
            _ => errno.to_string(),
        };
        self.report(format_args!("{}: {cause}", file.as_bstr()));
        Ok(if errno == Errno::NotFound { 127 } else { 126 })
    }

    fn not_found(&mut self, mut argv: Vec<Vec<u8>>) -> Flow<Status> {
        const HANDLER: &[u8] = b"command_not_found_handle";
        if let Some(handler) = self.functions.get(HANDLER).cloned() {
            argv.insert(0, HANDLER.to_vec());
            let mut child = self.fork();
            child.functions.remove(HANDLER);
            return Ok(child.run_to_exit(|shell| shell.call(handler, argv))?);
        }
        let name = &argv[0];
        let quoted =
            name.iter().any(u8::is_ascii_control).then(|| quoting::reusable(name, &self.budget)).transpose()?;
        let shown = quoted.as_ref().unwrap_or(name);
        let cause = if self.search_path().is_empty() { "No such file or directory" } else { "command not found" };
        self.report(format_args!("{}: {cause}", shown.as_bstr()));
        if WELL_KNOWN_PROGRAMS.iter().any(|known| known.as_bytes() == name)
            && self.process.system.registry.get(name).is_none()
        {
            let name = name.as_bstr();
            self.report(format_args!(
                "this sandbox has no {name}, and cannot install programs; `ls /usr/bin' lists those it has"
            ));
        }
        Ok(127)
    }
}
