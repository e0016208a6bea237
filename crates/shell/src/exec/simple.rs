//! Simple commands: assignments, then a function, a builtin or a program.

use std::borrow::Cow;

use bstr::ByteSlice;
use tenantbox_command::{Status, Stream};

use crate::flow::{Flow, Unwind};
use crate::name::Name;
use crate::options::Flag;
use crate::shell::Shell;
use crate::syntax::ast::{AssignedValue, Assignment, Part, Redirect, Role, Simple, Word};
use crate::variables::{Attributes, Place, ScopeKind, Where};
use crate::{builtins, outline};

impl Shell {
    pub(super) fn run_simple(&mut self, simple: &Simple, redirects: &[Redirect]) -> Flow<Status> {
        self.has_substituted = false;
        if simple.words.is_empty() {
            return self.run_assignments(&simple.assignments, redirects, self.trace_stream().as_ref());
        }
        let argv = self.expand_arguments(&simple.words)?;
        let trace = self.trace_stream();
        let Some(last) = argv.last() else {
            return self.run_assignments(&simple.assignments, redirects, trace.as_ref());
        };
        let last = self.buffers.copy(last);
        self.process.system.guard.check_variables(&argv, &|| outline::variables(simple, redirects, &self.budget))?;

        // `exec` with no command keeps its redirections.
        let outcome = if !redirects.is_empty() && is_bare_exec(&argv) && self.functions.get(b"exec").is_none() {
            self.trace_words(trace.as_ref(), &argv)?;
            self.redirect_for_good(redirects).map(|has_worked| Status::from(!has_worked))
        } else {
            let is_special = self.is_special_builtin(&argv[0]);
            let run = |shell: &mut Self| shell.run_prefixed(&simple.assignments, argv, trace.as_ref());
            self.with_redirects(redirects, run).and_then(|status| match status {
                None if is_special => Err(Unwind::Exit(1)),
                _ => Ok(status.unwrap_or(1)),
            })
        };
        self.buffers.give_back(std::mem::replace(&mut self.last_argument, last));
        outcome
    }

    fn expand_arguments(&mut self, words: &[Word]) -> Flow<Vec<Vec<u8>>> {
        let mut argv: Vec<Vec<u8>> = Vec::with_capacity(words.len());
        self.array_arguments.clear();
        for word in words {
            if let Role::Array(assignment) = &word.role
                && let AssignedValue::Array(elements) = &assignment.value
            {
                let asks_associative = argv.iter().any(|word| word.starts_with(b"-") && word.contains(&b'A'));
                let is_associative = asks_associative || self.is_associative(&assignment.name, Where::Visible);
                let elements = self.expand_elements(elements, is_associative)?;
                self.array_arguments.push_back((word.source.clone(), elements));
            }
            self.expand_word(word, &mut argv)?;
        }
        Ok(argv)
    }

    fn run_assignments(
        &mut self,
        assignments: &[Assignment],
        redirects: &[Redirect],
        trace: Option<&Stream>,
    ) -> Flow<Status> {
        assignments.iter().try_for_each(|assignment| self.assign(assignment, trace))?;
        self.last_argument.clear();
        let has_redirected = self.with_redirects(redirects, |_| Ok(0))?.is_some();
        Ok(match () {
            () if !has_redirected => 1,
            () if self.has_substituted => self.status,
            () => 0,
        })
    }

    fn assign(&mut self, assignment: &Assignment, trace: Option<&Stream>) -> Flow<()> {
        self.budget.poll()?;
        let Assignment { name, subscript, append, .. } = assignment;
        match &assignment.value {
            AssignedValue::Scalar(parts) if subscript.is_none() && trace.is_none() => {
                self.assign_text(name, parts, *append)
            }
            AssignedValue::Scalar(parts) => {
                let text = self.expand_text(parts)?;
                self.trace_assignment(trace, assignment, &text)?;
                let place = self.writable_place(name, subscript.as_ref())?;
                self.store(&place, text, *append)
            }
            AssignedValue::Array(_) if let Some(subscript) = subscript => Err(self.fail_plainly(format_args!(
                "{name}[{}]: cannot assign list to array member",
                subscript.source.as_bstr()
            ))),
            AssignedValue::Array(elements) => {
                self.trace_to(trace, || assignment.source.clone())?;
                let name = self.resolve_name(name)?;
                let elements = self.expand_elements(elements, self.is_associative(&name, Where::Visible))?;
                self.store_array(&name, Where::Visible, elements, *append)
            }
        }
    }

    #[inline]
    fn assign_text(&mut self, name: &Name, parts: &[Part], append: bool) -> Flow<()> {
        if let ([Part::Arithmetic(expression)], false) = (parts, append) {
            let value = self.evaluate(expression)?;
            return self.set_number(name, value);
        }
        let addition = if append { Some(self.expand_text(parts)?) } else { self.expand_addition(name, parts)? };
        let text = match addition {
            Some(text) => self.append(name, &text).map(|()| text)?,
            None => self.expand_text(parts).and_then(|text| self.set(name, &text).map(|()| text))?,
        };
        self.buffers.give_back(text);
        Ok(())
    }

    fn run_prefixed(&mut self, assignments: &[Assignment], argv: Vec<Vec<u8>>, trace: Option<&Stream>) -> Flow<Status> {
        if assignments.is_empty() {
            self.trace_words(trace, &argv)?;
            return self.dispatch(argv, true);
        }
        let keeps_them = self.is_special_builtin(&argv[0]);
        self.variables.push_scope(ScopeKind::Prefix);
        let outcome = (assignments.iter().try_for_each(|assignment| self.assign_prefix(assignment, trace)))
            .and_then(|()| self.run_prefixed(&[], argv, trace));
        if keeps_them {
            assignments.iter().for_each(|assignment| self.variables.keep_prefix_binding(&assignment.name));
        }
        self.variables.pop_scope();
        outcome
    }

    /// A binding that cannot be made is reported, and the command still runs.
    fn assign_prefix(&mut self, assignment: &Assignment, trace: Option<&Stream>) -> Flow<()> {
        self.budget.poll()?;
        let name = &assignment.name;
        if let Some(subscript) = &assignment.subscript {
            self.report(format_args!("`{name}[{}]': not a valid identifier", subscript.source.as_bstr()));
            return Ok(());
        }
        let mut text = match &assignment.value {
            AssignedValue::Scalar(parts) => self.expand_text(parts)?,
            AssignedValue::Array(_) => assignment.source.split_once_str("=").unwrap_or_default().1.to_vec(),
        };
        self.trace_assignment(trace, assignment, &text)?;
        let name = self.resolve_name(name)?;
        if self.variables.get(&name).is_some_and(|variable| variable.has(Attributes::READONLY)) {
            self.report(format_args!("{name}: readonly variable"));
            return if self.options.has(Flag::POSIX) { Err(Unwind::Failed) } else { Ok(()) };
        }
        if assignment.append {
            let old = self.read_place(&Place { name: Cow::Borrowed(&name), key: None, scope: Where::Visible });
            text.splice(..0, old.unwrap_or_default());
        }
        self.variables.export(&name, Where::Innermost(ScopeKind::Prefix), &text);
        self.buffers.give_back(text);
        Ok(())
    }

    /// `argv` is not empty.
    pub(crate) fn dispatch(&mut self, argv: Vec<Vec<u8>>, finds_functions: bool) -> Flow<Status> {
        let execs_directly = std::mem::take(&mut self.execs_directly);
        if finds_functions
            && let Some(definition) = self.functions.get(&argv[0])
            && !self.is_special_builtin(&argv[0])
        {
            return self.call(definition.clone(), argv);
        }
        let system = &self.process.system;
        system.guard.check(&argv, &self.process.files)?;
        match builtins::find(&argv[0]) {
            Some(builtin) if !system.registry.is_custom(&argv[0]) => {
                let status = builtin.run(self, &argv[1..])?;
                self.buffers.give_back_all(argv);
                let is_fatal = status != 0 && finds_functions && self.options.has(Flag::POSIX);
                if is_fatal && builtin.failure_is_fatal() { Err(Unwind::Exit(status)) } else { Ok(status) }
            }
            _ => {
                if execs_directly {
                    self.pid.vacate();
                }
                self.run_external(argv)
            }
        }
    }

    /// Only POSIX mode treats any builtin as special.
    pub(crate) fn is_special_builtin(&self, name: &[u8]) -> bool {
        self.options.has(Flag::POSIX) && builtins::find(name).is_some_and(|builtin| builtin.is_special())
    }

    pub(crate) fn run_builtin_named(&mut self, name: &[u8], args: &[Vec<u8>]) -> Flow<Status> {
        let builtin =
            builtins::find(name).ok_or_else(|| self.fail(format_args!("{}: not a shell builtin", name.as_bstr())))?;
        builtin.run(self, args)
    }
}

fn is_bare_exec(argv: &[Vec<u8>]) -> bool {
    let mut words = argv.iter().map(Vec::as_slice).skip_while(|word| *word == b"command");
    words.next() == Some(b"exec") && words.all(|word| word == b"--")
}
