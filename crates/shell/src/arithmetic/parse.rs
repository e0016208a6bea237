//! Precedence climbing over the text of an expression.

use bstr::ByteSlice;
use tenantbox_command::{Budget, Stop};

use super::tree::{Binary, Node, NodeId, Operation, Subscript, Target, Tree, Unary};
use crate::name::{Name, identifier_length, is_identifier_byte};

/// Stands for an expansion in the text.
pub(super) const HOLE: u8 = 1;
/// Subscripts nested deeper than this are parsed when they are reached, which bounds a tree's depth.
const MOST_PARSED_SUBSCRIPTS: usize = 4;

/// Longest spelling first, each with its precedence.
const OPERATORS: [(&str, Binary, u8); 19] = [
    ("||", Binary::Or, 1),
    ("&&", Binary::And, 2),
    ("==", Binary::Equal, 6),
    ("!=", Binary::NotEqual, 6),
    ("<=", Binary::LessOrEqual, 7),
    (">=", Binary::GreaterOrEqual, 7),
    ("<<", Binary::ShiftLeft, 8),
    (">>", Binary::ShiftRight, 8),
    ("**", Binary::Power, 11),
    ("|", Binary::BitOr, 3),
    ("^", Binary::BitXor, 4),
    ("&", Binary::BitAnd, 5),
    ("<", Binary::Less, 7),
    (">", Binary::Greater, 7),
    ("+", Binary::Add, 9),
    ("-", Binary::Subtract, 9),
    ("*", Binary::Multiply, 10),
    ("/", Binary::Divide, 10),
    ("%", Binary::Remainder, 10),
];

pub(super) enum Problem {
    /// `token` is the text from where it went wrong.
    Syntax {
        message: &'static str,
        token: Vec<u8>,
    },
    Stopped(Stop),
}

impl From<Stop> for Problem {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

type Parse<T> = Result<T, Problem>;

pub(super) fn parse(text: &[u8], allows_holes: bool, budget: &Budget) -> Parse<Tree> {
    Parser::new(text, allows_holes, 0, budget).tree()
}

struct Parser<'a> {
    text: &'a [u8],
    position: usize,
    last_token: usize,
    nodes: Vec<Node>,
    allows_holes: bool,
    holes: usize,
    subscript_depth: usize,
    budget: &'a Budget,
}

impl<'a> Parser<'a> {
    fn new(text: &'a [u8], allows_holes: bool, subscript_depth: usize, budget: &'a Budget) -> Self {
        Self { text, position: 0, last_token: 0, nodes: Vec::new(), allows_holes, holes: 0, subscript_depth, budget }
    }

    fn tree(mut self) -> Parse<Tree> {
        let root = if self.rest().is_empty() { self.add(Node::Number(0))? } else { self.comma()? };
        match self.rest().first() {
            None => Ok(Tree { nodes: self.nodes, root, text: self.text.to_vec(), has_holes: self.holes > 0 }),
            Some(&byte) if is_identifier_byte(byte) || b"()!~:".contains(&byte) => {
                Err(self.problem("syntax error in expression"))
            }
            Some(_) => Err(self.problem("syntax error: invalid arithmetic operator")),
        }
    }

    /// What is left, after any blanks.
    fn rest(&mut self) -> &'a [u8] {
        while matches!(self.text.get(self.position), Some(b' ' | b'\t' | b'\n')) {
            self.position += 1;
        }
        &self.text[self.position..]
    }

    fn take(&mut self, length: usize) -> &'a [u8] {
        self.last_token = self.position;
        self.position += length;
        &self.text[self.last_token..self.position]
    }

    #[inline]
    fn eat(&mut self, token: &str) -> bool {
        self.rest().starts_with(token.as_bytes()) && !self.take(token.len()).is_empty()
    }

    fn problem(&mut self, message: &'static str) -> Problem {
        let start = if self.rest().is_empty() { self.last_token } else { self.position };
        Problem::Syntax { message, token: self.text[start..].to_vec() }
    }

    fn add(&mut self, node: Node) -> Parse<NodeId> {
        self.budget.poll()?;
        self.budget.grow(&mut self.nodes, 1)?;
        self.nodes.push(node);
        Ok(self.nodes.len() - 1)
    }

    fn nested(&mut self, rule: impl FnOnce(&mut Self) -> Parse<NodeId>) -> Parse<NodeId> {
        self.budget.poll()?;
        self.budget.nest(|| rule(self))
    }

    fn operation(&mut self, operator: Binary) -> Operation {
        self.rest();
        Operation { operator, operand_at: self.position }
    }

    fn comma(&mut self) -> Parse<NodeId> {
        let mut left = self.assignment()?;
        while self.eat(",") {
            let node = Node::Binary(self.operation(Binary::Comma), left, self.assignment()?);
            left = self.add(node)?;
        }
        Ok(left)
    }

    fn assignment(&mut self) -> Parse<NodeId> {
        let left = self.conditional()?;
        let operator = self.binary_operator().filter(|&(spelling, ..)| self.is_compound_assignment(spelling));
        if operator.is_none() && !self.rest().starts_with(b"=") {
            return Ok(left);
        }
        let is_variable = left + 1 == self.nodes.len() && !self.text[..self.position].trim_ascii_end().ends_with(b")");
        let Some(Node::Read(target)) = self.nodes.pop().filter(|_| is_variable) else {
            return Err(self.problem("attempted assignment to non-variable"));
        };
        self.take(operator.map_or(0, |(spelling, ..)| spelling.len()) + 1);
        let operation = operator.map(|(_, operator, _)| self.operation(operator));
        let value = self.nested(Self::assignment)?;
        self.add(Node::Assign(target, operation, value))
    }

    fn conditional(&mut self) -> Parse<NodeId> {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let if_true = self.nested(Self::comma)?;
        if !self.eat(":") {
            return Err(self.problem("`:' expected for conditional expression"));
        }
        let if_false = self.nested(Self::conditional)?;
        self.add(Node::Conditional(condition, if_true, if_false))
    }

    fn binary_operator(&mut self) -> Option<(&'static str, Binary, u8)> {
        let rest = self.rest();
        let first = rest.first()?;
        let starts = |spelling: &[u8]| spelling[0] == *first && rest.starts_with(spelling);
        OPERATORS.iter().find(|(spelling, ..)| starts(spelling.as_bytes())).copied()
    }

    fn is_compound_assignment(&mut self, spelling: &str) -> bool {
        self.rest().get(spelling.len()) == Some(&b'=')
            && ["+", "-", "*", "/", "%", "&", "^", "|", "<<", ">>"].contains(&spelling)
    }

    fn binary(&mut self, lowest_precedence: u8) -> Parse<NodeId> {
        let mut left = self.unary()?;
        while let Some((spelling, operator, precedence)) = self.binary_operator()
            && precedence >= lowest_precedence
            && !self.is_compound_assignment(spelling)
        {
            self.take(spelling.len());
            let operation = self.operation(operator);
            let right = self.nested(|parser| parser.binary(precedence + u8::from(operator != Binary::Power)))?;
            left = self.add(Node::Binary(operation, left, right))?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parse<NodeId> {
        let operator = match self.rest() {
            [sign @ (b'+' | b'-'), again, after @ ..]
                if sign == again && identifier_length(after.trim_ascii_start()) > 0 =>
            {
                self.take(2);
                let node = Node::Step { target: self.target()?, by: step(*sign), gives_old_value: false };
                return self.add(node);
            }
            [b'+', ..] => None,
            [b'-', ..] => Some(Unary::Negate),
            [b'!', ..] => Some(Unary::Not),
            [b'~', ..] => Some(Unary::Complement),
            _ => return self.operand(),
        };
        self.take(1);
        let operand = self.nested(Self::unary)?;
        match operator {
            Some(operator) => self.add(Node::Unary(operator, operand)),
            None => Ok(operand),
        }
    }

    fn operand(&mut self) -> Parse<NodeId> {
        let node = match self.rest() {
            [b'(', ..] => {
                self.take(1);
                let inner = self.nested(Self::comma)?;
                return if self.eat(")") { Ok(inner) } else { Err(self.problem("missing `)'")) };
            }
            [HOLE, ..] if self.allows_holes => {
                self.take(1);
                self.holes += 1;
                Node::Hole(self.holes - 1)
            }
            rest @ [b'0'..=b'9', ..] => {
                let token = self
                    .take(rest.iter().take_while(|&&byte| is_identifier_byte(byte) || b"#@".contains(&byte)).count());
                Node::Number(number(token).map_err(|message| Problem::Syntax { message, token: token.to_vec() })?)
            }
            rest if identifier_length(rest) > 0 => {
                let target = self.target()?;
                match self.rest() {
                    [sign @ (b'+' | b'-'), again, ..] if sign == again => {
                        self.take(2);
                        Node::Step { target, by: step(*sign), gives_old_value: true }
                    }
                    _ => Node::Read(target),
                }
            }
            _ => return Err(self.problem("syntax error: operand expected")),
        };
        self.add(node)
    }

    fn target(&mut self) -> Parse<Target> {
        let rest = self.rest();
        let name = Name::new(self.take(identifier_length(rest)));
        let after = &self.text[self.position..];
        if !after.starts_with(b"[") {
            return Ok(Target { name, subscript: None });
        }
        let text = bracketed(after).filter(|text| !(self.allows_holes && text.contains(&HOLE)));
        let text = text.ok_or_else(|| Problem::Syntax { message: "bad array subscript", token: rest.to_vec() })?;
        self.position += text.len() + 2;
        let is_parsed_now = self.subscript_depth < MOST_PARSED_SUBSCRIPTS && text.find_byteset("$`'\"\\").is_none();
        let index = is_parsed_now.then(|| Parser::new(text, false, self.subscript_depth + 1, self.budget).tree());
        let index = index.and_then(Result::ok).map(Box::new);
        Ok(Target { name, subscript: Some(Subscript { text: text.to_vec(), index }) })
    }
}

fn step(sign: u8) -> i64 {
    if sign == b'+' { 1 } else { -1 }
}

/// What lies between the `[` that `text` starts with and its `]`.
fn bracketed(text: &[u8]) -> Option<&[u8]> {
    let mut depth = 0;
    let mut index = 0;
    while let Some(byte) = text.get(index) {
        match byte {
            b'\\' => index += 1,
            b'[' => depth += 1,
            b']' if depth == 1 => return Some(&text[1..index]),
            b']' => depth -= 1,
            _ => {}
        }
        index += 1;
    }
    None
}

/// `255`, `0377`, `0xff` or `16#ff`.
fn number(token: &[u8]) -> Result<i64, &'static str> {
    let (base, digits) = match (token, token.split_once_str("#")) {
        ([b'0', ..], Some(_)) => return Err("invalid number"),
        (_, Some((_, b""))) => return Err("invalid integer constant"),
        (_, Some((base, digits))) => {
            let base = digits_in_base(base, 10)?;
            (if (2..=64).contains(&base) { base } else { return Err("invalid arithmetic base") }, digits)
        }
        ([b'0', b'x' | b'X', digits @ ..], _) => (16, digits),
        ([b'0', digits @ ..], _) => (8, digits),
        _ => (10, token),
    };
    digits_in_base(digits, base)
}

fn digits_in_base(digits: &[u8], base: i64) -> Result<i64, &'static str> {
    digits.iter().try_fold(0i64, |value, &byte| {
        let digit = i64::from(match byte {
            b'0'..=b'9' => byte - b'0',
            b'a'..=b'z' => byte - b'a' + 10,
            b'A'..=b'Z' => byte - b'A' + if base <= 36 { 10 } else { 36 },
            b'@' => 62,
            b'_' => 63,
            _ => return Err("invalid number"),
        });
        if digit < base { Ok(value.wrapping_mul(base).wrapping_add(digit)) } else { Err("value too great for base") }
    })
}
