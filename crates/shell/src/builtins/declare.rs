//! `declare`, `local`, `export` and `readonly`.

use std::borrow::Cow;

use bstr::ByteSlice;
use tenantbox_command::Status;

use super::options::Options;
use super::{Args, listing};
use crate::flow::{Flow, Unwind};
use crate::name::{Name, identifier_length};
use crate::options::Flag;
use crate::shell::Shell;
use crate::syntax::ast::{Arithmetic, Reference};
use crate::variables::{Attributes, Element, Key, Place, ScopeKind, Value, Variable, Where};

const LOCAL: Where = Where::Innermost(ScopeKind::Function);

/// What the options ask of each operand.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub add: Attributes,
    remove: Attributes,
    /// `a` or `A`.
    pub array: Option<u8>,
    removes_array: bool,
    scope: Where,
    inherits: bool,
}

/// `name[subscript]+=value`
struct Operand<'a> {
    name: Name,
    subscript: Option<Arithmetic>,
    append: bool,
    value: Option<&'a [u8]>,
}

pub(super) fn declare(shell: &mut Shell, args: Args) -> Flow<Status> {
    let options = shell.parse_options(args, "+aAfFgiIlnprtux")?;
    let is_local = shell.is_in_function() && !options.has(b'g');
    let scope = match () {
        () if is_local => LOCAL,
        () if options.has(b'g') => Where::Global,
        () => Where::Visible,
    };
    run(shell, &options, Request::new(&options, scope), options.has(b'p'))
}

pub(super) fn local(shell: &mut Shell, args: Args) -> Flow<Status> {
    if !shell.is_in_function() {
        return Err(shell.fail("can only be used in a function"));
    }
    if args.is_empty() || args == [b"-p"] {
        return listing::locals(shell, LOCAL);
    }
    let plain = args.iter().take_while(|operand| bind_plain_local(shell, operand)).count();
    match &args[plain..] {
        [] => Ok(0),
        rest if plain == 0 => declare(shell, rest),
        rest => shell.for_each(rest, |shell, operand| declare_one(shell, operand, Request::plain(LOCAL))),
    }
}

/// Does the usual `local name=value`, if no attribute or option has a say in it, and says whether it did.
fn bind_plain_local(shell: &mut Shell, operand: &[u8]) -> bool {
    let (name @ [_, ..], [b'=', value @ ..]) = operand.split_at(identifier_length(operand)) else { return false };
    let name = Name::new(name);
    shell.array_arguments.is_empty()
        && shell.assigns_plainly(&name)
        && !shell.options.has(Flag::LOCALVAR_INHERIT)
        && shell.variables.add_plain_local(&name, shell.buffers.copy(value))
}

pub(super) fn export(shell: &mut Shell, args: Args) -> Flow<Status> {
    let options = shell.parse_options(args, "aAfnp")?;
    let (add, remove) =
        if options.has(b'n') { (Attributes::NONE, Attributes::EXPORT) } else { (Attributes::EXPORT, Attributes::NONE) };
    run(shell, &options, Request { add, remove, ..Request::new(&options, Where::Visible) }, false)
}

pub(super) fn readonly(shell: &mut Shell, args: Args) -> Flow<Status> {
    let options = shell.parse_options(args, "aAfp")?;
    run(shell, &options, Request { add: Attributes::READONLY, ..Request::new(&options, Where::Visible) }, false)
}

fn run(shell: &mut Shell, options: &Options, request: Request, only_shows: bool) -> Flow<Status> {
    let changes = !only_shows && !options.operands.is_empty();
    if !options.has(b'f') && !options.has(b'F') {
        return match () {
            () if changes => shell.for_each(options.operands, |shell, operand| declare_one(shell, operand, request)),
            () => listing::variables(shell, options.operands, request, only_shows || request.selects()),
        };
    }
    if !changes || request.add.with(request.remove) == Attributes::NONE {
        return listing::functions(shell, options, request.add);
    }
    shell.for_each(options.operands, |shell, name| {
        let Some(definition) = shell.functions.get_mut(name) else {
            return Err(shell.fail(format_args!("{}: not a function", name.as_bstr())));
        };
        definition.attributes =
            definition.attributes.with(request.add).without(request.remove.without(Attributes::READONLY));
        Ok(())
    })
}

impl Request {
    fn plain(scope: Where) -> Self {
        let none = Attributes::NONE;
        Self { add: none, remove: none, array: None, removes_array: false, scope, inherits: false }
    }

    fn new(options: &Options, scope: Where) -> Self {
        if options.all().is_empty() && options.turned_off.is_empty() {
            return Self::plain(scope);
        }
        let gather = |is_given: &dyn Fn(u8) -> bool| {
            Attributes::LETTERS
                .into_iter()
                .filter(|(letter, _)| is_given(*letter))
                .fold(Attributes::NONE, |all, (_, one)| all.with(one))
        };
        let remove = gather(&|letter| match letter {
            b'l' if options.has(b'u') => true,
            b'u' if options.has(b'l') => true,
            _ => options.turned_off.contains(&letter),
        });
        Self {
            add: gather(&|letter| options.has(letter)).without(remove),
            remove,
            array: if options.has(b'A') { Some(b'A') } else { options.last_of(b"a") },
            removes_array: options.turned_off.iter().any(|letter| b"aA".contains(letter)),
            scope,
            inherits: options.has(b'I'),
        }
    }

    fn selects(self) -> bool {
        self.add != Attributes::NONE || self.array.is_some()
    }
}

fn declare_one(shell: &mut Shell, text: &[u8], request: Request) -> Flow<()> {
    if text == b"-" && request.scope == LOCAL {
        shell.variables.save_options(shell.options);
        return Ok(());
    }
    let written_elements =
        shell.array_arguments.pop_front_if(|(source, _)| source == text).map(|(_, elements)| elements);
    let only_marks = matches!(shell.builtin_name, Some("export" | "readonly"));
    let operand = parse_operand(shell, text)?.filter(|operand| !(only_marks && operand.subscript.is_some()));
    let mut operand = operand.ok_or_else(|| shell.invalid_identifier(text))?;
    if only_marks
        && operand.value.is_none()
        && request.add == Attributes::NONE
        && shell.variables.get(&operand.name).is_none()
    {
        return Ok(());
    }
    // A function's nameref is often handed its own name. With no local in the way, it reaches the caller's variable.
    if request.scope == LOCAL && request.add.has(Attributes::NAMEREF) && operand.value == Some(operand.name.as_bytes())
    {
        shell.complain(format_args!("warning: {}: circular name reference", operand.name));
        return Ok(());
    }
    let scope = find_binding(shell, &mut operand, request)?;
    let name = &operand.name;

    if operand.value.is_some() || request.remove.has(Attributes::READONLY) {
        refuse_readonly(shell, name, scope, only_marks)?;
    }
    if request.add.has(Attributes::NAMEREF) {
        check_nameref(shell, &operand, scope)?;
    }
    if !only_marks || operand.value.is_some() {
        shape(shell, name, scope, request, operand.subscript.is_some())?;
    }
    // Some attributes act on the value as it is stored, and two would stand in its way.
    let afterwards = Attributes::READONLY.with(Attributes::NAMEREF);
    shell.variables.change_attributes(name, scope, request.add.without(afterwards), request.remove);
    if let Some(value) = operand.value {
        assign(shell, &operand, scope, value, written_elements, !only_marks || request.array.is_some())?;
    }
    if request.add.with(request.remove) != Attributes::NONE {
        shell.variables.change_attributes(name, scope, request.add, request.remove);
    }
    if only_marks || (scope == Where::Visible && request.add.has(Attributes::EXPORT.with(Attributes::READONLY))) {
        shell.variables.keep_prefix_binding(name);
    }
    Ok(())
}

fn parse_operand<'a>(shell: &Shell, text: &'a [u8]) -> Flow<Option<Operand<'a>>> {
    let (name, mut rest) = text.split_at(identifier_length(text));
    let mut subscript = None;
    if rest.starts_with(b"[") {
        let Some((parsed, end)) = shell.parse_start(rest, |parser| parser.subscript())? else { return Ok(None) };
        (subscript, rest) = (Some(parsed), &rest[end..]);
    }
    let (append, value) = match rest {
        _ if name.is_empty() => return Ok(None),
        [] => (false, None),
        [b'=', value @ ..] => (false, Some(value)),
        [b'+', b'=', value @ ..] => (true, Some(value)),
        _ => return Ok(None),
    };
    Ok(Some(Operand { name: Name::new(name), subscript, append, value }))
}

/// Makes a new local, or follows a nameref to the variable that is meant. Says where that is.
fn find_binding(shell: &mut Shell, operand: &mut Operand, request: Request) -> Flow<Where> {
    let name = &operand.name;
    match shell.variables.get_at(name, request.scope) {
        _ if request.scope == LOCAL && shell.variables.is_from_inner_prefix(name) => return Ok(Where::Visible),
        None if request.scope == LOCAL => {
            refuse_readonly(shell, name, Where::Global, false)?;
            let inherits =
                request.inherits || shell.options.has(Flag::LOCALVAR_INHERIT) || shell.variables.is_from_prefix(name);
            let passed_in = shell.variables.take_call_prefix(name);
            let start = shell.variables.get(name).map(|outer| match () {
                () if inherits => outer.clone(),
                () => Variable { value: Value::Unset, attributes: outer.attributes.only(Attributes::EXPORT) },
            });
            *shell.variables.bind(name, LOCAL) = passed_in.or(start).unwrap_or_default();
        }
        Some(variable)
            if variable.has(Attributes::NAMEREF) && !request.add.with(request.remove).has(Attributes::NAMEREF) =>
        {
            (operand.name, operand.subscript) = match shell.nameref_target(name)? {
                Some(Reference::Variable(target)) => (target, operand.subscript.take()),
                Some(Reference::Element(target, subscript)) => (target, Some(subscript)),
                _ => return Ok(request.scope),
            };
            return Ok(Where::Visible);
        }
        _ => {}
    }
    Ok(request.scope)
}

fn refuse_readonly(shell: &Shell, name: &Name, scope: Where, only_marks: bool) -> Flow<()> {
    match shell.variables.get_at(name, scope).map(|variable| variable.attributes) {
        Some(attributes) if only_marks => shell.check_writable(name, attributes),
        Some(attributes) if attributes.has(Attributes::READONLY) => {
            Err(shell.fail(format_args!("{name}: readonly variable")))
        }
        _ => Ok(()),
    }
}

fn check_nameref(shell: &mut Shell, operand: &Operand, scope: Where) -> Flow<()> {
    let name = &operand.name;
    let existing = shell.variables.get_at(name, scope).map(|variable| &variable.value);
    if operand.subscript.is_some() || existing.is_some_and(Value::is_array) {
        return Err(shell.fail(format_args!("{name}: reference variable cannot be an array")));
    }
    match operand.value.or(existing.and_then(Value::as_scalar)).map(<[u8]>::to_vec) {
        Some(target) if target == name.as_bytes() => {
            Err(shell.fail(format_args!("{name}: nameref variable self references not allowed")))
        }
        Some(target) if !operand.append => shell.check_nameref_target(&target),
        _ => Ok(()),
    }
}

/// Makes it the kind of array that was asked for.
fn shape(shell: &mut Shell, name: &Name, scope: Where, request: Request, has_subscript: bool) -> Flow<()> {
    let variable = shell.variables.bind(name, scope);
    let was_unset = matches!(variable.value, Value::Unset);
    let refusal = match (request.array, &variable.value) {
        (_, value) if request.removes_array && value.is_array() => "cannot destroy array variables in this way",
        (Some(b'a'), Value::Associative(_)) => "cannot convert associative to indexed array",
        (Some(b'A'), Value::Indexed(_)) => "cannot convert indexed to associative array",
        (None, _) if !has_subscript => return Ok(()),
        (kind, _) => {
            if kind == Some(b'A') {
                variable.value.make_associative()
            } else {
                variable.value.make_array()
            }
            if was_unset {
                variable.attributes = variable.attributes.with(Attributes::DECLARED_ONLY);
            }
            return Ok(());
        }
    };
    Err(shell.fail(format_args!("{name}: {refusal}")))
}

fn assign(
    shell: &mut Shell,
    operand: &Operand,
    scope: Where,
    value: &[u8],
    written: Option<Vec<Element>>,
    reads_lists: bool,
) -> Flow<()> {
    let name = &operand.name;
    let is_array = shell.variables.get_at(name, scope).is_some_and(|variable| variable.value.is_array());
    let is_associative = shell.is_associative(name, scope);
    let elements = match written {
        // For an array, a value in parentheses is a list even if it was quoted.
        None if is_array
            && reads_lists
            && operand.subscript.is_none()
            && value.starts_with(b"(")
            && value.ends_with(b")") =>
        {
            let parsed = shell.parse_whole(value, |parser| parser.array_elements())?;
            let parsed = parsed
                .ok_or_else(|| shell.fail(format_args!("{}: syntax error in array assignment", value.as_bstr())))?;
            Some(shell.expand_elements(&parsed, is_associative)?)
        }
        written => written,
    };
    match (elements, &operand.subscript) {
        (Some(_), Some(_)) => {
            shell.report(format_args!("{name}: cannot assign list to array member"));
            Err(Unwind::Failed)
        }
        (Some(elements), None) => shell.store_array(name, scope, elements, operand.append),
        (None, subscript) => {
            let key: Option<Key> = subscript.as_ref().map(|subscript| shell.key(name, scope, subscript)).transpose()?;
            shell.store(&Place { name: Cow::Borrowed(name), key, scope }, shell.buffers.copy(value), operand.append)
        }
    }
}
