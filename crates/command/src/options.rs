//! One GNU-style option parser for all commands, driven by the table that is also their `--help`.

use std::fmt::Write;

use bstr::ByteSlice;

use crate::{Error, Result, quote};

/// A command's options, each a signature and a line of help.
///
/// | Signature | Takes |
/// | --- | --- |
/// | `-r, -R, --recursive` | no value |
/// | `-k, --key=KEY` or `-e SCRIPT` | a value |
/// | `--color[=WHEN]` or `-i[SUFFIX], --in-place[=SUFFIX]` | a value only if it is attached |
/// | `-p, --tmpdir[=DIR]` | the same, but the short form never takes one |
///
/// An option is known to [`Args`] by its first spelling.
pub struct Usage {
    synopsis: &'static str,
    summary: &'static str,
    options: &'static [(&'static str, &'static str)],
    stops_at_operand: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    Value,
    AttachedValue,
}

pub(crate) enum Parsed<'a> {
    Args(Args<'a>),
    Help,
    Version,
}

/// The options that were given, in order, and the operands.
pub struct Args<'a> {
    usage: &'static Usage,
    options: Vec<Given<'a>>,
    pub operands: Vec<&'a [u8]>,
}

type Given<'a> = (&'static str, Option<&'a [u8]>);

const HELP: (&str, &str) = ("--help", "show this help and exit");
const VERSION: (&str, &str) = ("--version", "show the version and exit");

impl Usage {
    pub const fn new(
        synopsis: &'static str,
        summary: &'static str,
        options: &'static [(&'static str, &'static str)],
    ) -> Self {
        Self { synopsis, summary, options, stops_at_operand: false }
    }

    /// For commands such as `xargs`, where all that follows the first operand belongs to another command.
    pub const fn stopping_at_operand(self) -> Self {
        Self { stops_at_operand: true, ..self }
    }

    pub fn help(&self, name: &str) -> String {
        let mut text = format!("Usage: {name} {}\n{}\n\n", self.synopsis, self.summary);
        for (signature, meaning) in self.options.iter().chain([&HELP, &VERSION]) {
            let indent = if signature.starts_with("--") { "    " } else { "" };
            _ = writeln!(text, "  {:<30}  {meaning}", format!("{indent}{signature}"));
        }
        text
    }

    pub(crate) fn parse<'a>(&'static self, words: &'a [Vec<u8>]) -> Result<Parsed<'a>> {
        let mut args = Args { usage: self, options: Vec::new(), operands: Vec::new() };
        let mut words = words.iter().map(Vec::as_slice);
        while let Some(word) = words.next() {
            match word {
                b"--" => break,
                [b'-', b'-', ..] => match self.parse_long(word, &mut words)? {
                    ("--help", _) => return Ok(Parsed::Help),
                    ("--version", _) => return Ok(Parsed::Version),
                    option => args.options.push(option),
                },
                [b'-', letters @ ..] if !letters.is_empty() => self.parse_short(letters, &mut words, &mut args)?,
                _ => {
                    args.operands.push(word);
                    if self.stops_at_operand {
                        break;
                    }
                }
            }
        }
        args.operands.extend(words);
        Ok(Parsed::Args(args))
    }

    fn parse_short<'a>(
        &self,
        mut letters: &'a [u8],
        words: &mut impl Iterator<Item = &'a [u8]>,
        args: &mut Args<'a>,
    ) -> Result<()> {
        while let [letter, rest @ ..] = letters {
            let complaint = |what| Error::usage(format_args!("{what} -- '{}'", [*letter].as_bstr()));
            let (signature, takes) = self.find_short(*letter).ok_or_else(|| complaint("invalid option"))?;
            let value = match takes {
                Takes::Value if rest.is_empty() => {
                    Some(words.next().ok_or_else(|| complaint("option requires an argument"))?)
                }
                Takes::Value | Takes::AttachedValue => (!rest.is_empty()).then_some(rest),
                Takes::Nothing => None,
            };
            args.options.push((first_spelling(signature), value));
            letters = if value.is_some() { &[] } else { rest };
        }
        Ok(())
    }

    fn find_short(&self, letter: u8) -> Option<(&'static str, Takes)> {
        self.options.iter().find_map(|&(signature, _)| {
            // Short spellings come first, so most signatures are ruled out in a few bytes.
            let mut rest = signature.as_bytes();
            while let [b'-', short, after @ ..] = rest
                && *short != b'-'
            {
                if *short == letter {
                    let takes = match takes(signature) {
                        Takes::AttachedValue if !after.starts_with(b"[") => Takes::Nothing,
                        takes => takes,
                    };
                    return Some((signature, takes));
                }
                rest = after.get(after.iter().position(|&byte| byte == b',')? + 2..)?;
            }
            None
        })
    }

    fn parse_long<'a>(
        &self,
        word: &'a [u8],
        words: &mut impl Iterator<Item = &'a [u8]>,
    ) -> Result<(&'static str, Option<&'a [u8]>)> {
        let (given, attached) = word.split_once_str("=").map_or((word, None), |(name, value)| (name, Some(value)));
        let (signature, spelling) = self.find_long(given, word)?;
        let complaint = |what| Error::usage(format_args!("option '{spelling}' {what} an argument"));
        let value = match takes(signature) {
            Takes::Nothing if attached.is_some() => return Err(complaint("doesn't allow")),
            Takes::Value => Some(attached.or_else(|| words.next()).ok_or_else(|| complaint("requires"))?),
            _ => attached,
        };
        Ok((first_spelling(signature), value))
    }

    /// A long option may be cut short, as long as only one starts that way.
    fn find_long(&self, given: &[u8], word: &[u8]) -> Result<(&'static str, &'static str)> {
        let candidates: Vec<_> = (self.options.iter().chain([&HELP, &VERSION]))
            .flat_map(|&(signature, _)| spellings(signature).map(move |spelling| (signature, spelling)))
            .filter(|(_, spelling)| spelling.as_bytes().starts_with(given))
            .collect();
        if let Some(&exact) = candidates.iter().find(|(_, spelling)| spelling.len() == given.len()) {
            return Ok(exact);
        }
        match candidates[..] {
            [] => Err(Error::usage(format_args!("unrecognized option '{}'", word.as_bstr()))),
            [first, ..] if candidates.iter().all(|(signature, _)| *signature == first.0) => Ok(first),
            _ => {
                let all: String = candidates.iter().flat_map(|(_, spelling)| [" '", spelling, "'"]).collect();
                Err(Error::usage(format_args!("option '{}' is ambiguous; possibilities:{all}", word.as_bstr())))
            }
        }
    }
}

fn first_spelling(signature: &str) -> &str {
    let end = signature.bytes().skip(2).position(|byte| matches!(byte, b',' | b'=' | b'[' | b' '));
    &signature[..end.map_or(signature.len(), |end| end + 2)]
}

fn spellings(signature: &str) -> impl Iterator<Item = &str> {
    signature.split(", ").map(first_spelling)
}

fn takes(signature: &str) -> Takes {
    let last = signature.rsplit(", ").next().unwrap_or(signature);
    match last.as_bytes().get(first_spelling(last).len()) {
        None => Takes::Nothing,
        Some(b'[') => Takes::AttachedValue,
        Some(_) => Takes::Value,
    }
}

impl<'a> Args<'a> {
    /// What parsing `words` may take, if each letter after a dash is an option.
    pub(crate) fn most_bytes(words: &[Vec<u8>]) -> usize {
        let is_cluster = |word: &&Vec<u8>| word.starts_with(b"-") && !word.starts_with(b"--");
        words.iter().filter(is_cluster).map(Vec::len).sum::<usize>().saturating_mul(size_of::<Given>())
    }

    /// Every option in the order given, for when order matters. Each comes under its first spelling.
    pub fn options(&self) -> impl DoubleEndedIterator<Item = (&'static str, Option<&'a [u8]>)> + '_ {
        self.options.iter().copied()
    }

    pub fn has(&self, name: &str) -> bool {
        self.named(name).next().is_some()
    }

    /// The last value given.
    pub fn value(&self, name: &str) -> Option<&'a [u8]> {
        self.named(name).next_back().flatten()
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = &'a [u8]> {
        self.named(name).flatten()
    }

    pub fn limit_operands(&self, most: usize) -> Result<()> {
        let complain = |extra: &&[u8]| Err(Error::usage(format_args!("extra operand {}", quote::curly(extra))));
        self.operands.get(most).map_or(Ok(()), complain)
    }

    /// Which of several options that override each other came last.
    pub fn last_of(&self, names: &[&str]) -> Option<&'static str> {
        self.options().map(|(name, _)| name).rfind(|name| names.contains(name))
    }

    fn named(&self, name: &str) -> impl DoubleEndedIterator<Item = Option<&'a [u8]>> {
        let is_declared = || self.usage.options.iter().any(|(signature, _)| first_spelling(signature) == name);
        debug_assert!(is_declared(), "{name} is not the first spelling of an option");
        self.options().filter(move |(given, _)| *given == name).map(|(_, value)| value)
    }
}
