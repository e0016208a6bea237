//! Showing variables, functions and names.

use bstr::ByteSlice;
use tenantbox_command::Status;
use tenantbox_command::fs::path;

use super::declare::Request;
use super::options::Options;
use super::{Args, BUILTINS};
use crate::flow::{Flow, Unwind};
use crate::name::{Name, is_identifier};
use crate::quoting;
use crate::shell::Shell;
use crate::syntax::{KEYWORDS, Quoting, print};
use crate::variables::{Attributes, Value, Variable, Where};

fn scriptable(shell: &Shell) -> impl Iterator<Item = (&Name, &Variable)> {
    shell.variables.sorted().into_iter().filter(|(name, _)| is_identifier(name.as_bytes()))
}

fn show(shell: &Shell, name: &Name, variable: &Variable) -> Flow<()> {
    shell.print_line(&[&quoting::declaration(name, &shell.settled(variable), &shell.budget)?])
}

/// The named variables, or else all that `request` selects. Without `as_declarations`, in the manner of `set`.
pub(super) fn variables(shell: &mut Shell, names: Args, request: Request, as_declarations: bool) -> Flow<Status> {
    if !as_declarations {
        return assignments(shell);
    }
    if names.is_empty() {
        let is_selected = |variable: &Variable| {
            (request.add == Attributes::NONE || variable.has(request.add))
                && request.array.is_none_or(|kind| variable.letters().contains(&kind))
        };
        scriptable(shell)
            .filter(|(_, variable)| is_selected(variable))
            .try_for_each(|(name, variable)| show(shell, name, variable))?;
    }
    shell.for_each(names, |shell, name| {
        let name = Name::new(name);
        show(shell, &name, shell.variables.get(&name).ok_or_else(|| shell.fail(format_args!("{name}: not found")))?)
    })
}

pub(super) fn locals(shell: &Shell, scope: Where) -> Flow<Status> {
    let mut locals = scriptable(shell).filter_map(|(name, _)| Some((name, shell.variables.get_at(name, scope)?)));
    locals.try_for_each(|(name, variable)| show(shell, name, variable)).map(|()| 0)
}

/// What `set` alone shows.
pub(super) fn assignments(shell: &Shell) -> Flow<Status> {
    for (name, variable) in scriptable(shell).filter(|(_, variable)| !variable.has(Attributes::DECLARED_ONLY)) {
        let value = match &variable.value {
            Value::Scalar(text) => Some(quoting::listed(text, &shell.budget)?),
            other => quoting::declared_value(other, &shell.budget)?,
        };
        value.into_iter().try_for_each(|value| shell.print_line(&[name.as_bytes(), b"=", &value]))?;
    }
    for definition in shell.functions.names().iter().filter_map(|name| shell.functions.get(name)) {
        shell.print_line(&[&print::function(&definition.function)])?;
    }
    Ok(0)
}

/// The named functions, or else all that have one of `wanted`.
pub(super) fn functions(shell: &mut Shell, options: &Options, wanted: Attributes) -> Flow<Status> {
    let lists_all = options.operands.is_empty();
    let names = if lists_all { shell.functions.names() } else { options.operands.to_vec() };
    shell.for_each(&names, |shell, name| {
        let missing = || {
            if options.has(b'p') { shell.fail(format_args!("{}: not found", name.as_bstr())) } else { Unwind::Failed }
        };
        let definition = shell.functions.get(name).ok_or_else(missing)?;
        if lists_all && wanted != Attributes::NONE && !definition.attributes.has(wanted) {
            return Ok(());
        }
        let letters = Variable { value: Value::Unset, attributes: definition.attributes }.letters();
        let declaration = [b"declare -f", &letters[..], b" ", name].concat();
        let declares = lists_all || options.has(b'p');
        if options.has(b'F') {
            return shell.print_line(&[if declares { &declaration } else { name }]);
        }
        shell.print_line(&[&print::function(&definition.function)])?;
        if declares && !letters.is_empty() { shell.print_line(&[&declaration]) } else { Ok(()) }
    })
}

pub(super) fn history(shell: &mut Shell, args: Args) -> Flow<Status> {
    match shell.parse_options(args, "c")?.operands {
        [count, ..] if crate::text::parse_integer(count).is_none() => {
            Err(shell.fail(format_args!("{}: numeric argument required", count.as_bstr())))
        }
        [_, _, ..] => Err(shell.abandon("too many arguments")),
        _ => Ok(0),
    }
}

pub(super) fn compgen(shell: &mut Shell, args: Args) -> Flow<Status> {
    let options = shell.parse_options(args, "abcdefkvA:W:G:P:S:")?;
    let start = options.operands.first().map_or(&[][..], |word| word);
    let mut has_found = false;
    for &(letter, value) in options.all() {
        shell.budget.poll()?;
        for name in
            candidates(shell, letter, value, start)?.iter().filter(|name| letter == b'G' || name.starts_with(start))
        {
            shell.print_line(&[
                options.value(b'P').unwrap_or_default(),
                name,
                options.value(b'S').unwrap_or_default(),
            ])?;
            has_found = true;
        }
    }
    Ok(Status::from(!has_found))
}

fn candidates(shell: &mut Shell, letter: u8, value: &[u8], start: &[u8]) -> Flow<Vec<Vec<u8>>> {
    let variables = |is_wanted: fn(&Variable) -> bool| {
        let set =
            scriptable(shell).filter(|(_, variable)| !matches!(variable.value, Value::Unset) && is_wanted(variable));
        set.map(|(name, _)| name.as_bytes().to_vec()).collect()
    };
    Ok(match (letter, value) {
        (b'a', _) | (b'A', b"alias") => shell.aliases.keys().cloned().collect(),
        (b'b', _) | (b'A', b"builtin") => BUILTINS.iter().map(|builtin| builtin.name.into()).collect(),
        (b'k', _) | (b'A', b"keyword") => KEYWORDS.map(Vec::from).into(),
        (b'v', _) | (b'A', b"variable") => variables(|_| true),
        (b'e', _) | (b'A', b"export") => variables(|variable| variable.has(Attributes::EXPORT)),
        (b'A', b"arrayvar") => variables(|variable| variable.value.is_array()),
        (b'A', b"function") => shell.functions.names(),
        (b'c', _) | (b'A', b"command") => {
            let mut names = Vec::new();
            for kind in ["alias", "keyword", "function", "builtin"] {
                names.extend(candidates(shell, b'A', kind.as_bytes(), start)?);
            }
            names.into_iter().chain(shell.process.system.registry.names().into_iter().map(<[u8]>::to_vec)).collect()
        }
        (b'f', _) | (b'A', b"file") => paths(shell, start),
        (b'd', _) | (b'A', b"directory") => paths(shell, start)
            .into_iter()
            .filter(|path| shell.process.files.stat(path).is_ok_and(|file| file.is_dir()))
            .collect(),
        (b'W', _) => {
            let parts = shell.parse_whole(value, |parser| parser.whole_text(Quoting::None))?.ok_or(Unwind::Failed)?;
            let text = shell.expand_text(&parts)?;
            text.fields().map(|word| shell.budget.poll().map(|()| word.to_vec())).collect::<Result<_, _>>()?
        }
        (b'G', _) => shell.matching_paths(value)?,
        (b'A', _) => return Err(shell.misused(format_args!("{}: invalid action name", value.as_bstr()))),
        _ => Vec::new(),
    })
}

/// The entries of the directory that `start` is partway into.
fn paths(shell: &Shell, start: &[u8]) -> Vec<Vec<u8>> {
    let directory = &start[..start.rfind_byte(b'/').map_or(0, |slash| slash + 1)];
    let entries = shell.process.files.read_dir(&path::join(b".", directory)).unwrap_or_default();
    entries.into_iter().map(|entry| [directory, &entry.name].concat()).collect()
}
