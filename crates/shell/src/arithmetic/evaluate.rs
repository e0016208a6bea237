use std::borrow::Cow;

use bstr::ByteSlice;

use super::parse::{HOLE, Problem, parse};
use super::tree::{Binary, Node, NodeId, Operation, Subscript, Target, Tree, Unary};
use crate::flow::{Flow, Unwind};
use crate::options::Flag;
use crate::shell::Shell;
use crate::syntax::Quoting;
use crate::syntax::ast::{self, Arithmetic, Part, Reference};
use crate::text::{decimal, plain_number};
use crate::variables::{Key, Place, Where};

/// As in bash: how often a variable's value may in turn name a variable.
const MOST_INDIRECTIONS: u32 = 1024;

/// An expression with more holes than this expands them in the general way.
const MOST_QUICK_HOLES: usize = 8;

/// A tree with the values of its holes.
struct Expression<'a> {
    tree: &'a Tree,
    holes: &'a [i64],
}

impl Shell {
    #[inline]
    pub(crate) fn evaluate(&mut self, arithmetic: &Arithmetic) -> Flow<i64> {
        match &arithmetic.tree {
            Some(tree) if !tree.has_holes => self.value_of(&Expression { tree, holes: &[] }, tree.root),
            _ => self.evaluate_with_holes(arithmetic),
        }
    }

    fn evaluate_with_holes(&mut self, arithmetic: &Arithmetic) -> Flow<i64> {
        if let Some(tree) = &arithmetic.tree
            && let Some(holes) = self.quick_holes(&arithmetic.parts)
        {
            return self.value_of(&Expression { tree, holes: &holes }, tree.root);
        }
        let expansions = self.expansions(&arithmetic.parts)?;
        let numbers: Option<Vec<i64>> = expansions.iter().map(|text| plain_number(text)).collect();
        match (&arithmetic.tree, numbers) {
            (Some(tree), Some(holes)) => self.value_of(&Expression { tree, holes: &holes }, tree.root),
            _ => self.evaluate_text(&spliced(&arithmetic.parts, expansions)),
        }
    }

    /// The values of the expansions, if they are all numbers that can be had without any effect.
    fn quick_holes(&mut self, parts: &[Part]) -> Option<[i64; MOST_QUICK_HOLES]> {
        let mut holes = [0; MOST_QUICK_HOLES];
        for (index, part) in parts.iter().filter(|part| is_expansion(part)).enumerate() {
            *holes.get_mut(index)? = match part {
                Part::Parameter(parameter) if matches!(parameter.operation, ast::Operation::Length) => {
                    self.quick_length(&parameter.reference)?.try_into().ok()?
                }
                _ => plain_number(self.held_text(part)?)?,
            };
        }
        Some(holes)
    }

    fn quick_length(&mut self, reference: &Reference) -> Option<usize> {
        match reference {
            Reference::Variable(name) if self.plain_text(name).is_some() => self.length(reference).ok(),
            Reference::Elements { name, .. } => {
                let value = &self.variables.get(name)?.value;
                Some(value.count()).filter(|&count| value.is_array() && count > 0)
            }
            _ => None,
        }
    }

    /// Expands text that will be parsed, such that what goes into a subscript stays a key.
    pub(crate) fn expand_around_subscripts(&mut self, parts: &[Part]) -> Flow<Vec<u8>> {
        let parts = if let [Part::DoubleQuoted(inner)] = parts { inner } else { parts };
        Ok(spliced(parts, self.expansions(parts)?))
    }

    fn expansions(&mut self, parts: &[Part]) -> Flow<Vec<Vec<u8>>> {
        let expansions = parts.iter().filter(|part| is_expansion(part));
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

    #[inline(always)]
    fn value_of(&mut self, expression: &Expression, node: NodeId) -> Flow<i64> {
        match &expression.tree.nodes[node] {
            Node::Number(number) => Ok(*number),
            Node::Hole(index) => Ok(expression.holes[*index]),
            Node::Read(target) => match self.plain_integer(target) {
                Some(number) => Ok(number),
                None => self.read_target(target),
            },
            node => self.compute_deeper(expression, node),
        }
    }

    #[inline(never)]
    fn compute_deeper(&mut self, expression: &Expression, node: &Node) -> Flow<i64> {
        self.deeper(|shell| shell.compute(expression, node))
    }

    #[inline(always)]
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
                self.write_target(target, value).map(|()| value)
            }
            Node::Assign(target, Some(operation), right) => {
                self.update(target, |shell, old| shell.apply(expression, *operation, old, *right))
            }
            Node::Step { target, by, gives_old_value } => {
                let new = self.update(target, |_, old| Ok(old.wrapping_add(*by)))?;
                Ok(if *gives_old_value { new.wrapping_sub(*by) } else { new })
            }
            Node::Number(_) | Node::Hole(_) | Node::Read(_) => unreachable!("leaves are read without nesting"),
        }
    }

    #[inline(always)]
    fn apply(&mut self, expression: &Expression, operation: Operation, left: i64, right: NodeId) -> Flow<i64> {
        let right = self.value_of(expression, right)?;
        operation.operator.apply(left, right).map_err(|message| self.bad_operation(expression, operation, message))
    }

    #[cold]
    fn bad_operation(&self, expression: &Expression, operation: Operation, message: &str) -> Unwind {
        let (before, token) = expression.tree.text.split_at(operation.operand_at);
        let mut holes = expression.holes.iter();
        let mut fill = |text: &[u8]| {
            let mut pieces = text.split(|&byte| byte == HOLE);
            let mut filled = pieces.next().unwrap_or_default().to_vec();
            for (piece, &hole) in pieces.zip(&mut holes) {
                filled.extend(decimal(hole).iter().chain(piece));
            }
            filled
        };
        let (before, token) = (fill(before), fill(token));
        self.bad_expression(&[&before[..], &token].concat(), message, &token)
    }

    #[inline]
    fn plain_integer(&self, target: &Target) -> Option<i64> {
        if target.subscript.is_none() { self.variables.number(&target.name) } else { None }
    }

    #[inline(never)]
    fn read_target(&mut self, target: &Target) -> Flow<i64> {
        let place = self.target_place(target)?;
        self.read_integer(&place)
    }

    #[inline(never)]
    fn write_target(&mut self, target: &Target, value: i64) -> Flow<()> {
        if target.subscript.is_none() {
            return self.set_number(&target.name, value);
        }
        let place = self.target_place(target)?;
        self.write_integer(&place, value)
    }

    /// Gives the new value. A subscript is evaluated once.
    #[inline(never)]
    fn update(&mut self, target: &Target, change: impl FnOnce(&mut Self, i64) -> Flow<i64>) -> Flow<i64> {
        if let Some(old) = self.plain_integer(target) {
            let new = change(self, old)?;
            return self.write_target(target, new).map(|()| new);
        }
        let place = self.target_place(target)?;
        let old = self.read_integer(&place)?;
        let new = change(self, old)?;
        self.write_integer(&place, new).map(|()| new)
    }

    fn read_integer(&mut self, place: &Place) -> Flow<i64> {
        let element = place.key.as_ref().and_then(|key| self.variables.get(&place.name)?.value.element(key));
        if let Some(number) = element.and_then(plain_number) {
            return Ok(number);
        }
        match self.read_place(place) {
            Some(text) => {
                let value = self.evaluate_text(&text);
                self.buffers.give_back(text);
                value
            }
            None if self.options.has(Flag::NO_UNSET)
                && !self.variables.get(&place.name).is_some_and(|variable| variable.value.is_array()) =>
            {
                Err(self.unbound(&place.name))
            }
            None => Ok(0),
        }
    }

    fn write_integer(&mut self, place: &Place, value: i64) -> Flow<()> {
        self.store(place, self.buffers.copy(itoa::Buffer::new().format(value).as_bytes()), false)
    }

    fn target_place<'a>(&mut self, target: &'a Target) -> Flow<Place<'a>> {
        self.budget.poll()?;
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

fn is_expansion(part: &Part) -> bool {
    !matches!(part, Part::Literal(_) | Part::Quoted(_))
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
