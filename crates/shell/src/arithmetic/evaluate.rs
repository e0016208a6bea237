use std::borrow::Cow;

use bstr::ByteSlice;

use super::parse::{HOLE, Problem, parse};
use super::tree::{Binary, Node, NodeId, Operation, Subscript, Target, Tree, Unary};
use crate::flow::{Flow, Unwind};
use crate::options::Flag;
use crate::shell::Shell;
use crate::syntax::Quoting;
use crate::syntax::ast::{Arithmetic, Part};
use crate::text::decimal;
use crate::variables::{Key, Place, Where};

/// As in bash: how often a variable's value may in turn name a variable.
const MOST_INDIRECTIONS: u32 = 1024;

/// A tree with the values of its holes.
struct Expression<'a> {
    tree: &'a Tree,
    holes: &'a [i64],
}

impl Shell {
    pub(crate) fn evaluate(&mut self, arithmetic: &Arithmetic) -> Flow<i64> {
        if let Some(tree) = arithmetic.tree.as_ref().filter(|tree| !tree.has_holes) {
            return self.value_of(&Expression { tree, holes: &[] }, tree.root);
        }
        let expansions = self.expansions(&arithmetic.parts)?;
        let numbers: Option<Vec<i64>> = expansions.iter().map(|text| plain_number(text)).collect();
        match (&arithmetic.tree, numbers) {
            (Some(tree), Some(holes)) => self.value_of(&Expression { tree, holes: &holes }, tree.root),
            _ => self.evaluate_text(&spliced(&arithmetic.parts, expansions)),
        }
    }

    /// Expands text that will be parsed, such that what goes into a subscript stays a key.
    pub(crate) fn expand_around_subscripts(&mut self, parts: &[Part]) -> Flow<Vec<u8>> {
        let parts = if let [Part::DoubleQuoted(inner)] = parts { inner } else { parts };
        Ok(spliced(parts, self.expansions(parts)?))
    }

    fn expansions(&mut self, parts: &[Part]) -> Flow<Vec<Vec<u8>>> {
        let expansions = parts.iter().filter(|part| !matches!(part, Part::Literal(_) | Part::Quoted(_)));
        expansions.map(|part| self.expand_text(std::slice::from_ref(part))).collect()
    }

    pub(crate) fn evaluate_text(&mut self, text: &[u8]) -> Flow<i64> {
        if let Some(number) = plain_number(text) {
            return Ok(number);
        }
        if self.arithmetic_depth >= MOST_INDIRECTIONS {
            return Err(self.bad_expression(text, "expression recursion level exceeded", text));
        }
        let tree = parse(text, false, &self.budget).map_err(|problem| match problem {
            Problem::Syntax { message, token } => self.bad_expression(text, message, &token),
            Problem::Stopped(stop) => stop.into(),
        })?;
        self.arithmetic_depth += 1;
        let value = self.deeper(|shell| shell.value_of(&Expression { tree: &tree, holes: &[] }, tree.root));
        self.arithmetic_depth -= 1;
        value
    }

    fn bad_expression(&self, text: &[u8], message: &str, token: &[u8]) -> Unwind {
        self.fail(format_args!(
            "{}: {message} (error token is \"{}\")",
            text.trim_ascii_start().as_bstr(),
            token.as_bstr()
        ))
    }

    #[inline]
    fn value_of(&mut self, expression: &Expression, node: NodeId) -> Flow<i64> {
        match &expression.tree.nodes[node] {
            Node::Number(number) => Ok(*number),
            Node::Hole(index) => Ok(expression.holes[*index]),
            Node::Read(target) => match self.plain_integer(target) {
                Some(number) => Ok(number),
                None => self.target_place(target).and_then(|place| self.read_integer(&place)),
            },
            node => self.deeper(|shell| shell.compute(expression, node)),
        }
    }

    fn compute(&mut self, expression: &Expression, node: &Node) -> Flow<i64> {
        match node {
            Node::Unary(operator, operand) => self.value_of(expression, *operand).map(|value| match operator {
                Unary::Negate => value.wrapping_neg(),
                Unary::Not => i64::from(value == 0),
                Unary::Complement => !value,
            }),
            Node::Binary(operation, left, right) => match (operation.operator, self.value_of(expression, *left)?) {
                (Binary::And, 0) => Ok(0),
                (Binary::Or, left) if left != 0 => Ok(1),
                (_, left) => self.apply(expression, *operation, left, *right),
            },
            Node::Conditional(condition, if_true, if_false) => {
                let chosen = if self.value_of(expression, *condition)? != 0 { if_true } else { if_false };
                self.value_of(expression, *chosen)
            }
            Node::Assign(target, None, value) => {
                let value = self.value_of(expression, *value)?;
                let place = target.subscript.as_ref().map(|_| self.target_place(target)).transpose()?;
                self.write_integer(target, place, value)
            }
            Node::Assign(target, Some(operation), right) => {
                let (place, old) = self.read_for_update(target)?;
                let value = self.apply(expression, *operation, old, *right)?;
                self.write_integer(target, place, value)
            }
            Node::Step { target, by, gives_old_value } => {
                let (place, old) = self.read_for_update(target)?;
                let new = self.write_integer(target, place, old.wrapping_add(*by))?;
                Ok(if *gives_old_value { old } else { new })
            }
            Node::Number(_) | Node::Hole(_) | Node::Read(_) => unreachable!("leaves are read without nesting"),
        }
    }

    #[inline]
    fn apply(&mut self, expression: &Expression, operation: Operation, left: i64, right: NodeId) -> Flow<i64> {
        let right = self.value_of(expression, right)?;
        operation.operator.apply(left, right).map_err(|message| {
            let (before, token) = expression.tree.text.split_at(operation.operand_at);
            let mut holes = expression.holes.iter();
            let mut fill = |text: &[u8]| -> Vec<u8> {
                text.iter()
                    .flat_map(|&byte| {
                        (byte == HOLE).then(|| holes.next()).flatten().map_or(vec![byte], |&hole| decimal(hole))
                    })
                    .collect()
            };
            let (before, token) = (fill(before), fill(token));
            self.bad_expression(&[&before[..], &token].concat(), message, &token)
        })
    }

    #[inline]
    fn plain_integer(&self, target: &Target) -> Option<i64> {
        plain_number(self.plain_text(&target.name).filter(|_| target.subscript.is_none())?)
    }

    /// A subscript is evaluated once, so its place comes back for the write.
    fn read_for_update<'a>(&mut self, target: &'a Target) -> Flow<(Option<Place<'a>>, i64)> {
        if let Some(number) = self.plain_integer(target) {
            return Ok((None, number));
        }
        let place = self.target_place(target)?;
        let number = self.read_integer(&place)?;
        Ok((Some(place), number))
    }

    fn read_integer(&mut self, place: &Place) -> Flow<i64> {
        match self.read_place(place) {
            Some(text) => self.evaluate_text(&text),
            None if self.options.has(Flag::NO_UNSET)
                && !self.variables.get(&place.name).is_some_and(|variable| variable.value.is_array()) =>
            {
                Err(self.unbound(&place.name))
            }
            None => Ok(0),
        }
    }

    fn write_integer(&mut self, target: &Target, place: Option<Place>, value: i64) -> Flow<i64> {
        match place {
            Some(place) => self.store(&place, decimal(value), false)?,
            None => self.set(&target.name, itoa::Buffer::new().format(value).as_bytes())?,
        }
        Ok(value)
    }

    fn target_place<'a>(&mut self, target: &'a Target) -> Flow<Place<'a>> {
        let Some(subscript) = &target.subscript else { return self.place(&target.name, None) };
        let name = self.resolve_name(&target.name)?;
        let key = match &subscript.index {
            _ if self.is_associative(&name, Where::Visible) => Key::Text(self.subscript_text(subscript)?.into_owned()),
            Some(tree) => {
                self.value_of(&Expression { tree, holes: &[] }, tree.root).map(|index| self.index_key(&name, index))?
            }
            None => {
                let text = self.subscript_text(subscript)?;
                self.evaluate_text(&text).map(|index| self.index_key(&name, index))?
            }
        };
        Ok(Place { name, key: Some(key), scope: Where::Visible })
    }

    fn subscript_text<'a>(&mut self, subscript: &'a Subscript) -> Flow<Cow<'a, [u8]>> {
        if subscript.text.find_byteset("$`'\"\\").is_none() {
            return Ok(Cow::Borrowed(&subscript.text));
        }
        match self.parse_whole(&subscript.text, |parser| parser.whole_text(Quoting::None))? {
            Some(parts) => self.expand_text(&parts).map(Cow::Owned),
            None => Ok(Cow::Borrowed(&subscript.text)),
        }
    }
}

/// Decimal digits that cannot overflow, with no leading zero, which would make them octal.
#[inline]
fn plain_number(text: &[u8]) -> Option<i64> {
    let (sign, digits) = text.strip_prefix(b"-").map_or((1, text), |digits| (-1, digits));
    if !matches!(digits, [b'0'] | [b'1'..=b'9', ..]) || digits.len() > 18 {
        return None;
    }
    digits.iter().try_fold(0, |value, byte| byte.is_ascii_digit().then(|| value * 10 + sign * i64::from(byte - b'0')))
}

/// What an expansion puts within a subscript is escaped, so that it is a key and is not expanded again.
fn spliced(parts: &[Part], expansions: Vec<Vec<u8>>) -> Vec<u8> {
    let mut text = Vec::new();
    let mut expansions = expansions.into_iter();
    let mut open_brackets = 0isize;
    for part in parts {
        let piece = match part {
            Part::Literal(piece) => {
                open_brackets +=
                    piece.iter().map(|&byte| isize::from(byte == b'[') - isize::from(byte == b']')).sum::<isize>();
                text.extend_from_slice(piece);
                continue;
            }
            Part::Quoted(piece) => piece.clone(),
            _ => expansions.next().unwrap_or_default(),
        };
        for byte in piece {
            text.extend((open_brackets > 0 && b"[]$`'\"\\".contains(&byte)).then_some(b'\\'));
            text.push(byte);
        }
    }
    text
}
