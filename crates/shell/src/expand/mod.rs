//! Word expansion: braces, tildes, parameters, substitutions, field splitting and globbing.
//!
//! One walk over a word's parts feeds an [`Output`], which is told whether each piece was quoted and builds from
//! that either fields, one string or a pattern.

mod braces;
mod glob;
mod ifs;
mod operators;
mod output;
mod parameter;
mod slice;
mod substitution;
mod transform;

use std::borrow::Cow;

use tenantbox_pattern::{Glob, GlobOptions};

pub(crate) use self::ifs::{Ifs, Separator};
use self::output::{Mode, Output};
use crate::flow::Flow;
use crate::name::{Name, known};
use crate::options::Flag;
use crate::shell::Shell;
use crate::syntax::ast::{ArrayElement, Operation, Parameter, Part, Pattern, Reference, Role, Word, constant_text};
use crate::text::{decimal, parse_integer};
use crate::variables::{Attributes, Element};

/// From this length on, `name="$name..."` adds to the text where it is.
const LONG_TEXT: usize = 256;

/// Where a part stands.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Bare,
    /// In the word of an unquoted `${name:-word}`, where literal text is split too.
    Substituted,
    Quoted,
}

impl Shell {
    pub(crate) fn expand_words(&mut self, words: &[Word]) -> Flow<Vec<Vec<u8>>> {
        let mut fields = Vec::with_capacity(words.len());
        words.iter().try_for_each(|word| self.expand_word(word, &mut fields))?;
        Ok(fields)
    }

    pub(crate) fn expand_word(&mut self, word: &Word, fields: &mut Vec<Vec<u8>>) -> Flow<()> {
        self.budget.poll()?;
        match (&word.role, &word.parts[..]) {
            (Role::Fixed, [Part::Literal(text) | Part::Quoted(text)]) => fields.push(self.buffers.copy(text)),
            (Role::Ordinary, [part @ Part::DoubleQuoted(_)]) if let Some(text) = self.held_text(part) => {
                fields.push(self.copy(text)?)
            }
            (Role::Ordinary, [Part::Variable(name)])
                if let Some(text) = self.plain_text(name).filter(|text| self.is_one_field(text)) =>
            {
                fields.push(self.copy(text)?)
            }
            (Role::Braces(marks), _) if self.options.has(Flag::BRACE_EXPAND) => {
                self.expand_braces(word, marks, fields)?
            }
            (Role::Assignment, parts) => fields.push(self.expand_text(parts)?),
            (Role::Array(_), _) => fields.push(word.source.clone()),
            (_, parts) => self.expand_fields(parts, fields)?,
        }
        Ok(())
    }

    /// Whether the text would surely come through splitting and globbing as it is.
    #[inline]
    fn is_one_field(&self, text: &[u8]) -> bool {
        let ifs = self.ifs();
        !text.is_empty() && text.iter().all(|&byte| byte.is_ascii_alphanumeric() && !ifs.has_byte(byte))
    }

    fn expand_fields(&mut self, parts: &[Part], fields: &mut Vec<Vec<u8>>) -> Flow<()> {
        let mut output = Output::new(Mode::Fields, std::mem::take(fields));
        self.expand_parts(parts, Context::Bare, &mut output)?;
        *fields = output.finish_fields(self)?;
        Ok(())
    }

    /// One string, neither split nor globbed.
    pub(crate) fn expand_text(&mut self, parts: &[Part]) -> Flow<Vec<u8>> {
        match self.held_word(parts) {
            Some(text) => self.copy(text),
            None => self.expand_as(Mode::Text, parts, Context::Bare),
        }
    }

    /// What `expand_text` would give, if it lies somewhere already: it is constant, or is just one plain parameter.
    #[inline]
    pub(crate) fn held_word<'a>(&'a self, parts: &'a [Part]) -> Option<&'a [u8]> {
        if let [part] = parts { self.held_text(part) } else { None }
    }

    #[inline]
    pub(crate) fn held_text<'a>(&'a self, part: &'a Part) -> Option<&'a [u8]> {
        let part = match part {
            Part::DoubleQuoted(inner) if let [only] = &inner[..] => only,
            part => part,
        };
        match part {
            Part::Literal(text) | Part::Quoted(text) => Some(text),
            Part::Variable(name) => self.plain_text(name),
            Part::Parameter(parameter) => match &**parameter {
                Parameter {
                    reference: Reference::Positional(number),
                    indirect: false,
                    operation: Operation::Value,
                } => self.positional.get(number.checked_sub(1)?).map(Vec::as_slice),
                _ => None,
            },
            _ => None,
        }
    }

    #[inline]
    fn copy(&self, text: &[u8]) -> Flow<Vec<u8>> {
        self.budget.poll()?;
        self.budget.reserve(text.len())?;
        Ok(self.buffers.copy(text))
    }

    /// If `parts` start with the long text of `name`, what they add to it. A loop that builds a string so is linear.
    pub(crate) fn expand_addition(&mut self, name: &Name, parts: &[Part]) -> Flow<Option<Vec<u8>>> {
        let (first, quoted, bare) = match parts {
            [Part::DoubleQuoted(inner), bare @ ..] if let [first, quoted @ ..] = &inner[..] => (first, quoted, bare),
            [first, bare @ ..] => (first, &[][..], bare),
            [] => return Ok(None),
        };
        let is_long_and_plain = || {
            self.plain_text(name).is_some_and(|text| text.len() >= LONG_TEXT)
                && self.variables.get(name).is_some_and(|variable| variable.attributes == Attributes::NONE)
        };
        if !matches!(first, Part::Variable(read) if read == name && is_long_and_plain()) {
            return Ok(None);
        }
        let mut output = Output::new(Mode::Text, Vec::new());
        self.expand_parts(quoted, Context::Quoted, &mut output)?;
        self.expand_parts(bare, Context::Bare, &mut output)?;
        Ok(Some(output.into_text()))
    }

    /// As if in double quotes: a here-document or a prompt.
    pub(crate) fn expand_quoted(&mut self, parts: &[Part]) -> Flow<Vec<u8>> {
        self.expand_as(Mode::Text, parts, Context::Quoted)
    }

    /// The text of a glob, in which what was quoted is escaped.
    pub(crate) fn expand_glob(&mut self, parts: &[Part]) -> Flow<Vec<u8>> {
        self.expand_as(Mode::Glob, parts, Context::Bare)
    }

    pub(crate) fn expand_regex(&mut self, parts: &[Part]) -> Flow<Vec<u8>> {
        self.expand_as(Mode::Regex, parts, Context::Bare)
    }

    fn expand_as(&mut self, mode: Mode, parts: &[Part], context: Context) -> Flow<Vec<u8>> {
        let mut output = Output::new(mode, Vec::new());
        self.expand_parts(parts, context, &mut output)?;
        Ok(output.into_text())
    }

    pub(crate) fn glob_options(&self, ignore_case: Option<Flag>) -> GlobOptions {
        GlobOptions {
            extended: self.options.has(Flag::EXT_GLOB),
            ignore_case: ignore_case.is_some_and(|flag| self.options.has(flag)),
            utf8: self.is_utf8(),
            ..GlobOptions::default()
        }
    }

    /// Compiling does not poll, so the call's memory must bound its time too.
    pub(crate) fn glob(&self, text: &[u8], options: GlobOptions) -> Flow<Glob> {
        const BYTES_PER_PATTERN_BYTE: usize = 16;
        self.budget.reserve(text.len().saturating_mul(BYTES_PER_PATTERN_BYTE))?;
        Ok(Glob::new(text, options))
    }

    /// A pattern with no expansion in it is compiled once.
    pub(crate) fn compile<'a>(&mut self, pattern: &'a Pattern, options: GlobOptions) -> Flow<Cow<'a, Glob>> {
        if let Some((compiled_with, glob)) = pattern.compiled.get()
            && *compiled_with == options
        {
            return Ok(Cow::Borrowed(glob));
        }
        let text = self.expand_glob(&pattern.parts)?;
        let glob = self.glob(&text, options)?;
        self.buffers.give_back(text);
        if constant_text(&pattern.parts).is_some() {
            pattern.compiled.get_or_init(|| (options, Box::new(glob.clone())));
        }
        Ok(Cow::Owned(glob))
    }

    pub(crate) fn fits_pattern(&mut self, text: &[u8], pattern: &Pattern, options: GlobOptions) -> Flow<bool> {
        self.budget.poll()?;
        match &pattern.parts[..] {
            [quoted @ (Part::Quoted(_) | Part::DoubleQuoted(_))]
                if !options.ignore_case
                    && let Some(wanted) = self.held_text(quoted) =>
            {
                Ok(text == wanted)
            }
            _ => Ok(self.compile(pattern, options)?.matches(text, &self.budget)?),
        }
    }

    /// The values of an associative array are not split.
    pub(crate) fn expand_elements(&mut self, elements: &[ArrayElement], is_associative: bool) -> Flow<Vec<Element>> {
        let mut expanded = Vec::with_capacity(elements.len());
        for element in elements {
            match element {
                ArrayElement::Keyed { key, append, value } => {
                    let key = Some(self.expand_text(&key.parts)?);
                    // Bash 5.2 expands no tilde in the values of an associative array.
                    let value = if is_associative { self.expand_quoted(value)? } else { self.expand_text(value)? };
                    expanded.push(Element { key, append: *append, value });
                }
                ArrayElement::Plain(word) if is_associative => {
                    expanded.push(Element::plain(self.expand_text(&word.parts)?))
                }
                ArrayElement::Plain(word) => {
                    let fields = self.expand_words(std::slice::from_ref(word))?;
                    self.budget.grow(&mut expanded, fields.len())?;
                    expanded.extend(fields.into_iter().map(Element::plain));
                }
            }
        }
        Ok(expanded)
    }

    fn expand_parts(&mut self, parts: &[Part], context: Context, output: &mut Output) -> Flow<()> {
        for part in parts {
            self.budget.poll()?;
            match part {
                Part::Literal(text) if context == Context::Bare => output.literal(self, text)?,
                Part::Literal(text) => output.push(self, text, context)?,
                Part::Quoted(text) => output.quoted_field(self, text)?,
                Part::DoubleQuoted(inner) => {
                    let outer = output.open_quotes();
                    self.expand_parts(inner, Context::Quoted, output)?;
                    output.close_quotes(outer);
                }
                Part::Tilde(prefix) => match self.home_directory(prefix).filter(|_| context != Context::Quoted) {
                    Some(directory) => output.quoted_field(self, &directory)?,
                    None => output.literal(self, &[b"~", &prefix[..]].concat())?,
                },
                Part::Variable(name) => match self.plain_text(name) {
                    Some(text) => output.push(self, text, context)?,
                    None => self.expand_variable(name, context, output)?,
                },
                Part::Parameter(parameter) => match self.held_text(part) {
                    Some(text) => output.push(self, text, context)?,
                    None => self.deeper(|shell| shell.expand_parameter(parameter, context, output))?,
                },
                Part::Arithmetic(expression) => {
                    let value = self.deeper(|shell| shell.evaluate(expression))?;
                    output.push(self, itoa::Buffer::new().format(value).as_bytes(), context)?;
                }
                Part::Command(list) => {
                    let text = self.substitute_list(list)?;
                    output.push(self, &text, context)?;
                }
                Part::Backquoted(script) => {
                    let text = self.substitute_script(script)?;
                    output.push(self, &text, context)?;
                }
                Part::Process { is_input, body } => {
                    let descriptor = self.substitute_process(*is_input, body)?;
                    output.quoted_field(self, &[b"/dev/fd/", &decimal(descriptor)[..]].concat())?;
                }
                Part::Invalid(message) => return Err(self.fail_plainly(message)),
            }
        }
        Ok(())
    }

    /// What `~prefix` stands for.
    fn home_directory(&self, prefix: &[u8]) -> Option<Vec<u8>> {
        const USER_HOME: &[u8] = b"/home/user";
        match prefix {
            b"" => Some(self.variables.text(&known::HOME).unwrap_or(USER_HOME).to_vec()),
            b"+" => self.variables.text(&known::PWD).map(<[u8]>::to_vec),
            b"-" => self.variables.text(&known::OLDPWD).map(<[u8]>::to_vec),
            b"user" => Some(USER_HOME.to_vec()),
            b"root" => Some(b"/root".to_vec()),
            [b'-', number @ ..] => self.directory_stack().into_iter().nth_back(parse_integer(number)?.try_into().ok()?),
            number => self.directory_stack().into_iter().nth(parse_integer(number)?.try_into().ok()?),
        }
    }
}
