//! `type`, `command`, `builtin` and `hash`: what a name would run.

use std::sync::Arc;

use bstr::ByteSlice;
use tenantbox_command::{DEFAULT_PATH, Status};

use super::{Args, alias};
use crate::flow::{Flow, Unwind};
use crate::options::Flag;
use crate::shell::Shell;
use crate::syntax::ast::Function;
use crate::syntax::{KEYWORDS, print};

enum Meaning {
    Alias(Vec<u8>),
    Keyword,
    Function(Arc<Function>),
    Builtin,
    File(Vec<u8>),
}

/// All that `name` could mean, the one that wins first.
fn meanings(shell: &Shell, name: &[u8], search_path: &[u8]) -> Vec<Meaning> {
    let alias = shell.aliases.get(name).filter(|_| shell.options.has(Flag::EXPAND_ALIASES));
    let mut meanings = Vec::from_iter(alias.cloned().map(Meaning::Alias));
    meanings.extend(KEYWORDS.iter().any(|keyword| keyword.as_bytes() == name).then_some(Meaning::Keyword));
    meanings.extend(shell.functions.get(name).map(|definition| Meaning::Function(definition.function.clone())));
    meanings
        .extend(super::find(name).filter(|_| !shell.process.system.registry.is_custom(name)).map(|_| Meaning::Builtin));
    if !name.contains(&b'/') {
        meanings.extend(
            shell
                .process
                .search(name, search_path)
                .filter(|(_, is_executable)| *is_executable)
                .map(|(file, _)| Meaning::File(file)),
        );
    } else if shell.process.files.stat(name).is_ok_and(|file| file.is_file() && file.permits(1)) {
        meanings.push(Meaning::File(name.to_vec()));
    }
    meanings
}

impl Meaning {
    fn kind(&self) -> &'static [u8] {
        match self {
            Self::Alias(_) => b"alias",
            Self::Keyword => b"keyword",
            Self::Function(_) => b"function",
            Self::Builtin => b"builtin",
            Self::File(_) => b"file",
        }
    }

    fn explain(&self, shell: &Shell, name: &[u8]) -> Flow<()> {
        match self {
            Self::Alias(text) => shell.print_line(&[name, b" is aliased to `", text, b"'"]),
            Self::Keyword => shell.print_line(&[name, b" is a shell keyword"]),
            Self::Function(function) => shell.print_line(&[name, b" is a function\n", &print::function(function)]),
            Self::Builtin if shell.is_special_builtin(name) => {
                shell.print_line(&[name, b" is a special shell builtin"])
            }
            Self::Builtin => shell.print_line(&[name, b" is a shell builtin"]),
            Self::File(file) if shell.hashed_file(name) == Some(file) => {
                shell.print_line(&[name, b" is hashed (", file, b")"])
            }
            Self::File(file) => shell.print_line(&[name, b" is ", file]),
        }
    }
}

fn not_found(shell: &Shell, name: &[u8]) -> Unwind {
    shell.fail(format_args!("{}: not found", name.as_bstr()))
}

/// `type`
pub(super) fn describe(shell: &mut Shell, args: Args) -> Flow<Status> {
    let options = shell.parse_options(args, "afptP")?;
    let style = options.last_of(b"ptP");
    shell.for_each(options.operands, |shell, name| {
        let mut meanings = meanings(shell, name, shell.search_path());
        meanings.retain(|meaning| match meaning {
            Meaning::File(_) => true,
            Meaning::Function(_) if options.has(b'f') => false,
            _ => !options.has(b'P'),
        });
        if !options.has(b'a') {
            meanings.truncate(1);
            // With nothing better, a file that cannot be run is still what the name would try.
            let any_file = || shell.process.search(name, shell.search_path()).next().filter(|_| !name.contains(&b'/'));
            meanings.extend(meanings.is_empty().then(any_file).flatten().map(|(file, _)| Meaning::File(file)));
        }
        if meanings.is_empty() {
            return Err(if style.is_none() { not_found(shell, name) } else { Unwind::Failed });
        }
        meanings.iter().try_for_each(|meaning| match (style, meaning) {
            (None, _) => meaning.explain(shell, name),
            (Some(b't'), _) => shell.print_line(&[meaning.kind()]),
            (_, Meaning::File(file)) => shell.print_line(&[file]),
            _ => Ok(()),
        })
    })
}

pub(super) fn command(shell: &mut Shell, args: Args) -> Flow<Status> {
    let options = shell.parse_options(args, "pvV")?;
    let search_path = if options.has(b'p') { DEFAULT_PATH.into() } else { shell.search_path().to_vec() };
    let Some(first) = options.operands.first() else { return Ok(0) };
    let Some(style) = options.last_of(b"vV") else {
        shell.budget.poll()?;
        let mut argv = options.operands.to_vec();
        if options.has(b'p') && super::find(first).is_none() {
            let Some(file) = shell.process.locate(first, &search_path) else {
                shell.report(format_args!("{}: command not found", first.as_bstr()));
                return Ok(127);
            };
            argv[0] = file;
        }
        return shell.deeper(|shell| shell.dispatch(argv, false));
    };
    let mut status = 1;
    for name in options.operands {
        let meanings = meanings(shell, name, &search_path);
        match (style, meanings.first()) {
            (b'V', None) => _ = not_found(shell, name),
            (_, None) => {}
            (b'V', Some(meaning)) => meaning.explain(shell, name)?,
            (_, Some(Meaning::Alias(_))) => alias::show(shell, name)?,
            (_, Some(Meaning::File(file))) => shell.print_line(&[file])?,
            (_, Some(_)) => shell.print_line(&[name])?,
        }
        status &= Status::from(meanings.is_empty());
    }
    Ok(status)
}

pub(super) fn builtin(shell: &mut Shell, args: Args) -> Flow<Status> {
    let argv = shell.parse_options(args, "")?.operands;
    let Some((name, args)) = argv.split_first() else { return Ok(0) };
    shell.budget.poll()?;
    shell.process.system.guard.check(argv, &shell.process.files)?;
    shell.deeper(|shell| shell.run_builtin_named(name, args))
}

pub(super) fn hash(shell: &mut Shell, args: Args) -> Flow<Status> {
    let options = shell.parse_options(args, "lrp:dt")?;
    if options.has(b'r') {
        shell.hashed_mut().files.clear();
    } else if options.operands.is_empty() {
        return list_hashed(shell, options.has(b'l'));
    }
    shell.for_each(options.operands, |shell, name| {
        let known = shell.hashed_file(name).map(<[u8]>::to_vec);
        if options.has(b't') || options.has(b'd') {
            let file = known.ok_or_else(|| not_found(shell, name))?;
            if options.has(b't') {
                return shell.print_line(&[&file]);
            }
            shell.hashed_mut().files.remove(name);
        } else if options.has(b'p')
            || (super::find(name).is_none() && shell.functions.get(name).is_none() && !name.contains(&b'/'))
        {
            let found =
                options.value(b'p').map(<[u8]>::to_vec).or_else(|| shell.process.locate(name, shell.search_path()));
            let file = found.ok_or_else(|| not_found(shell, name))?;
            shell.hashed_mut().files.insert(name.to_vec(), (file, 0));
        }
        Ok(())
    })
}

fn list_hashed(shell: &mut Shell, as_commands: bool) -> Flow<Status> {
    let files = shell.hashed_mut().files.clone();
    if !as_commands {
        shell.print(if files.is_empty() { b"hash: hash table empty\n" } else { b"hits\tcommand\n" })?;
    }
    for (name, (file, hits)) in &files {
        match as_commands {
            true => shell.print_line(&[b"builtin hash -p ", file, b" ", name])?,
            false => shell.print_line(&[format!("{hits:4}\t").as_bytes(), file])?,
        }
    }
    Ok(0)
}
