//! PCRE's syntax, and that of Rust's `regex` crate, which is nearly a part of it.

mod classes;

use bstr::ByteSlice;

use super::look::Look;
use super::tree::{DEEPEST_NESTING, Enclosure, Node, Notes, Repetition, UNBOUNDED};
use super::{RegexError, RegexOptions, Syntax};
use crate::class::Class;
use crate::text::{Cursor, Unit};

type Result<T> = std::result::Result<T, RegexError>;

const MOST_REPEATS: usize = 65535;
const MOST_NAMES: usize = 1000;
const NO_SUCH_GROUP: &str = "reference to non-existent subpattern";
const UNCLOSED_GROUP: &str = "missing closing parenthesis";

pub(super) fn parse(pattern: &[u8], options: RegexOptions, notes: &mut Notes) -> Result<Node> {
    let syntax = options.syntax;
    if syntax == Syntax::Rust {
        // The crate's own parser rules out what only PCRE has, in the words that users know.
        let checked = regex_syntax::ast::parse::Parser::new().parse(&pattern.to_str_lossy());
        checked.map_err(|error| RegexError(error.to_string().into()))?;
    }
    let flags = Flags { ignore_case: options.ignore_case, multiline: options.multiline, ..Flags::default() };
    let cursor = Cursor { rest: pattern, utf8: options.utf8 };
    let mut parser =
        Parser { cursor, flags, syntax, earlier_groups: notes.groups, notes, highest_reference: 0, depth: 0 };
    let branches = parser.branches()?;
    if !parser.cursor.rest.is_empty() {
        return Err("unmatched closing parenthesis".into());
    }
    if parser.highest_reference > parser.notes.groups {
        return Err(NO_SUCH_GROUP.into());
    }
    Ok(Node::alternation(branches))
}

#[derive(Clone, Copy, Default)]
struct Flags {
    ignore_case: bool,
    multiline: bool,
    dot_matches_newline: bool,
    skips_space: bool,
    swaps_greed: bool,
    /// Between `\Q` and `\E`.
    is_quoting: bool,
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    flags: Flags,
    syntax: Syntax,
    notes: &'a mut Notes,
    /// How many groups the patterns before this one in a list have.
    earlier_groups: usize,
    highest_reference: usize,
    depth: usize,
}

impl Parser<'_> {
    fn is_rust(&self) -> bool {
        self.syntax == Syntax::Rust
    }

    fn branches(&mut self) -> Result<Vec<Node>> {
        let mut branches = vec![self.branch()?];
        while self.cursor.eat("|") {
            branches.push(self.branch()?);
        }
        Ok(branches)
    }

    fn branch(&mut self) -> Result<Node> {
        let mut nodes = Vec::new();
        self.skip_what_means_nothing();
        while self.cursor.peek().is_some_and(|byte| self.flags.is_quoting || !matches!(byte, b'|' | b')')) {
            let is_group = self.cursor.sees("(");
            let atom = if self.flags.is_quoting { self.literal()? } else { self.atom()? };
            self.skip_what_means_nothing();
            let is_anchor = !is_group && matches!(atom, Node::Look(_) | Node::ResetStart);
            nodes.push(if is_anchor && self.syntax == Syntax::Perl { atom } else { self.repetitions(atom)? });
        }
        Ok(Node::sequence(nodes))
    }

    fn skip_what_means_nothing(&mut self) {
        loop {
            let rest = self.cursor.rest;
            let after = |end| rest.find_byte(end).map_or(&[][..], |end| &rest[end + 1..]);
            self.cursor.rest = match rest {
                [b'\\', b'E', rest @ ..] => {
                    self.flags.is_quoting = false;
                    rest
                }
                _ if self.flags.is_quoting => return,
                [b'\\', b'Q', rest @ ..] => {
                    self.flags.is_quoting = true;
                    rest
                }
                [b'(', b'?', b'#', ..] => after(b')'),
                [b'#', ..] if self.flags.skips_space => after(b'\n'),
                [space, rest @ ..] if self.flags.skips_space && space.is_ascii_whitespace() => rest,
                _ => return,
            };
        }
    }

    fn repetitions(&mut self, mut node: Node) -> Result<Node> {
        while let Some((min, max)) = self.bounds()? {
            let is_possessive = !self.is_rust() && self.cursor.eat("+");
            let is_lazy = !is_possessive && self.cursor.eat("?") != self.flags.swaps_greed;
            node = Node::Repeat(Box::new(node), Repetition { min, max, is_lazy });
            if is_possessive {
                node = Node::Enclosed(Enclosure::Atomic, Box::new(node));
            }
            self.skip_what_means_nothing();
            if !self.is_rust() {
                break;
            }
        }
        Ok(node)
    }

    fn bounds(&mut self) -> Result<Option<(usize, usize)>> {
        let mut cursor = self.cursor;
        let bounds = match cursor.next_unit() {
            _ if self.flags.is_quoting => None,
            Some(Unit::Narrow(b'*')) => Some((0, UNBOUNDED)),
            Some(Unit::Narrow(b'+')) => Some((1, UNBOUNDED)),
            Some(Unit::Narrow(b'?')) => Some((0, 1)),
            Some(Unit::Narrow(b'{')) => interval(&mut cursor),
            _ => None,
        };
        let Some((min, max)) = bounds else { return Ok(None) };
        self.cursor = cursor;
        if min > MOST_REPEATS || max != UNBOUNDED && max > MOST_REPEATS {
            return Err("number too big in {} quantifier".into());
        }
        if max < min { Err("numbers out of order in {} quantifier".into()) } else { Ok(bounds) }
    }

    fn atom(&mut self) -> Result<Node> {
        if self.bounds()?.is_some() {
            Err("quantifier does not follow a repeatable item".into())
        } else if self.cursor.eat("(") {
            self.nested(Self::parenthesized)
        } else if self.cursor.eat("[") {
            self.bracket().map(Node::class)
        } else if self.cursor.eat("\\") {
            self.escape()
        } else if self.cursor.eat(".") {
            Ok(Node::class(Class::any(self.flags.dot_matches_newline, self.cursor.utf8)))
        } else if self.cursor.eat("^") {
            Ok(Node::Look(Look::start(self.flags.multiline)))
        } else if self.cursor.eat("$") {
            let allows_last_newline = self.syntax == Syntax::Oniguruma && !self.flags.multiline;
            Ok(Node::Look(if allows_last_newline { Look::LastLineEnd } else { Look::end(self.flags.multiline) }))
        } else {
            self.literal()
        }
    }

    fn literal(&mut self) -> Result<Node> {
        Ok(Node::unit(self.cursor.next_unit().ok_or(UNCLOSED_GROUP)?, self.flags.ignore_case))
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == DEEPEST_NESTING {
            return Err("parentheses are too deeply nested".into());
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn parenthesized(&mut self) -> Result<Node> {
        for (opener, enclosure) in [("?>", Enclosure::Atomic), ("?=", Enclosure::Assert), ("?!", Enclosure::Deny)] {
            if self.cursor.eat(opener) {
                return Ok(Node::Enclosed(enclosure, Box::new(Node::alternation(self.body()?))));
            }
        }
        for (opener, enclosure) in [("?<=", Enclosure::Assert), ("?<!", Enclosure::Deny)] {
            if self.cursor.eat(opener) {
                return self.lookbehind(enclosure);
            }
        }
        for (opener, closer) in [("?<", ">"), ("?P<", ">"), ("?'", "'")] {
            if self.cursor.eat(opener) {
                let name = self.cursor.name_until(closer).filter(|_| self.notes.names.len() < MOST_NAMES);
                let name = name.ok_or("syntax error in subpattern name (missing terminator?)")?;
                self.notes.names.push((name.to_vec(), self.notes.groups + 1));
                return self.group();
            }
        }
        match self.cursor.rest {
            [b'?', b'P', b'=', ..] => self.reference_after("?P=", ")").map(|group| self.back_reference(group)),
            [b'?', b'P', b'>', ..] => self.reference_after("?P>", ")").map(Node::Call),
            [b'?', b'&', ..] => self.reference_after("?&", ")").map(Node::Call),
            [b'?', b'R', b')', ..] | [b'?', b'0'..=b'9', ..] | [b'?', b'-', b'0'..=b'9', ..] => {
                self.reference_after("?", ")").map(Node::Call)
            }
            [b'?', b'(', ..] => Err("conditional groups are not supported".into()),
            [b'?', b'|', ..] => Err("branch reset groups are not supported".into()),
            [b'*', b'A'..=b'Z', ..] => Err("(*VERB) is not supported".into()),
            [b'?', ..] => self.flag_group(),
            _ => self.group(),
        }
    }

    /// Reads up to and including the closing parenthesis, where flags set inside end.
    fn body(&mut self) -> Result<Vec<Node>> {
        let outer_flags = self.flags;
        let branches = self.branches()?;
        self.flags = outer_flags;
        if self.cursor.eat(")") { Ok(branches) } else { Err(UNCLOSED_GROUP.into()) }
    }

    fn group(&mut self) -> Result<Node> {
        self.notes.groups += 1;
        Ok(Node::Group(self.notes.groups, Box::new(Node::alternation(self.body()?))))
    }

    fn lookbehind(&mut self, enclosure: Enclosure) -> Result<Node> {
        let utf8 = self.cursor.utf8;
        let from_behind = |branch| Some(Node::Sequence(vec![Node::Retreat(fixed_length(&branch, utf8)?), branch]));
        let branches: Option<_> = self.body()?.into_iter().map(from_behind).collect();
        let branches = branches.ok_or("lookbehind assertion is not fixed length")?;
        Ok(Node::Enclosed(enclosure, Box::new(Node::alternation(branches))))
    }

    /// `(?i-s)` or `(?i:...)`.
    fn flag_group(&mut self) -> Result<Node> {
        self.cursor.eat("?");
        let (outer_flags, mut is_on) = (self.flags, true);
        loop {
            match self.cursor.next_unit().ok_or(UNCLOSED_GROUP)? {
                Unit::Narrow(b'-') => is_on = false,
                Unit::Narrow(b'i') => self.flags.ignore_case = is_on,
                Unit::Narrow(b'm') => self.flags.multiline = is_on,
                Unit::Narrow(b's') => self.flags.dot_matches_newline = is_on,
                Unit::Narrow(b'x') => self.flags.skips_space = is_on,
                Unit::Narrow(b'U') => self.flags.swaps_greed = is_on,
                Unit::Narrow(b'u') if self.is_rust() => self.cursor.utf8 = is_on,
                Unit::Narrow(b')') => return Ok(Node::EMPTY),
                Unit::Narrow(b':') => break,
                _ => return Err("unrecognized character after (? or (?-".into()),
            }
        }
        let body = self.body()?;
        self.flags = outer_flags;
        Ok(Node::alternation(body))
    }

    /// The group that a name, a number or a negative distance between `opener` and `closer` stands for.
    fn reference_after(&mut self, opener: &str, closer: &str) -> Result<usize> {
        self.cursor.eat(opener);
        let name = self.cursor.name_until(closer).ok_or(NO_SUCH_GROUP)?;
        match name.to_str().ok().and_then(|name| name.parse::<i32>().ok()) {
            Some(number) => self.numbered_group(number),
            None if name == b"R" => Ok(0),
            None => Ok(self.notes.group_named(name).ok_or(NO_SUCH_GROUP)?),
        }
    }

    fn numbered_group(&mut self, number: i32) -> Result<usize> {
        let base = if number < 0 { self.notes.groups + 1 } else { self.earlier_groups };
        let group = base.checked_add_signed(number as isize).ok_or(NO_SUCH_GROUP)?;
        self.highest_reference = self.highest_reference.max(group);
        Ok(group)
    }

    fn back_reference(&mut self, group: usize) -> Node {
        self.notes.has_back_references = true;
        Node::BackReference { group, ignore_case: self.flags.ignore_case }
    }

    fn escape(&mut self) -> Result<Node> {
        if let Some(group) = self.escaped_reference()? {
            return Ok(self.back_reference(group));
        }
        if let Some(class) = self.escaped_class()? {
            return Ok(Node::class(class));
        }
        let node = match self.cursor.peek() {
            Some(b'b') => Node::Look(Look::WordBoundary),
            Some(b'B') => Node::Look(Look::NotWordBoundary),
            Some(b'<') if self.is_rust() => Node::Look(Look::WordStart),
            Some(b'>') if self.is_rust() => Node::Look(Look::WordEnd),
            Some(b'A') => Node::Look(Look::TextStart),
            Some(b'z') => Node::Look(Look::TextEnd),
            Some(b'Z') => Node::Look(Look::LastLineEnd),
            Some(b'G') => Node::SearchStart,
            Some(b'K') => Node::ResetStart,
            Some(b'N' | b'X') => Node::class(Class::any(false, self.cursor.utf8)),
            Some(b'R') => {
                let both = Node::Literal { bytes: b"\r\n".to_vec(), ignore_case: false };
                let either = Node::Alternation(vec![both, Node::class(classes::vertical_space())]);
                Node::Enclosed(Enclosure::Atomic, Box::new(either))
            }
            _ => return Ok(Node::unit(self.escaped_unit()?, self.flags.ignore_case)),
        };
        self.cursor.next_unit();
        Ok(node)
    }

    fn escaped_reference(&mut self) -> Result<Option<usize>> {
        for (opener, closer) in [("k<", ">"), ("k{", "}"), ("k'", "'"), ("g{", "}")] {
            if self.cursor.sees(opener) {
                return self.reference_after(opener, closer).map(Some);
            }
        }
        let mut cursor = self.cursor;
        let is_explicit = cursor.eat("g");
        let sign = if is_explicit && cursor.eat("-") { -1 } else { 1 };
        let is_octal = |number: u32| number >= 10 && number as usize > self.notes.groups;
        match cursor.number(10, 5) {
            Some(number) if is_explicit || !self.cursor.sees("0") && !is_octal(number) => {
                self.cursor = cursor;
                self.numbered_group(sign * number as i32).map(Some)
            }
            _ => Ok(None),
        }
    }
}

/// After a `{`. A malformed interval is text.
fn interval(cursor: &mut Cursor) -> Option<(usize, usize)> {
    let count = |cursor: &mut Cursor| cursor.number(10, 9).map(|count| count as usize);
    let min = count(cursor)?;
    let max = if cursor.eat(",") { count(cursor).unwrap_or(UNBOUNDED) } else { min };
    cursor.eat("}").then_some((min, max))
}

/// How many characters every match of `node` has.
fn fixed_length(node: &Node, utf8: bool) -> Option<usize> {
    let mut lengths = node.children().iter().map(|child| fixed_length(child, utf8));
    match node {
        Node::Literal { bytes, .. } => Some(if utf8 { bytes.chars().count() } else { bytes.len() }),
        Node::Class(_) => Some(1),
        Node::Look(_) | Node::Enclosed(Enclosure::Assert | Enclosure::Deny, _) => Some(0),
        Node::Sequence(_) | Node::Group(..) | Node::Enclosed(Enclosure::Atomic, _) => {
            lengths.try_fold(0usize, |sum, length| sum.checked_add(length?))
        }
        Node::Alternation(_) => lengths.reduce(|one, other| one.filter(|_| one == other))?,
        Node::Repeat(_, Repetition { min, max, .. }) if min == max => lengths.next()??.checked_mul(*min),
        _ => None,
    }
}
