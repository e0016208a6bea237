//! Functions and sourced files: the frames of the call stack.

use std::rc::Rc;
use std::sync::Arc;

use bstr::ByteSlice;
use hashbrown::HashMap;
use tenantbox_command::{Budget, Env, Status};

use super::Text;
use super::traps::{DEBUG, ERR, RETURN};
use crate::flow::{Flow, Unwind};
use crate::name::known;
use crate::options::Flag;
use crate::shell::{Origin, Shell};
use crate::syntax::ast::{Command, CommandKind, Function};
use crate::syntax::print;
use crate::text::parse_integer;
use crate::variables::{Attributes, ScopeKind};

/// Where bash would run out of stack and crash. `FUNCNEST` can only lower it.
const MOST_FRAMES: usize = 10_000;

#[derive(Clone)]
pub(crate) struct Definition {
    pub function: Arc<Function>,
    /// The file that it was defined in.
    source: Arc<[u8]>,
    pub attributes: Attributes,
}

#[derive(Clone, Default)]
pub(crate) struct Functions(Arc<HashMap<Vec<u8>, Definition>>);

impl Functions {
    #[inline]
    pub(crate) fn get(&self, name: &[u8]) -> Option<&Definition> {
        if self.0.is_empty() { None } else { self.0.get(name) }
    }

    pub(crate) fn get_mut(&mut self, name: &[u8]) -> Option<&mut Definition> {
        Arc::make_mut(&mut self.0).get_mut(name)
    }

    pub(crate) fn remove(&mut self, name: &[u8]) {
        Arc::make_mut(&mut self.0).remove(name);
    }

    pub(crate) fn names(&self) -> Vec<Vec<u8>> {
        let mut names: Vec<_> = self.0.keys().cloned().collect();
        names.sort_unstable();
        names
    }

    pub(crate) fn held_bytes(&self) -> usize {
        self.0.allocation_size() + self.0.values().map(|definition| definition.function.held_bytes).sum::<usize>()
    }

    pub(super) fn export_to(&self, env: &mut Env, budget: &Budget) -> Flow<()> {
        for (name, definition) in self.0.iter().filter(|(_, definition)| definition.attributes.has(Attributes::EXPORT))
        {
            budget.poll()?;
            env.set([b"BASH_FUNC_", &name[..], b"%%"].concat(), print::function_body(&definition.function));
        }
        Ok(())
    }
}

/// The function that an environment variable of this name carries.
pub(crate) fn exported_function_name(variable: &[u8]) -> Option<&[u8]> {
    variable.strip_prefix(b"BASH_FUNC_")?.strip_suffix(b"%%")
}

#[derive(Clone)]
pub(crate) struct Frame {
    kind: FrameKind,
    pub source: Arc<[u8]>,
    pub caller_line: u32,
}

#[derive(Clone)]
enum FrameKind {
    Main,
    Sourced,
    Function(Arc<Function>),
}

impl Frame {
    pub(crate) fn main(script: &[u8]) -> Self {
        Self { kind: FrameKind::Main, source: script.into(), caller_line: 0 }
    }

    pub(crate) fn name(&self) -> &[u8] {
        match &self.kind {
            FrameKind::Main => b"main",
            FrameKind::Sourced => b"source",
            FrameKind::Function(function) => &function.name.source,
        }
    }
}

impl Shell {
    /// The file that the running command is in.
    pub(crate) fn source_name(&self) -> &[u8] {
        self.frames.last().map_or(&self.script.name, |frame| &frame.source)
    }

    pub(crate) fn is_in_function(&self) -> bool {
        self.frames.iter().rev().any(|frame| matches!(frame.kind, FrameKind::Function(_)))
    }

    pub(crate) fn can_return(&self) -> bool {
        self.frames.last().is_some_and(|frame| !matches!(frame.kind, FrameKind::Main))
    }

    pub(super) fn define(&mut self, function: &Arc<Function>) -> Flow<Status> {
        let Some(name) = function.name.as_literal() else {
            self.invalid_identifier(&function.name.source);
            return Ok(1);
        };
        if self.is_special_builtin(name) {
            self.report(format_args!("`{}': is a special builtin", name.as_bstr()));
            return Err(Unwind::Exit(2));
        }
        let attributes = self.functions.get(name).map_or(Attributes::NONE, |old| old.attributes);
        if attributes.has(Attributes::READONLY) {
            self.report(format_args!("{}: readonly function", name.as_bstr()));
            return Ok(1);
        }
        let source = match (self.frames.last(), self.script.origin) {
            (Some(frame), _) => frame.source.clone(),
            (None, Origin::Argument) => b"environment".as_slice().into(),
            (None, _) => b"main".as_slice().into(),
        };
        Arc::make_mut(&mut self.functions.0)
            .insert(name.to_vec(), Definition { function: function.clone(), source, attributes });
        Ok(0)
    }

    /// Takes nothing but one definition of that very name, so that a variable cannot smuggle a command in.
    pub(crate) fn import_function(&mut self, variable: &[u8], body: &[u8]) -> Flow<()> {
        let Some(name) = exported_function_name(variable) else { return Ok(()) };
        let options = self.options;
        self.options.set(Flag::EXT_GLOB, true);
        let parsed = self.parse_whole(&[name, b" ", body].concat(), |parser| parser.next_line());
        self.options = options;
        if let Some(Some(list)) = parsed?
            && let Some(Command { kind: CommandKind::Function(function), .. }) = list.sole_command()
            && function.name.source == name
        {
            let definition = Definition {
                function: function.clone(),
                source: b"environment".as_slice().into(),
                attributes: Attributes::EXPORT,
            };
            Arc::make_mut(&mut self.functions.0).insert(name.to_vec(), definition);
        }
        Ok(())
    }

    /// `argv` starts with the function's name.
    pub(super) fn call(&mut self, definition: Definition, argv: Vec<Vec<u8>>) -> Flow<Status> {
        let Definition { function, source, attributes } = definition;
        let mut arguments = std::collections::VecDeque::from(argv);
        self.buffers.give_back_all(arguments.pop_front());
        let frame = Frame { kind: FrameKind::Function(function.clone()), source, caller_line: self.line };
        let hidden_traps: &[u8] = if attributes.has(Attributes::TRACE) { &[ERR] } else { &[DEBUG, ERR, RETURN] };

        let positional = std::mem::replace(&mut self.positional, Rc::new(arguments));
        let loop_depth = std::mem::take(&mut self.loop_depth);
        self.variables.push_scope(ScopeKind::Function);
        let outcome = self.in_frame(frame, hidden_traps, |shell| {
            shell.line = function.body.line;
            shell.run_trap(DEBUG)?;
            shell.run_command(&function.body)
        });
        if let Some(options) = self.variables.pop_scope() {
            self.options.restore_set_options(options);
        }
        let arguments = Rc::into_inner(std::mem::replace(&mut self.positional, positional));
        self.buffers.give_back_all(arguments.unwrap_or_default());
        self.loop_depth = loop_depth;
        outcome
    }

    pub(crate) fn run_sourced(&mut self, file: &[u8], text: &[u8]) -> Flow<Status> {
        let frame = Frame { kind: FrameKind::Sourced, source: file.into(), caller_line: self.line };
        self.trace_depth += 1;
        let outcome = self.in_frame(frame, &[DEBUG], |shell| shell.run_text(text, Text::Sourced));
        self.trace_depth -= 1;
        outcome
    }

    fn in_frame(
        &mut self,
        frame: Frame,
        hidden_traps: &[u8],
        body: impl FnOnce(&mut Self) -> Flow<Status>,
    ) -> Flow<Status> {
        let asked_limit = self.variables.text(&known::FUNCNEST).and_then(parse_integer).filter(|&limit| limit > 0);
        let limit = asked_limit.map_or(MOST_FRAMES, |limit| (limit as usize).min(MOST_FRAMES));
        if self.frames.len() >= limit + usize::from(self.script.origin == Origin::File) {
            let name = frame.name().as_bstr();
            return Err(self.fail_plainly(format_args!("{name}: maximum function nesting level exceeded ({limit})")));
        }
        let caller_line = frame.caller_line;
        Rc::make_mut(&mut self.frames).push(frame);
        let suspended = self.traps.suspend(hidden_traps, self.options);
        let outcome = match body(self) {
            Ok(status) | Err(Unwind::Return(status)) => match self.run_trap(RETURN) {
                Err(Unwind::Return(status)) => Ok(status),
                other => other.map(|()| status),
            },
            other => other,
        };
        self.traps.resume(suspended);
        Rc::make_mut(&mut self.frames).pop();
        self.line = caller_line;
        outcome
    }
}
