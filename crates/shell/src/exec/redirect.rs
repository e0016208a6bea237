//! Applying redirections, and undoing them.

use bstr::ByteSlice;
use tenantbox_command::{Errno, OpenOptions, Status, Stream};

use crate::flow::{Flow, Unwind};
use crate::options::Flag;
use crate::shell::Shell;
use crate::syntax::ast::{Descriptor, Redirect, RedirectOperator, Word};
use crate::text::{decimal, parse_integer};

/// `ulimit -n` can only lower it.
pub(crate) const MOST_DESCRIPTORS: i32 = 1024;

/// Each descriptor that was changed, with what it held.
type Undo = Vec<(i32, Option<Stream>)>;

/// What a redirection does, once its word is expanded.
enum Action {
    /// Points the descriptor, or this one by default, at the stream. `None` closes it.
    Point(i32, Option<Stream>),
    Move {
        default: i32,
        from: i32,
        stream: Stream,
    },
    PointOutputs(Stream),
}

impl Shell {
    /// `None` if a redirection failed, which has been reported.
    #[inline]
    pub(crate) fn with_redirects(
        &mut self,
        redirects: &[Redirect],
        body: impl FnOnce(&mut Self) -> Flow<Status>,
    ) -> Flow<Option<Status>> {
        if redirects.is_empty() {
            return body(self).map(Some);
        }
        let mut undo = Undo::new();
        let had_redirected_stdin = self.has_redirected_stdin;
        let outcome = self.apply_redirects(redirects, &mut undo).and_then(|has_worked| {
            self.has_redirected_stdin |= undo.iter().any(|(number, _)| *number == 0);
            has_worked.then(|| body(self)).transpose()
        });
        self.has_redirected_stdin = had_redirected_stdin;
        self.undo_redirects(undo);
        outcome
    }

    /// Says whether all of them worked.
    pub(super) fn redirect_for_good(&mut self, redirects: &[Redirect]) -> Flow<bool> {
        let mut undo = Undo::new();
        let has_worked = self.apply_redirects(redirects, &mut undo)?;
        if !has_worked {
            self.undo_redirects(undo);
        }
        Ok(has_worked)
    }

    fn undo_redirects(&mut self, undo: Undo) {
        for (number, stream) in undo.into_iter().rev() {
            self.process.descriptors.set(number, stream);
        }
    }

    fn apply_redirects(&mut self, redirects: &[Redirect], undo: &mut Undo) -> Flow<bool> {
        match redirects.iter().try_for_each(|redirect| self.apply_redirect(redirect, undo)) {
            Err(Unwind::Failed) => Ok(self.budget.check().map(|()| false)?),
            outcome => outcome.map(|()| true),
        }
    }

    fn apply_redirect(&mut self, redirect: &Redirect, undo: &mut Undo) -> Flow<()> {
        self.budget.poll()?;
        let (default, stream) = match self.action(redirect)? {
            Action::Point(default, stream) => (default, stream),
            Action::Move { default, from, stream } => {
                // Bash does not reopen the descriptor that was moved.
                self.process.descriptors.set(from, None);
                (default, Some(stream))
            }
            Action::PointOutputs(stream) => {
                undo.push((2, self.process.descriptors.set(2, Some(stream.clone()))));
                (1, Some(stream))
            }
        };
        let number = match &redirect.descriptor {
            Descriptor::Default => default,
            Descriptor::Number(number) if *number >= self.descriptor_limit => {
                return Err(self.failed_on(&decimal(*number), Errno::BadDescriptor));
            }
            Descriptor::Number(number) => *number,
            Descriptor::Variable(name) => return self.redirect_variable(name, stream),
        };
        undo.push((number, self.process.descriptors.set(number, stream)));
        Ok(())
    }

    /// `{name}>file` opens a descriptor that outlasts the command, and `{name}>&-` closes it.
    fn redirect_variable(&mut self, name: &[u8], stream: Option<Stream>) -> Flow<()> {
        let place = self.place_named(name)?;
        let number = if stream.is_some() {
            let number = self.free_descriptor(10..)?;
            self.store(&place, decimal(number), false)?;
            number
        } else {
            self.read_place(&place)
                .as_deref()
                .and_then(descriptor_number)
                .ok_or_else(|| self.failed_on(name, "ambiguous redirect"))?
        };
        self.process.descriptors.set(number, stream);
        Ok(())
    }

    pub(crate) fn free_descriptor(&self, candidates: impl Iterator<Item = i32>) -> Flow<i32> {
        let free = candidates
            .take_while(|&number| number < self.descriptor_limit)
            .find(|&number| self.process.descriptors.get(number).is_none());
        free.ok_or_else(|| self.failed_on(b"redirection error", "Too many open files"))
    }

    fn action(&mut self, redirect: &Redirect) -> Flow<Action> {
        let word = &redirect.target;
        let mut open =
            |options| self.target(word).and_then(|path| self.open_target(&path, options, &redirect.operator));
        Ok(match &redirect.operator {
            RedirectOperator::Read => Action::Point(0, Some(open(OpenOptions::READ)?)),
            RedirectOperator::ReadWrite => Action::Point(0, Some(open(OpenOptions::READ_WRITE)?)),
            RedirectOperator::Write | RedirectOperator::Clobber => Action::Point(1, Some(open(OpenOptions::WRITE)?)),
            RedirectOperator::Append => Action::Point(1, Some(open(OpenOptions::APPEND)?)),
            RedirectOperator::WriteBoth => Action::PointOutputs(open(OpenOptions::WRITE)?),
            RedirectOperator::AppendBoth => Action::PointOutputs(open(OpenOptions::APPEND)?),
            RedirectOperator::CopyInput => self.copy_action(redirect, 0)?,
            RedirectOperator::CopyOutput => self.copy_action(redirect, 1)?,
            RedirectOperator::HereString => {
                let mut text = self.expand_text(&word.parts)?;
                text.push(b'\n');
                Action::Point(0, Some(Stream::from_bytes(text)))
            }
            RedirectOperator::HereDocument { body, .. } => {
                let text = self.expand_quoted(body.get().map_or(&[], |body| &body.parts))?;
                Action::Point(0, Some(Stream::from_bytes(text)))
            }
        })
    }

    /// `>&2`, `>&-`, `>&3-`, and the old spelling of `&>file`.
    fn copy_action(&mut self, redirect: &Redirect, default: i32) -> Flow<Action> {
        let target = self.target(&redirect.target)?;
        let (number, moves) = target.strip_suffix(b"-").map_or((&target[..], false), |number| (number, true));
        let destination = if let Descriptor::Number(number) = redirect.descriptor { number } else { default };
        match descriptor_number(number) {
            _ if target == b"-" => Ok(Action::Point(default, None)),
            Some(from) if from == destination => {
                Ok(Action::Point(default, self.process.descriptors.get(from).cloned()))
            }
            Some(from) => {
                let stream = self.process.descriptors.get(from).cloned();
                let stream = stream.ok_or_else(|| {
                    self.failed_on(redirect.target.source.trim_end_with(|end| end == '-'), Errno::BadDescriptor)
                })?;
                Ok(if moves { Action::Move { default, from, stream } } else { Action::Point(default, Some(stream)) })
            }
            None if default == 1 && destination == 1 => {
                self.open_target(&target, OpenOptions::WRITE, &redirect.operator).map(Action::PointOutputs)
            }
            None => Err(self.failed_on(&target, "ambiguous redirect")),
        }
    }

    fn target(&mut self, word: &Word) -> Flow<Vec<u8>> {
        let fields = self.expand_words(std::slice::from_ref(word))?;
        let [path] =
            <[Vec<u8>; 1]>::try_from(fields).map_err(|_| self.failed_on(&word.source, "ambiguous redirect"))?;
        Ok(path)
    }

    fn open_target(&self, path: &[u8], options: OpenOptions, operator: &RedirectOperator) -> Flow<Stream> {
        let may_not_clobber =
            options.truncate && self.options.has(Flag::NO_CLOBBER) && !matches!(operator, RedirectOperator::Clobber);
        if may_not_clobber && self.process.files.stat(path).is_ok_and(|file| file.is_file()) {
            return Err(self.failed_on(path, "cannot overwrite existing file"));
        }
        self.process.open(path, options).map_err(|errno| self.failed_on(path, errno))
    }

    fn failed_on(&self, subject: &[u8], cause: impl std::fmt::Display) -> Unwind {
        self.report(format_args!("{}: {cause}", subject.as_bstr()));
        Unwind::Failed
    }
}

fn descriptor_number(text: &[u8]) -> Option<i32> {
    parse_integer(text)
        .filter(|_| text.iter().all(u8::is_ascii_digit))
        .map(|number| number.try_into().unwrap_or(i32::MAX))
}
