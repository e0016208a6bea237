use bstr::ByteSlice;
use tenantbox_command::Status;

use super::Args;
use crate::flow::Flow;
use crate::name::Name;
use crate::shell::Shell;
use crate::syntax::ast::{Arithmetic, Reference};
use crate::variables::{Attributes, Key, Value, Where};

pub(super) fn unset(shell: &mut Shell, args: Args) -> Flow<Status> {
    let options = shell.parse_options(args, "fvn")?;
    if options.has(b'f') && options.has(b'v') {
        return Err(shell.fail("cannot simultaneously unset a function and a variable"));
    }
    let may_be_function = !options.has(b'v') && !options.has(b'n');
    shell.for_each(options.operands, |shell, text| {
        let reference = match shell.parse_reference(text)?.filter(|_| !options.has(b'f')) {
            Some(Reference::Variable(name)) if may_be_function && shell.variables.get(&name).is_none() => None,
            Some(Reference::Variable(name)) if options.has(b'n') => {
                return if shell.nameref_target(&name)?.is_some() { unset_variable(shell, &name) } else { Ok(()) };
            }
            Some(Reference::Variable(name)) => Some(shell.nameref_target(&name)?.unwrap_or(Reference::Variable(name))),
            other => other,
        };
        match reference {
            Some(Reference::Variable(name)) => unset_variable(shell, &name),
            Some(Reference::Element(name, subscript)) => unset_element(shell, &name, &subscript),
            Some(Reference::Elements { name, joined }) => clear(shell, &name, if joined { b"*" } else { b"@" }),
            _ if may_be_function => unset_function(shell, text),
            _ => Err(shell.invalid_identifier(text)),
        }
    })
}

fn refuse_readonly(shell: &Shell, name: &Name) -> Flow<()> {
    match shell.variables.get(name) {
        Some(variable) if variable.has(Attributes::READONLY) => {
            Err(shell.fail(format_args!("{name}: cannot unset: readonly variable")))
        }
        _ => Ok(()),
    }
}

fn unset_variable(shell: &mut Shell, name: &Name) -> Flow<()> {
    refuse_readonly(shell, name)?;
    shell.variables.unset(name);
    shell.note_change(name);
    Ok(())
}

fn unset_element(shell: &mut Shell, name: &Name, subscript: &Arithmetic) -> Flow<()> {
    let name = shell.resolve_name(name)?;
    let Some(is_array) = shell.variables.get(&name).map(|variable| variable.value.is_array()) else { return Ok(()) };
    refuse_readonly(shell, &name)?;
    match shell.key(&name, Where::Visible, subscript)? {
        Key::Index(0) if !is_array => shell.variables.unset(&name),
        _ if !is_array => return Err(shell.fail(format_args!("{name}: not an array variable"))),
        Key::Index(..0) => {
            return Err(shell.fail(format_args!("[{}]: bad array subscript", subscript.source.as_bstr())));
        }
        key => shell.variables.bind(&name, Where::Visible).value.remove(&key),
    }
    Ok(())
}

/// `name[@]` empties an indexed array, and in an associative one is a key like any other.
fn clear(shell: &mut Shell, name: &Name, key: &[u8]) -> Flow<()> {
    let name = shell.resolve_name(name)?;
    refuse_readonly(shell, &name)?;
    match shell.variables.get(&name).map(|variable| &variable.value) {
        Some(Value::Indexed(_)) => shell.variables.force(&name, Value::list([])),
        Some(Value::Associative(_)) => {
            shell.variables.bind(&name, Where::Visible).value.remove(&Key::Text(key.to_vec()))
        }
        Some(_) => return Err(shell.fail(format_args!("{name}: not an array variable"))),
        None => {}
    }
    Ok(())
}

fn unset_function(shell: &mut Shell, name: &[u8]) -> Flow<()> {
    match shell.functions.get(name) {
        Some(definition) if definition.attributes.has(Attributes::READONLY) => {
            return Err(shell.fail(format_args!("{}: cannot unset: readonly function", name.as_bstr())));
        }
        Some(_) => shell.functions.remove(name),
        None => {}
    }
    Ok(())
}
