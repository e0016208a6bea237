//! The POSIX syntaxes, with each tool's own view of the cases that POSIX leaves open.

use super::look::Look;
use super::tree::{DEEPEST_NESTING, Node, Notes, Repetition, UNBOUNDED};
use super::{RegexError, RegexOptions, Syntax};
use crate::class::Class;
use crate::text::{Cursor, Unit};

type Result<T> = std::result::Result<T, RegexError>;

const MOST_REPEATS: usize = 32767;
const BAD_REPETITION: &str = "Invalid preceding regular expression";
const BAD_INTERVAL: &str = "Invalid content of \\{\\}";
const BAD_RANGE: &str = "Invalid range end";
const UNMATCHED_GROUP: &str = "Unmatched ( or \\(";
const UNMATCHED_BRACKET: &str = "Unmatched [, [^, [:, [., or [=";

pub(super) fn parse(pattern: &[u8], options: RegexOptions, notes: &mut Notes) -> Result<Node> {
    let cursor = Cursor { rest: pattern, utf8: options.utf8 };
    Parser { cursor, options, earlier_groups: notes.groups, notes, closed_groups: 0, depth: 0 }.alternation()
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    options: RegexOptions,
    notes: &'a mut Notes,
    /// How many groups the patterns before this one in a list have.
    earlier_groups: usize,
    /// A bit for each group that a back-reference may name.
    closed_groups: u16,
    depth: usize,
}

/// What a bracket lists.
enum Element {
    Unit(Unit),
    Class(Class),
}

impl Parser<'_> {
    fn is_extended(&self) -> bool {
        !matches!(self.options.syntax, Syntax::Basic | Syntax::GrepBasic | Syntax::Emacs)
    }

    /// The length of `operator` as this syntax spells it, if that comes next.
    fn spelling_length(&self, operator: u8) -> Option<usize> {
        let needs_backslash = match (operator, self.options.syntax) {
            (b'{', Syntax::Emacs) => return None,
            (b'*', _) | (b'+' | b'?', Syntax::Emacs) => false,
            _ => !self.is_extended(),
        };
        let spelling = &[b'\\', operator][usize::from(!needs_backslash)..];
        self.cursor.rest.starts_with(spelling).then_some(spelling.len())
    }

    fn sees(&self, operator: u8) -> bool {
        self.spelling_length(operator).is_some()
    }

    fn eat(&mut self, operator: u8) -> bool {
        self.spelling_length(operator).map(|length| self.cursor.rest = &self.cursor.rest[length..]).is_some()
    }

    fn sees_repetition(&self) -> bool {
        b"*+?{".iter().any(|&operator| self.sees(operator))
    }

    fn alternation(&mut self) -> Result<Node> {
        let closed_before = self.closed_groups;
        let mut branches = vec![self.branch()?];
        while self.eat(b'|') {
            let closed_so_far = std::mem::replace(&mut self.closed_groups, closed_before);
            branches.push(self.branch()?);
            self.closed_groups |= closed_so_far;
        }
        Ok(Node::alternation(branches))
    }

    fn branch(&mut self) -> Result<Node> {
        let mut nodes = Vec::new();
        while !(self.cursor.rest.is_empty() || self.sees(b'|') || self.depth > 0 && self.sees(b')')) {
            let atom = if self.sees_repetition() { self.stray_repetition()? } else { self.atom(nodes.is_empty())? };
            let is_anchor = matches!(atom, Node::Look(_));
            let repeats_anything = self.options.syntax == Syntax::GrepExtended;
            if repeats_anything && (is_anchor || matches!(&atom, Node::Literal { bytes, .. } if bytes.is_empty())) {
                self.check_repetition_of_nothing(&nodes)?;
            }
            nodes.push(if is_anchor && !repeats_anything { atom } else { self.repetitions(atom)? });
        }
        Ok(Node::sequence(nodes))
    }

    /// `grep -E` lets a repetition follow an anchor or start a branch, but then takes a `)` after it as text.
    fn check_repetition_of_nothing(&mut self, earlier: &[Node]) -> Result<()> {
        let rest = self.cursor.rest;
        let operators = rest.iter().take_while(|byte| b"*+?".contains(byte)).count();
        if operators > 0 && self.depth > 0 && rest.get(operators) == Some(&b')') {
            return Err(UNMATCHED_GROUP.into());
        }
        if self.is_valid_repetition() && earlier.iter().take(DEEPEST_NESTING).all(|node| matches!(node, Node::Look(_)))
        {
            self.notes.warnings.push(match rest[0] {
                b'*' => "* at start of expression",
                b'+' => "+ at start of expression",
                b'?' => "? at start of expression",
                _ => "{...} at start of expression",
            });
        }
        Ok(())
    }

    /// What stands in for the operand that a repetition lacks.
    fn stray_repetition(&mut self) -> Result<Node> {
        let syntax = self.options.syntax;
        match syntax {
            Syntax::Extended | Syntax::SedExtended => Err(BAD_REPETITION.into()),
            Syntax::Basic if self.sees(b'{') => Err(BAD_REPETITION.into()),
            Syntax::GrepExtended if self.is_valid_repetition() => Ok(Node::EMPTY),
            _ => {
                self.cursor.eat("\\");
                self.literal()
            }
        }
    }

    fn is_valid_repetition(&mut self) -> bool {
        let before = self.cursor;
        let is_valid = matches!(self.repetition(), Ok(Some(_)));
        self.cursor = before;
        is_valid
    }

    fn repetitions(&mut self, mut node: Node) -> Result<Node> {
        while let Some(repetition) = self.repetition()? {
            if self.options.syntax == Syntax::Basic && (self.sees(b'*') || self.sees(b'{')) {
                return Err(BAD_REPETITION.into());
            }
            node = Node::Repeat(Box::new(node), repetition);
            if node.height() > 3 * DEEPEST_NESTING {
                return Err(RegexError::too_big());
            }
        }
        Ok(node)
    }

    fn repetition(&mut self) -> Result<Option<Repetition>> {
        for (operator, min, max) in [(b'*', 0, UNBOUNDED), (b'+', 1, UNBOUNDED), (b'?', 0, 1)] {
            if self.eat(operator) {
                return Ok(Some(Repetition::greedy(min, max)));
            }
        }
        let before = self.cursor;
        let interval = if self.eat(b'{') { self.interval()? } else { None };
        if interval.is_none() {
            self.cursor = before;
        }
        Ok(interval)
    }

    /// `None` if it is malformed and the syntax then takes the brace as text.
    fn interval(&mut self) -> Result<Option<Repetition>> {
        let min = self.count();
        let has_comma = self.cursor.eat(",");
        let max = if has_comma { self.count() } else { min };
        let has_third_part = self.cursor.sees(",");
        if !has_third_part && !self.eat(b'}') {
            if matches!(self.options.syntax, Syntax::GrepExtended | Syntax::Awk) {
                return Ok(None);
            }
            return Err(if self.interval_ends_later() { BAD_INTERVAL } else { "Unmatched \\{" }.into());
        }
        let (lacks_bounds, min) = (min.is_none() && !has_comma, min.unwrap_or(0));
        if has_third_part || lacks_bounds || max.is_some_and(|max| max < min) {
            return Err(BAD_INTERVAL.into());
        }
        if max.unwrap_or(min) > MOST_REPEATS {
            return Err(RegexError::too_big());
        }
        Ok(Some(Repetition::greedy(min, max.unwrap_or(UNBOUNDED))))
    }

    fn count(&mut self) -> Option<usize> {
        self.cursor.number(10, usize::MAX).map(|count| count as usize)
    }

    fn interval_ends_later(&mut self) -> bool {
        while !self.sees(b'}') && !self.cursor.sees(",") {
            self.cursor.eat("\\");
            if self.cursor.next_unit().is_none() {
                return false;
            }
        }
        true
    }

    fn atom(&mut self, starts_branch: bool) -> Result<Node> {
        let RegexOptions { syntax, multiline, utf8, .. } = self.options;
        if self.eat(b'(') {
            return self.group();
        }
        if self.sees(b')') && (!self.is_extended() || syntax == Syntax::SedExtended) {
            return Err("Unmatched ) or \\)".into());
        }
        if (starts_branch || self.is_extended()) && self.cursor.eat("^") {
            return Ok(Node::Look(Look::start(multiline)));
        }
        if self.cursor.eat("$") {
            let is_anchor = self.is_extended() || self.cursor.rest.is_empty() || self.sees(b'|') || self.sees(b')');
            return Ok(if is_anchor { Node::Look(Look::end(multiline)) } else { self.unit(Unit::Narrow(b'$')) });
        }
        if self.cursor.eat(".") {
            Ok(Node::class(Class::any(!multiline, utf8)))
        } else if self.cursor.eat("[") {
            self.bracket()
        } else if self.cursor.eat("\\") {
            self.escape()
        } else {
            self.literal()
        }
    }

    fn unit(&self, unit: Unit) -> Node {
        Node::unit(unit, self.options.ignore_case)
    }

    fn literal(&mut self) -> Result<Node> {
        let unit = self.cursor.next_unit().ok_or("Trailing backslash")?;
        Ok(self.unit(unit))
    }

    fn group(&mut self) -> Result<Node> {
        self.notes.groups += 1;
        self.depth += 1;
        if self.depth > DEEPEST_NESTING {
            return Err(RegexError::too_big());
        }
        let number = self.notes.groups;
        let body = self.alternation()?;
        if !self.eat(b')') {
            return Err(UNMATCHED_GROUP.into());
        }
        self.depth -= 1;
        self.closed_groups |= 1 << (number - self.earlier_groups).min(10);
        Ok(Node::Group(number, Box::new(body)))
    }

    fn escape(&mut self) -> Result<Node> {
        if let Some(unit) = self.awk_escape() {
            return Ok(self.unit(unit));
        }
        let RegexOptions { syntax, utf8, ignore_case, .. } = self.options;
        let named = |name: &[u8], is_negated| {
            Node::class(Class::named(name, utf8).unwrap_or_default().negated_if(is_negated, utf8))
        };
        let node = match self.cursor.peek() {
            Some(letter @ (b'w' | b'W')) => named(b"word", letter == b'W'),
            Some(letter @ (b's' | b'S')) => named(b"space", letter == b'S'),
            Some(b'b') => Node::Look(Look::WordBoundary),
            Some(b'y') if syntax == Syntax::Awk => Node::Look(Look::WordBoundary),
            Some(b'B') => Node::Look(Look::NotWordBoundary),
            Some(b'<') => Node::Look(Look::WordStart),
            Some(b'>') => Node::Look(Look::WordEnd),
            Some(b'`') => Node::Look(Look::TextStart),
            Some(b'\'') => Node::Look(Look::TextEnd),
            Some(digit @ b'1'..=b'9') if syntax != Syntax::Awk => {
                if self.closed_groups & 1 << (digit - b'0') == 0 {
                    return Err("Invalid back reference".into());
                }
                self.notes.has_back_references = true;
                Node::BackReference { group: self.earlier_groups + usize::from(digit - b'0'), ignore_case }
            }
            _ => return self.literal(),
        };
        self.cursor.next_unit();
        Ok(node)
    }

    /// After a backslash, one of the escapes that awk's strings have too.
    fn awk_escape(&mut self) -> Option<Unit> {
        if self.options.syntax != Syntax::Awk {
            return None;
        }
        let mut cursor = self.cursor;
        let code = match cursor.number(8, 3) {
            Some(code) => code,
            None if cursor.eat("x") => cursor.number(16, 2)?,
            None => {
                let letter = cursor.next_unit()?;
                7 + b"abtnvfr".iter().position(|&known| Unit::Narrow(known) == letter)? as u32
            }
        };
        self.cursor = cursor;
        Unit::first(&[code as u8], self.options.utf8)
    }

    fn bracket(&mut self) -> Result<Node> {
        let RegexOptions { utf8, ignore_case, multiline, .. } = self.options;
        let is_negated = self.cursor.eat("^");
        let start = self.cursor.rest;
        if start.is_empty() {
            return Err("Invalid regular expression".into());
        }
        let mut class = Class::default();
        self.add_bracket_item(&mut class)?;
        while !self.cursor.eat("]") {
            if self.cursor.sees("-") && !self.cursor.sees("-]") {
                return Err(BAD_RANGE.into());
            }
            self.add_bracket_item(&mut class)?;
        }
        if let [b':', name @ .., b':', b']'] = &start[..start.len() - self.cursor.rest.len()] {
            let is_plain = !name.iter().any(|byte| b"-[".contains(byte));
            self.notes.has_bare_class_name |= is_plain && name.iter().any(|&byte| byte != b':');
        }
        if is_negated && multiline {
            class.narrow.insert(b'\n');
        }
        Ok(Node::class(class.ignoring_case_if(ignore_case).negated_if(is_negated, utf8)))
    }

    fn add_bracket_item(&mut self, class: &mut Class) -> Result<()> {
        let first = match self.bracket_element()? {
            Element::Unit(unit) => unit,
            Element::Class(members) => {
                class.add(members);
                return Ok(());
            }
        };
        let is_range = !self.cursor.sees("-]") && self.cursor.eat("-");
        match if is_range { self.bracket_element()? } else { Element::Unit(first) } {
            Element::Unit(last) if first.code() <= last.code() => class.add_range(first, last, self.options.utf8),
            _ => return Err(BAD_RANGE.into()),
        }
        Ok(())
    }

    fn bracket_element(&mut self) -> Result<Element> {
        let utf8 = self.options.utf8;
        if self.cursor.eat("[:") {
            let name = self.cursor.name_until(":]").ok_or(UNMATCHED_BRACKET)?;
            let class = Class::named(name, utf8).filter(|_| !matches!(name, b"word" | b"ascii"));
            return Ok(Element::Class(class.ok_or("Invalid character class name")?));
        }
        if self.cursor.eat("[=") {
            return Ok(Element::Class(Class::of(self.collating_element("=]")?, utf8)));
        }
        if self.cursor.eat("[.") {
            return self.collating_element(".]").map(Element::Unit);
        }
        let is_escaped = self.options.syntax == Syntax::Awk && self.cursor.eat("\\");
        let escape = if is_escaped { self.awk_escape() } else { None };
        Ok(Element::Unit(escape.or_else(|| self.cursor.next_unit()).ok_or(UNMATCHED_BRACKET)?))
    }

    fn collating_element(&mut self, terminator: &str) -> Result<Unit> {
        let name = self.cursor.name_until(terminator).ok_or(UNMATCHED_BRACKET)?;
        let unit = Unit::first(name, self.options.utf8).filter(|unit| unit.len() == name.len());
        Ok(unit.ok_or("Invalid collation character")?)
    }
}
