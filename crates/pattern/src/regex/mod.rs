//! Regular expressions in every dialect that the commands speak.
//!
//! A parser for each family ([`posix`], [`perl`]) gives one [`tree`]. Plain text is then found with `memmem`. Anything
//! else is compiled, in about a microsecond, to a [`program`] for the [`backtrack`]er, which can do all that any
//! dialect asks: longest matches, groups, back-references and lookaround. Only once a regex has seen enough text to
//! repay the cost does it also get a search for its [`literals`] and a lazy [`dfa`], to rule text in or out quickly.

mod backtrack;
mod dfa;
mod engine;
mod literals;
mod look;
mod perl;
mod posix;
mod program;
mod tree;

use std::fmt;
use std::ops::Range;

use memchr::memmem::Finder;
use memchr::{memchr, memrchr};
use tenantbox_budget::{Budget, Stop};

use self::engine::Engine;
use self::look::Look;
use self::tree::{Node, Notes};
use crate::class::WideTest;

const LONGEST_PATTERN: usize = 256 << 10;
const LONGEST_PATTERN_LIST: usize = 16 << 20;
/// About what one pattern of a list takes in the tree and in the trie, which are built without a look at the budget.
const BYTES_PER_LISTED_PATTERN: usize = 256;
const UNSET: usize = usize::MAX;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Syntax {
    /// POSIX basic syntax with GNU's extensions, as glibc's `regcomp` reads it.
    #[default]
    Basic,
    /// POSIX extended syntax with GNU's extensions, as in bash's `=~`.
    Extended,
    /// `Basic`, but forgiving of misplaced repetitions, as grep and expr are.
    GrepBasic,
    /// `Extended`, but forgiving of misplaced repetitions and malformed intervals.
    GrepExtended,
    /// `Extended`, but an unmatched `)` is an error.
    SedExtended,
    /// gawk's, with its string escapes (`\n`, `\/`, `\101`), which also work in brackets, and `\y`.
    Awk,
    /// The default of `find -regex`: `+` and `?` are operators, `\(`, `\|` and `\)` group, and there are no intervals.
    Emacs,
    Fixed,
    /// PCRE's. The first alternative that matches wins, where in the syntaxes above it is the longest.
    Perl,
    /// That of Rust's `regex` crate, and so of ripgrep.
    Rust,
    /// jq's: `Perl`, but classes know Unicode and `$` also matches before a last newline.
    Oniguruma,
}

impl Syntax {
    /// Which characters beyond ASCII count as part of a word.
    fn wide_words(self, utf8: bool) -> WideTest {
        match self {
            _ if !utf8 => None,
            Self::Perl => None,
            Self::Rust | Self::Oniguruma => Some(regex_syntax::is_word_character),
            _ => Some(char::is_alphanumeric),
        }
    }

    fn is_like_perl(self) -> bool {
        matches!(self, Self::Perl | Self::Rust | Self::Oniguruma)
    }
}

/// How much of the text a match must cover.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Extent {
    #[default]
    Anywhere,
    /// No letter, digit or underscore comes just before or after it.
    Words,
    /// It is as if between `^` and `$`.
    Whole,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegexOptions {
    pub syntax: Syntax,
    pub ignore_case: bool,
    /// Text is UTF-8, and `.` matches a character but no invalid byte. Otherwise each byte is a character.
    pub utf8: bool,
    /// `^` and `$` also match at newlines. In the POSIX syntaxes, `.` and `[^a]` then match no newline.
    pub multiline: bool,
    pub extent: Extent,
    /// The longest match wins even in the syntaxes where the first would.
    pub longest: bool,
    /// A match must cover some text.
    pub not_empty: bool,
}

/// Displays as the tool that has the syntax would put it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegexError(Box<str>);

impl RegexError {
    fn too_big() -> Self {
        "Regular expression too big".into()
    }
}

impl From<&str> for RegexError {
    fn from(message: &str) -> Self {
        Self(message.into())
    }
}

impl fmt::Display for RegexError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for RegexError {}

/// The budget to compile within. One pattern needs none, since the limit on its length bounds the work.
///
/// A stop makes the pattern too big. The command still ends with the stop itself, which the budget remembers.
#[derive(Clone, Copy)]
struct Pace<'a>(Option<&'a Budget>);

impl Pace<'_> {
    fn poll(self) -> Result<(), RegexError> {
        self.0.map_or(Ok(()), Budget::poll).map_err(|_| RegexError::too_big())
    }

    fn reserve(self, bytes: usize) -> Result<(), RegexError> {
        self.0.map_or(Ok(()), |budget| budget.reserve(bytes)).map_err(|_| RegexError::too_big())
    }
}

/// Where a match and its groups are. Reuse one from search to search.
#[derive(Clone, Debug, Default)]
pub struct Captures(Vec<[usize; 2]>);

impl Captures {
    /// Group 0 is the whole match. `None` if the group took no part in it.
    #[inline]
    pub fn get(&self, group: usize) -> Option<Range<usize>> {
        span(self.0.as_flattened(), group)
    }
}

#[inline]
fn span(slots: &[usize], group: usize) -> Option<Range<usize>> {
    let &[start, end] = slots.as_chunks().0.get(group)?;
    (start <= end && end != UNSET).then_some(start..end)
}

pub struct Regex {
    strategy: Strategy,
    notes: Notes,
}

enum Strategy {
    Literal(Box<Finder<'static>>),
    Engine(Box<Engine>),
}

impl Regex {
    pub fn new(pattern: &[u8], options: RegexOptions) -> Result<Self, RegexError> {
        Self::compile(&[pattern], options, Pace(None))
    }

    /// Matches what any of the patterns does.
    pub fn any_of(patterns: &[&[u8]], options: RegexOptions, budget: &Budget) -> Result<Self, RegexError> {
        Self::compile(patterns, options, Pace(Some(budget)))
    }

    fn compile(patterns: &[&[u8]], options: RegexOptions, pace: Pace) -> Result<Self, RegexError> {
        let total_length: usize = patterns.iter().map(|pattern| pattern.len() + 1).sum();
        if total_length > LONGEST_PATTERN_LIST || patterns.iter().any(|pattern| pattern.len() > LONGEST_PATTERN) {
            return Err(RegexError::too_big());
        }
        pace.reserve(patterns.len() * BYTES_PER_LISTED_PATTERN)?;
        let mut notes = Notes::default();
        let parse = |pattern: &&[u8]| match pace.poll().map(|()| options.syntax)? {
            Syntax::Fixed => Ok(Node::text(pattern, options)),
            syntax if syntax.is_like_perl() => perl::parse(pattern, options, &mut notes),
            _ => posix::parse(pattern, options, &mut notes),
        };
        let tree = Node::alternation(patterns.iter().map(parse).collect::<Result<_, _>>()?);
        let between = |before, tree, after| Node::Sequence(vec![Node::Look(before), tree, Node::Look(after)]);
        let tree = match options.extent {
            Extent::Anywhere => tree,
            Extent::Words => between(Look::NotAfterWord, tree, Look::NotBeforeWord),
            Extent::Whole => between(Look::start(options.multiline), tree, Look::end(options.multiline)),
        };
        let tree = if options.not_empty { Node::Sequence(vec![tree, Node::NotEmpty]) } else { tree };
        let strategy = match tree {
            Node::Literal { bytes, ignore_case: false } => {
                Strategy::Literal(Box::new(Finder::new(&bytes).into_owned()))
            }
            tree => Strategy::Engine(Box::new(Engine::new(tree, options, &notes, total_length, pace)?)),
        };
        Ok(Self { strategy, notes })
    }

    /// How many groups the pattern has, not counting the whole match.
    pub fn group_count(&self) -> usize {
        self.notes.groups
    }

    pub fn group_named(&self, name: &[u8]) -> Option<usize> {
        self.notes.group_named(name)
    }

    pub fn group_name(&self, group: usize) -> Option<&[u8]> {
        self.notes.names.iter().find(|(_, number)| *number == group).map(|(name, _)| &name[..])
    }

    /// What grep would warn of in the pattern, such as "* at start of expression".
    pub fn warnings(&self) -> &[&'static str] {
        &self.notes.warnings
    }

    /// Whether the pattern has a bracket such as `[:space:]`, where `[[:space:]]` was surely meant.
    pub fn has_bare_class_name(&self) -> bool {
        self.notes.has_bare_class_name
    }

    /// The only text that matches, if the pattern is that plain.
    pub fn literal(&self) -> Option<&[u8]> {
        if let Strategy::Literal(finder) = &self.strategy { Some(finder.needle()) } else { None }
    }

    #[inline]
    pub fn is_match(&self, text: &[u8], budget: &Budget) -> Result<bool, Stop> {
        match &self.strategy {
            Strategy::Literal(finder) => Ok(finder.find(text).is_some()),
            Strategy::Engine(engine) => engine.is_match(text, budget),
        }
    }

    /// The first match that starts at or after `from`. `^` and `\b` still see the text before it.
    #[inline]
    pub fn find_at(&self, text: &[u8], from: usize, budget: &Budget) -> Result<Option<Range<usize>>, Stop> {
        self.search(text, from, budget, |slots| slots[0]..slots[1])
    }

    /// Like [`find_at`](Self::find_at), and says whether there was a match to leave in `captures`.
    #[inline]
    pub fn captures_at(
        &self,
        text: &[u8],
        from: usize,
        captures: &mut Captures,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        captures.0.clear();
        let keep = |slots: &[usize]| {
            // For so few, a loop is faster than a call of `memcpy`.
            slots.as_chunks::<2>().0.iter().take(self.notes.groups + 1).for_each(|&span| captures.0.push(span));
        };
        Ok(self.search(text, from, budget, keep)?.is_some())
    }

    #[inline]
    fn search<T>(
        &self,
        text: &[u8],
        from: usize,
        budget: &Budget,
        read_slots: impl FnOnce(&[usize]) -> T,
    ) -> Result<Option<T>, Stop> {
        budget.poll()?;
        match &self.strategy {
            _ if from > text.len() => Ok(None),
            Strategy::Literal(finder) => {
                let start = finder.find(&text[from..]).map(|offset| from + offset);
                Ok(start.map(|start| read_slots(&[start, start + finder.needle().len()])))
            }
            Strategy::Engine(engine) => engine.search(text, from, budget, read_slots),
        }
    }

    /// The first line of `lines` that would match if it were the whole text, without its `terminator`.
    pub fn find_line(&self, lines: &[u8], terminator: u8, budget: &Budget) -> Result<Option<Range<usize>>, Stop> {
        budget.poll()?;
        match &self.strategy {
            Strategy::Literal(finder) if lines.is_empty() || finder.needle().contains(&terminator) => Ok(None),
            Strategy::Literal(finder) => Ok(finder.find(lines).map(|found| line_around(lines, 0, found, terminator))),
            Strategy::Engine(engine) => engine.find_line(lines, terminator, budget),
        }
    }
}

/// The line that has `position` in it, given that some line starts at `floor`.
#[inline]
fn line_around(lines: &[u8], floor: usize, position: usize, terminator: u8) -> Range<usize> {
    let start = memrchr(terminator, &lines[floor..position]).map_or(floor, |offset| floor + offset + 1);
    start..memchr(terminator, &lines[position..]).map_or(lines.len(), |offset| position + offset)
}

impl fmt::Debug for Regex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Regex").finish_non_exhaustive()
    }
}
