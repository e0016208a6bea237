//! `cd`, `pwd` and the directory stack.

use std::sync::Arc;

use bstr::ByteSlice;
use tenantbox_command::Status;
use tenantbox_command::fs::{self, path};

use super::Args;
use crate::flow::Flow;
use crate::name::{Name, known};
use crate::options::Flag;
use crate::shell::Shell;
use crate::text::parse_integer;
use crate::variables::Where;

impl Shell {
    /// Starts a shell off in `cwd`, where its process already is.
    pub(crate) fn settle_in(&mut self, cwd: Arc<[u8]>) {
        if self.variables.text(&known::PWD) != Some(&cwd) {
            self.variables.export(&known::PWD, Where::Global, &cwd);
        }
        self.cwd = cwd;
    }

    /// The working directory first.
    pub(crate) fn directory_stack(&self) -> Vec<Vec<u8>> {
        std::iter::once(self.cwd.to_vec()).chain(self.pushed_directories.iter().cloned()).collect()
    }

    pub(crate) fn abbreviate_home(&self, directory: &[u8]) -> Vec<u8> {
        let home = self.variables.text(&known::HOME).filter(|home| home.len() > 1);
        match home.and_then(|home| directory.strip_prefix(home)) {
            Some(rest @ ([] | [b'/', ..])) => [b"~", rest].concat(),
            _ => directory.to_vec(),
        }
    }

    fn change_directory(&mut self, target: &[u8], is_physical: bool) -> Flow<()> {
        let entered = self.enter(target, is_physical);
        self.budget.check()?;
        self.cwd = entered.map_err(|errno| self.fail(format_args!("{}: {errno}", target.as_bstr())))?;
        let previous = self.variables.text(&known::PWD).unwrap_or_default().to_vec();
        self.set(&known::OLDPWD, &previous)?;
        self.set(&known::PWD, &self.cwd.clone())
    }

    /// Logically, `..` undoes the last name in the path, even if that was a symlink.
    fn enter(&mut self, target: &[u8], is_physical: bool) -> fs::Result<Arc<[u8]>> {
        /// Linux's `PATH_MAX`.
        const LONGEST_PATH: usize = 4096;
        if target.len() > LONGEST_PATH {
            return Err(fs::Errno::NameTooLong);
        }
        let files = &mut self.process.files;
        let spelled = path::join(&self.cwd, target);
        // What a `..` undoes must exist, unless it is the working directory, which may have been removed.
        let is_walkable = spelled
            .find_iter("/..")
            .filter(|&up| up > spelled.len() - target.len())
            .all(|up| files.stat(&path::normalize(&spelled[..=up])).is_ok());
        let logical = path::normalize(&spelled);
        if !is_physical && is_walkable && files.chdir(&logical).is_ok() {
            return Ok(logical.into());
        }
        files.chdir(if target.is_empty() { b"." } else { target })?;
        Ok(files.cwd().into())
    }

    /// Where `CDPATH` finds `target`, if that is somewhere other than here.
    fn along_cd_path(&self, target: &[u8]) -> Option<Vec<u8>> {
        let is_explicit =
            target.starts_with(b"/") || matches!(path::components(target).next(), None | Some(b"." | b".."));
        let mut candidates = self
            .variables
            .text(&known::CDPATH)
            .filter(|_| !is_explicit)?
            .split_str(":")
            .take_while(|_| self.budget.poll().is_ok())
            .map(|base| path::join(base, target));
        candidates
            .find(|candidate| self.process.files.stat(candidate).is_ok_and(|file| file.is_dir()))
            .filter(|found| found != target)
    }

    /// With `cdable_vars`, a name that is no directory may be a variable that holds one.
    fn named_directory(&self, target: &[u8]) -> Option<Vec<u8>> {
        let applies = self.options.has(Flag::CDABLE_VARS) && self.process.files.stat(target).is_err();
        self.variables.text(&Name::parse(target).filter(|_| applies)?).map(<[u8]>::to_vec)
    }

    fn is_physical(&self, last_option: Option<u8>) -> bool {
        last_option.map_or(self.options.has(Flag::PHYSICAL), |letter| letter == b'P')
    }
}

pub(super) fn cd(shell: &mut Shell, args: Args) -> Flow<Status> {
    let options = shell.parse_options(args, "LPe")?;
    let variable =
        |name| shell.variables.text(name).map(<[u8]>::to_vec).ok_or_else(|| shell.fail(format_args!("{name} not set")));
    let (target, is_shown) = match options.operands {
        [] => (variable(&known::HOME)?, false),
        [dash] if dash == b"-" => (variable(&known::OLDPWD)?, true),
        [target] => shell
            .along_cd_path(target)
            .or_else(|| shell.named_directory(target))
            .map_or((target.clone(), false), |found| (found, true)),
        _ => return Err(shell.fail("too many arguments")),
    };
    shell.change_directory(&target, shell.is_physical(options.last_of(b"LP")))?;
    if is_shown {
        shell.print_line(&[&shell.cwd])?;
    }
    Ok(0)
}

pub(super) fn pwd(shell: &mut Shell, args: Args) -> Flow<Status> {
    if !shell.is_physical(shell.parse_options(args, "LP")?.last_of(b"LP")) {
        return shell.print_line(&[&shell.cwd]).map(|()| 0);
    }
    let real = shell
        .process
        .files
        .realpath(b".")
        .map_err(|errno| shell.fail(format_args!("error retrieving current directory: {errno}")))?;
    shell.print_line(&[&real]).map(|()| 0)
}

/// The arguments of `dirs`, `pushd` and `popd`, where `-2` is a place in the stack and no option.
#[derive(Default)]
struct StackArguments<'a> {
    letters: Vec<u8>,
    index: Option<usize>,
    directories: Vec<&'a [u8]>,
}

fn stack_arguments<'a>(shell: &Shell, args: Args<'a>, letters: &[u8]) -> Flow<StackArguments<'a>> {
    let mut parsed = StackArguments::default();
    let mut words = args.iter().map(Vec::as_slice);
    for word in words.by_ref().take_while(|word| *word != b"--") {
        match word {
            [b'-', letter] if letters.contains(letter) => parsed.letters.push(*letter),
            [sign @ (b'-' | b'+'), digits @ ..] if !digits.is_empty() => {
                let number = parse_integer(digits).and_then(|number| usize::try_from(number).ok());
                let number =
                    number.ok_or_else(|| shell.wrong_usage(format_args!("{}: invalid number", word.as_bstr())))?;
                let from_end = shell.pushed_directories.len().checked_sub(number).ok_or_else(|| {
                    match shell.pushed_directories.len() {
                        0 => shell.fail("directory stack empty"),
                        _ => shell.fail(format_args!("{}: directory stack index out of range", word.as_bstr())),
                    }
                })?;
                parsed.index = Some(if *sign == b'+' { number } else { from_end });
            }
            _ => parsed.directories.push(word),
        }
    }
    parsed.directories.extend(words);
    Ok(parsed)
}

fn refuse_directories(shell: &Shell, parsed: &StackArguments, problem: &str) -> Flow<()> {
    let refusal =
        parsed.directories.first().map(|word| shell.wrong_usage(format_args!("{}: {problem}", word.as_bstr())));
    refusal.map_or(Ok(()), Err)
}

pub(super) fn dirs(shell: &mut Shell, args: Args) -> Flow<Status> {
    let parsed = stack_arguments(shell, args, b"clpv")?;
    refuse_directories(shell, &parsed, "invalid option")?;
    let has = |letter| parsed.letters.contains(&letter);
    if has(b'c') {
        shell.pushed_directories.clear();
        return Ok(0);
    }
    let stack = shell.directory_stack().into_iter().enumerate();
    let entries =
        stack.filter(|(index, _)| parsed.index.is_none_or(|wanted| wanted == *index)).map(|(index, directory)| {
            let number = if has(b'v') { format!("{index:2}  ") } else { String::new() };
            [number.into_bytes(), if has(b'l') { directory } else { shell.abbreviate_home(&directory) }].concat()
        });
    shell.print_line(&[&bstr::join(if has(b'v') || has(b'p') { "\n" } else { " " }, entries)]).map(|()| 0)
}

pub(super) fn pushd(shell: &mut Shell, args: Args) -> Flow<Status> {
    let parsed = stack_arguments(shell, args, b"n")?;
    let stays = !parsed.letters.is_empty();
    let mut stack = shell.directory_stack();
    match (parsed.index, &parsed.directories[..]) {
        (Some(index), _) => stack.rotate_left(index),
        (None, []) if stack.len() < 2 => return Err(shell.fail("no other directory")),
        (None, []) => stack.swap(0, 1),
        (None, [b"-"]) => {
            stack.insert(0, shell.variables.text(&known::OLDPWD).ok_or_else(|| shell.fail("OLDPWD not set"))?.to_vec())
        }
        (None, [target]) => stack.insert(usize::from(stays), shell.along_cd_path(target).unwrap_or(target.to_vec())),
        _ => return Err(shell.fail("too many arguments")),
    }
    adopt_stack(shell, stack, stays)
}

pub(super) fn popd(shell: &mut Shell, args: Args) -> Flow<Status> {
    let parsed = stack_arguments(shell, args, b"n")?;
    refuse_directories(shell, &parsed, "invalid argument")?;
    let mut stack = shell.directory_stack();
    if stack.len() < 2 {
        return Err(shell.fail("directory stack empty"));
    }
    let index = parsed.index.unwrap_or(0).max(usize::from(!parsed.letters.is_empty()));
    stack.remove(index);
    adopt_stack(shell, stack, index > 0)
}

fn adopt_stack(shell: &mut Shell, mut stack: Vec<Vec<u8>>, stays: bool) -> Flow<Status> {
    let top = stack.remove(0);
    if !stays {
        shell.change_directory(&top, shell.is_physical(None))?;
    }
    shell.pushed_directories = stack;
    dirs(shell, &[])
}
