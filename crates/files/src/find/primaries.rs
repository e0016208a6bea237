//! Reads the options, tests and actions of an expression, with their arguments.

use std::cmp::Ordering;

use bstr::ByteSlice;
use tenantbox_command::fs::{Metadata, Timestamp};
use tenantbox_command::{Error, Result, quote};
use tenantbox_format::mode::ModeChange;
use tenantbox_pattern::{Extent, Glob, GlobOptions, Regex, RegexOptions, Syntax};

use super::action::{Action, Output};
use super::exec::{Batch, Exec};
use super::expression::Expression;
use super::parser::Parser;
use super::printf::Format;
use super::test::{Bound, ModeMatch, Test, Window};
use crate::Follow;
use crate::arguments::{glob, parse_number};
use crate::attributes::owner_id;
use crate::clock::{NANOSECONDS, TimeKind};
use crate::report::Explain;

const MINUTE: i64 = 60 * NANOSECONDS;
const DAY: i64 = 24 * 60 * MINUTE;

const SYNTAXES: &[(&str, Syntax)] = &[
    ("findutils-default", Syntax::Emacs),
    ("ed", Syntax::Basic),
    ("emacs", Syntax::Emacs),
    ("gnu-awk", Syntax::Awk),
    ("grep", Syntax::GrepBasic),
    ("posix-awk", Syntax::Awk),
    ("awk", Syntax::Awk),
    ("posix-basic", Syntax::Basic),
    ("posix-egrep", Syntax::GrepExtended),
    ("egrep", Syntax::GrepExtended),
    ("posix-extended", Syntax::Extended),
    ("posix-minimal-basic", Syntax::Basic),
    ("sed", Syntax::Basic),
];

impl<'a> Parser<'a, '_> {
    pub fn primary(&mut self, word: &'a [u8]) -> Result<Expression> {
        if !matches!(word, [b'-', _, ..]) {
            return Err(self.misplaced_path(word));
        }
        self.last_primary = word;
        let name = &*word.to_str_lossy();
        if self.option(name)? {
            Ok(Expression::Test(Test::Constant(true)))
        } else if let Some(action) = self.action(name)? {
            self.settings.has_action |= !matches!(action, Action::Prune | Action::Quit);
            self.settings.deletes |= matches!(action, Action::Delete);
            self.settings.prunes |= matches!(action, Action::Prune);
            Ok(Expression::Action(action))
        } else {
            self.settings.has_test = true;
            self.test(name).map(Expression::Test)
        }
    }

    fn misplaced_path(&mut self, word: &[u8]) -> Error {
        self.context.warn(format_args!("paths must precede expression: `{}'", word.as_bstr()));
        if self.context.files.stat(word).is_ok() {
            let primary = self.last_primary.as_bstr();
            self.context.warn(format_args!("possible unquoted pattern after predicate `{primary}'?"));
        }
        Error::Exit(1)
    }

    fn argument(&mut self) -> Result<&'a [u8]> {
        let primary = self.last_primary.as_bstr();
        self.take().ok_or_else(|| Error::failed(format_args!("missing argument to `{primary}'")))
    }

    fn invalid_argument(&self, text: &[u8]) -> Error {
        Error::failed(format_args!("invalid argument `{}' to `{}'", text.as_bstr(), self.last_primary.as_bstr()))
    }

    /// Says whether `name` is an option.
    fn option(&mut self, name: &str) -> Result<bool> {
        match name {
            "-maxdepth" => self.settings.most_depth = self.depth(name)?,
            "-mindepth" => self.settings.least_depth = self.depth(name)?,
            "-depth" | "-d" => self.settings.is_depth_first = true,
            "-xdev" | "-mount" => self.settings.stays_on_device = true,
            "-follow" => self.settings.follow = Follow::Always,
            "-files0-from" => self.settings.paths_file = Some(self.argument()?.to_vec()),
            "-regextype" => self.syntax = syntax(self.argument()?)?,
            "-daystart" => self.origin = self.clock.parse(b"tomorrow 00:00", self.clock.now).unwrap_or_default().0,
            "-noleaf" | "-warn" | "-nowarn" | "-ignore_readdir_race" | "-noignore_readdir_race" => {}
            "-help" | "--help" | "-version" | "--version" => {
                self.context.parse_from(&super::USAGE, &[format!("--{}", name.trim_start_matches('-')).into()])?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn depth(&mut self, name: &str) -> Result<usize> {
        let text = self.argument()?;
        parse_number(text).filter(|_| !text.starts_with(b"+")).ok_or_else(|| {
            let text = quote::curly(text);
            Error::failed(format_args!("Expected a positive decimal integer argument to {name}, but got {text}"))
        })
    }

    fn action(&mut self, name: &str) -> Result<Option<Action>> {
        Ok(Some(match name {
            "-print" | "-fprint" => Action::Print(self.output(name)?, b'\n'),
            "-print0" | "-fprint0" => Action::Print(self.output(name)?, 0),
            "-ls" | "-fls" => Action::List(self.output(name)?),
            "-printf" | "-fprintf" => {
                let (output, format) = (self.output(name)?, self.argument()?);
                Action::Format(output, Format::parse(self.context, format)?)
            }
            "-exec" | "-execdir" | "-ok" | "-okdir" => self.command(name)?,
            "-delete" => Action::Delete,
            "-prune" => Action::Prune,
            "-quit" => Action::Quit,
            _ => return Ok(None),
        }))
    }

    fn output(&mut self, name: &str) -> Result<Output> {
        if !name.starts_with("-f") {
            return Ok(Output::Standard);
        }
        let path = self.argument()?;
        self.outputs.open(self.context, path)
    }

    fn command(&mut self, name: &str) -> Result<Action> {
        let (asks, is_in_directory) = (name.starts_with("-ok"), name.ends_with("dir"));
        let has_placeholder = |word: &Vec<u8>| word.contains_str("{}");
        let mut words: Vec<Vec<u8>> = Vec::new();
        loop {
            match self.argument()? {
                b";" if words.is_empty() => return Err(self.invalid_argument(b";")),
                b";" => return Ok(Action::Exec(Exec { words, is_in_directory, asks })),
                b"+" if !asks && words.last().is_some_and(has_placeholder) => break,
                word => words.push(word.to_vec()),
            }
        }
        let last = words.pop().unwrap_or_default();
        if words.iter().any(has_placeholder) {
            Err(Error::failed(format_args!("Only one instance of {{}} is supported with {name} ... +")))
        } else if last != b"{}" {
            let last = quote::curly(&last);
            Err(Error::failed(format_args!(
                "In ‘{name} ... {{}} +’ the ‘{{}}’ must appear by itself, but you specified {last}"
            )))
        } else {
            Ok(Action::Batch(Batch::new(words, is_in_directory)))
        }
    }

    fn test(&mut self, name: &str) -> Result<Test> {
        Ok(match name {
            "-true" => Test::Constant(true),
            "-false" | "-nouser" | "-nogroup" => Test::Constant(false),
            "-name" | "-iname" => Test::Name(self.glob(name)?),
            "-path" | "-ipath" | "-wholename" | "-iwholename" => Test::Path(self.glob(name)?),
            "-lname" | "-ilname" => Test::Target(self.glob(name)?),
            "-regex" | "-iregex" => Test::Regex(Box::new(self.regex(name)?)),
            "-type" => Test::Kind(kind_letters(name, self.argument()?)?),
            "-xtype" => Test::OtherKind(kind_letters(name, self.argument()?)?),
            "-empty" => Test::Empty,
            "-size" => size(self.argument()?)?,
            "-perm" => permissions(self.argument()?)?,
            "-readable" => Test::Permits(4),
            "-writable" => Test::Permits(2),
            "-executable" => Test::Permits(1),
            "-links" => Test::Number(|metadata| metadata.links.into(), self.bound()?),
            "-inum" => Test::Number(|metadata| metadata.inode, self.bound()?),
            "-uid" | "-gid" => Test::Number(|metadata| metadata.owner.into(), self.bound()?),
            "-user" => owner(self.argument()?, "a known user")?,
            "-group" => owner(self.argument()?, "an existing group")?,
            "-samefile" => Test::SameFile(self.reference()?),
            "-fstype" => Test::FileSystem(self.argument()?.to_vec()),
            "-atime" | "-ctime" | "-mtime" => Test::Time(time_kind(name), self.age(DAY, self.origin - DAY)?),
            "-amin" | "-cmin" | "-mmin" => Test::Time(time_kind(name), self.age(MINUTE, self.origin)?),
            "-used" => Test::Used(self.age(DAY, 0)?),
            "-newer" | "-anewer" | "-cnewer" => Test::Time(time_kind(name), Window::after(self.reference()?.modified)),
            _ => match name.as_bytes().strip_prefix(b"-newer") {
                Some(&[own, other]) => self.newer(name, own, other)?,
                _ => return Err(Error::failed(format_args!("unknown predicate `{name}'"))),
            },
        })
    }

    fn glob(&mut self, name: &str) -> Result<Glob> {
        let pattern = self.argument()?;
        if (name.ends_with("path") || name.ends_with("wholename")) && matches!(pattern, [_, .., b'/']) {
            let pattern = pattern.as_bstr();
            self.context
                .warn(format_args!("warning: {name} {pattern} will not match anything because it ends with /."));
        }
        Ok(glob(
            self.context.env,
            pattern,
            GlobOptions { ignore_case: name.starts_with("-i"), ..GlobOptions::default() },
        ))
    }

    fn regex(&mut self, name: &str) -> Result<Regex> {
        let pattern = self.argument()?;
        let options = RegexOptions {
            syntax: self.syntax,
            ignore_case: name == "-iregex",
            utf8: self.context.env.is_utf8(),
            extent: Extent::Whole,
            ..RegexOptions::default()
        };
        let pattern_text = pattern.as_bstr();
        Regex::new(pattern, options).map_err(|error| {
            Error::failed(format_args!("failed to compile regular expression '{pattern_text}': {error}"))
        })
    }

    fn bound(&mut self) -> Result<Bound> {
        let text = self.argument()?;
        parse_bound(text).ok_or_else(|| self.invalid_argument(text))
    }

    /// The times that are so many `unit`s before `origin`.
    fn age(&mut self, unit: i64, origin: i64) -> Result<Window> {
        let text = self.argument()?;
        let (ordering, digits) = split_sign(text);
        let count = parse_number::<f64>(digits).filter(|count| !count.is_nan());
        let span = count.ok_or_else(|| self.invalid_argument(text))? * unit as f64;
        let then = origin.saturating_sub(span as i64);
        // Days are rounded down, which GNU undoes for `-N` to within a second.
        let slack = if self.last_primary.ends_with(b"time") { DAY - NANOSECONDS } else { 0 };
        Ok(match ordering {
            Ordering::Greater => Window { after: i64::MIN, until: then.saturating_sub(1) },
            Ordering::Less => Window::after(Timestamp(then.saturating_add(slack))),
            Ordering::Equal => Window { after: then, until: then.saturating_add(unit) },
        })
    }

    fn reference(&mut self) -> Result<Metadata> {
        let (path, files) = (self.argument()?, self.context.files);
        let followed = self.settings.follow.applies_at(0).then(|| files.stat(path).ok()).flatten();
        followed.map_or_else(|| files.lstat(path), Ok).explain_with(|| quote::curly(path))
    }

    /// `-newerXY`
    fn newer(&mut self, name: &str, own: u8, other: u8) -> Result<Test> {
        let invalid = || Error::failed(format_args!("invalid predicate `{name}'"));
        let own = TimeKind::from_letter(own).ok_or_else(invalid)?;
        let other = if other == b't' { None } else { Some(TimeKind::from_letter(other).ok_or_else(invalid)?) };
        if self.words.is_empty() {
            return Err(Error::failed(format_args!("The ‘{name}’ test needs an argument")));
        }
        let time = match other {
            Some(other) => other.of(&self.reference()?),
            None => {
                let text = self.argument()?;
                self.clock.parse(text, self.clock.now).ok_or_else(|| {
                    let text = quote::curly(text);
                    Error::failed(format_args!("I cannot figure out how to interpret {text} as a date or time"))
                })?
            }
        };
        Ok(Test::Time(own, Window::after(time)))
    }
}

/// The time that the first letter of a test's name stands for.
fn time_kind(name: &str) -> TimeKind {
    name.as_bytes().get(1).copied().and_then(TimeKind::from_letter).unwrap_or(TimeKind::Modified)
}

fn syntax(given: &[u8]) -> Result<Syntax> {
    SYNTAXES.iter().find(|(name, _)| name.as_bytes() == given).map(|&(_, syntax)| syntax).ok_or_else(|| {
        let names: Vec<_> = SYNTAXES.iter().map(|(name, _)| format!("‘{name}’")).collect();
        let (given, names) = (quote::curly(given), names.join(", "));
        Error::failed(format_args!("Unknown regular expression type {given}; valid types are {names}."))
    })
}

fn split_sign(text: &[u8]) -> (Ordering, &[u8]) {
    match text {
        [b'+', rest @ ..] => (Ordering::Greater, rest),
        [b'-', rest @ ..] => (Ordering::Less, rest),
        _ => (Ordering::Equal, text),
    }
}

fn parse_bound(text: &[u8]) -> Option<Bound> {
    let (ordering, digits) = split_sign(text);
    Some(Bound { ordering, number: parse_number(digits)? })
}

fn kind_letters(name: &str, list: &[u8]) -> Result<Vec<u8>> {
    let mut letters = Vec::new();
    for item in list.split_str(",") {
        let problem = match *item {
            _ if list.is_empty() => format!("Arguments to {name} should contain at least one letter"),
            [] => format!("Last file type in list argument to {name} is missing, i.e., list is ending on: ','"),
            [letter, ..] if !b"bcdpfls".contains(&letter) => {
                format!("Unknown argument to {name}: {}", char::from(letter))
            }
            [letter] if letters.contains(&letter) => {
                format!("Duplicate file type '{}' in the argument list to {name}.", char::from(letter))
            }
            [letter] => {
                letters.push(letter);
                continue;
            }
            _ => format!("Must separate multiple arguments to {name} using: ','"),
        };
        return Err(Error::failed(problem));
    }
    Ok(letters)
}

fn size(text: &[u8]) -> Result<Test> {
    let (unit, number) = match text {
        [] => return Err(Error::failed("invalid null argument to -size")),
        [.., b'0'..=b'9'] => (512, text),
        [number @ .., b'b'] => (512, number),
        [number @ .., b'c'] => (1, number),
        [number @ .., b'w'] => (2, number),
        [number @ .., b'k'] => (1 << 10, number),
        [number @ .., b'M'] => (1 << 20, number),
        [number @ .., b'G'] => (1 << 30, number),
        [.., other] => return Err(Error::failed(format_args!("invalid -size type `{}'", char::from(*other)))),
    };
    let invalid = || Error::failed(format_args!("Invalid argument `{}' to -size", text.as_bstr()));
    Ok(Test::Size { unit, bound: parse_bound(number).ok_or_else(invalid)? })
}

fn permissions(text: &[u8]) -> Result<Test> {
    let (matching, mode) = match text {
        [b'-', mode @ ..] => (ModeMatch::All, mode),
        [b'/', mode @ ..] => (ModeMatch::Any, mode),
        _ => (ModeMatch::Exactly, text),
    };
    let change = ModeChange::parse(mode).filter(|_| !matches!(text, [b'+', b'0'..=b'7', ..]));
    let change = change.ok_or_else(|| Error::failed(format_args!("invalid mode {}", quote::curly(text))))?;
    Ok(Test::Mode { matching, for_files: change.apply(0, 0, false), for_directories: change.apply(0, 0, true) })
}

fn owner(name: &[u8], what: &str) -> Result<Test> {
    let unknown = || Error::failed(format_args!("{} is not the name of {what}", quote::curly(name)));
    let bound = Bound { ordering: Ordering::Equal, number: owner_id(name).ok_or_else(unknown)?.into() };
    Ok(Test::Number(|metadata| metadata.owner.into(), bound))
}
