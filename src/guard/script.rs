//! The check of a parsed script, so that one that is evidently harmful does not start.

use bstr::ByteSlice;
use tenantbox_budget::{Budget, Stop};
use tenantbox_fs::Files;
use tenantbox_shell::{CommandOutline, Source};

use super::commands::{self, Words};
use super::paths::{self, is_among};
use super::{Blocked, Check, Guard, fork_bomb, leak};
use crate::redact::MARKER;

/// Commands that read every operand.
const READERS: &[&str] = &["base64", "cat", "head", "hexdump", "less", "more", "nl", "od", "strings", "tac", "tail"];
/// How far to follow `bash -c` and `eval`. Deeper scripts are checked as they run, like all others.
const MOST_NESTED_SCRIPTS: usize = 3;

/// One script under examination.
struct Review<'a> {
    guard: &'a Guard,
    files: &'a Files,
    budget: &'a Budget,
    /// `None` once the script may have changed it.
    cwd: Option<&'a [u8]>,
}

impl Guard {
    pub fn check_script(&self, script: &mut Source, files: &Files, budget: &Budget) -> Result<(), Stop> {
        Review { guard: self, files, budget, cwd: Some(files.cwd()) }.check(script, MOST_NESTED_SCRIPTS)
    }
}

impl Review<'_> {
    fn check(&mut self, source: &mut Source, nesting_left: usize) -> Result<(), Stop> {
        let (outlines, script) = (source.outline(self.budget), source.text());
        // Looked for once, since a long script may have as many redirections as lines.
        let marked_script = script.contains_str(MARKER).then_some(script);
        let policy = &self.guard.sandbox.policy;
        self.guard.enforce(fork_bomb::check(&outlines).and_then(|()| policy.check_text(script)))?;
        let mut stage_before = Vec::new();
        for command in &outlines {
            self.budget.poll()?;
            let written: Vec<_> = command.words.iter().map(Option::as_deref).collect();
            let words = commands::skip_wrappers(&written);
            // A function may be called from anywhere.
            let cwd = self.cwd.filter(|_| command.function.is_none());
            self.check_redirections(command, marked_script, cwd)?;
            self.guard.enforce(commands::program(words).map_or(Ok(()), |name| policy.check_name(name)))?;
            self.guard.enforce(leak::check(words.iter().map(|word| word.unwrap_or_default()), || {
                command.variables.clone()
            }))?;
            if commands::program(words).is_some_and(|name| !self.guard.is_custom(name)) {
                self.guard.enforce(commands::check(words, cwd))?;
                self.guard.enforce(self.check_reads(files_read(words), cwd))?;
            }
            self.guard.enforce(commands::check_pipe(commands::skip_wrappers(&stage_before), words, cwd))?;
            if let Some(nested) = nested_script(words).filter(|_| nesting_left > 0) {
                self.check(&mut Source::from(&nested), nesting_left - 1)?;
            }
            if may_change_directory(words) {
                self.cwd = None;
            }
            stage_before = if command.concurrent { written } else { Vec::new() };
        }
        self.budget.check()
    }

    fn check_redirections(
        &self,
        command: &CommandOutline,
        marked_script: Option<&[u8]>,
        cwd: Option<&[u8]>,
    ) -> Result<(), Stop> {
        for target in command.writes.iter().filter_map(|target| commands::resolve(target, cwd)) {
            self.guard.enforce(paths::check_device_write(&target))?;
            marked_script.map_or(Ok(()), |script| self.guard.check_rewrite(self.files, &target, script))?;
        }
        self.guard.enforce(self.check_reads(command.reads.iter().map(Vec::as_slice), cwd))
    }

    /// Only a file that is there counts, so that `[ -f .env ] && source .env` runs where there is none.
    fn check_reads<'w>(&self, operands: impl IntoIterator<Item = &'w [u8]>, cwd: Option<&[u8]>) -> Check {
        let is_protected = |path: &Vec<u8>| {
            self.guard.sandbox.policy.is_protected(path) && self.files.lstat(path).is_ok_and(|found| found.is_file())
        };
        let protected = operands.into_iter().filter_map(|operand| commands::resolve(operand, cwd)).find(is_protected);
        protected.map_or(Ok(()), |path| Err(Blocked::protected_read(&path)))
    }
}

fn files_read<'a>(words: Words<'a>) -> Vec<&'a [u8]> {
    match (commands::program(words), words) {
        (Some(b"source" | b"."), [_, Some(file), ..]) => vec![file],
        (Some(name), [_, args @ ..]) if is_among(name, READERS) => commands::operands(args).collect(),
        _ => Vec::new(),
    }
}

fn nested_script(words: Words) -> Option<Vec<u8>> {
    match (commands::program(words)?, words) {
        (b"eval", [_, args @ ..]) => Some(bstr::join(" ", args.iter().copied().collect::<Option<Vec<_>>>()?)),
        (b"bash" | b"sh", [_, Some(option), Some(script), ..]) => {
            (option.starts_with(b"-") && option.ends_with_str("c")).then(|| script.to_vec())
        }
        _ => None,
    }
}

/// Any command that is not a program of ours may be a function, from this call or an earlier one.
fn may_change_directory(words: Words) -> bool {
    let is_program = |name| crate::programs::STANDARD.get(name).is_some() || is_among(name, &["export", "set"]);
    !words.is_empty() && !commands::program(words).is_some_and(is_program)
}
