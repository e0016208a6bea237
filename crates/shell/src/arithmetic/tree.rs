use tenantbox_command::{Budget, Stop};

use super::parse::{HOLE, Problem, parse};
use crate::name::Name;
use crate::syntax::ast::Part;

/// Nodes refer to each other by index, so that a long chain of operators is not dropped recursively.
pub(crate) struct Tree {
    pub(super) nodes: Vec<Node>,
    pub(super) root: NodeId,
    pub(super) text: Vec<u8>,
    pub(super) has_holes: bool,
}

pub(super) type NodeId = usize;

/// The tag is a plain byte, which is quicker to branch on than one folded into a field.
#[repr(u8)]
pub(super) enum Node {
    Number(i64),
    /// The value of the nth expansion.
    Hole(usize),
    Read(Target),
    Unary(Unary, NodeId),
    Binary(Operation, NodeId, NodeId),
    Conditional(NodeId, NodeId, NodeId),
    Assign(Target, Option<Operation>, NodeId),
    Step {
        target: Target,
        by: i64,
        gives_old_value: bool,
    },
}

pub(super) struct Target {
    pub name: Name,
    pub subscript: Option<Subscript>,
}

pub(super) struct Subscript {
    pub text: Vec<u8>,
    /// The text as an expression, if it needs no expansion.
    pub index: Option<Box<Tree>>,
}

#[derive(Clone, Copy)]
pub(super) enum Unary {
    Negate,
    Not,
    Complement,
}

#[derive(Clone, Copy)]
pub(super) struct Operation {
    pub operator: Binary,
    /// Where the right operand starts in the text, for a message.
    pub operand_at: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Binary {
    Comma,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

impl Tree {
    /// `None` if `parts` is no expression with its expansions standing as operands.
    pub(crate) fn with_holes(parts: &[Part], budget: &Budget) -> Result<Option<Self>, Stop> {
        let mut text = Vec::new();
        for part in parts {
            match part {
                Part::Literal(piece) | Part::Quoted(piece) if piece.contains(&HOLE) => return Ok(None),
                Part::Literal(piece) | Part::Quoted(piece) => text.extend_from_slice(piece),
                _ => text.push(HOLE),
            }
        }
        match parse(&text, true, budget) {
            Ok(tree) => Ok(Some(tree)),
            Err(Problem::Stopped(stop)) => Err(stop),
            Err(Problem::Syntax { .. }) => Ok(None),
        }
    }
}

impl Binary {
    #[inline]
    pub(super) fn apply(self, left: i64, right: i64) -> Result<i64, &'static str> {
        Ok(match self {
            Self::Divide | Self::Remainder if right == 0 => return Err("division by 0"),
            Self::Power if right < 0 => return Err("exponent less than 0"),
            Self::Comma => right,
            Self::Or => i64::from(left != 0 || right != 0),
            Self::And => i64::from(left != 0 && right != 0),
            Self::BitOr => left | right,
            Self::BitXor => left ^ right,
            Self::BitAnd => left & right,
            Self::Equal => i64::from(left == right),
            Self::NotEqual => i64::from(left != right),
            Self::Less => i64::from(left < right),
            Self::LessOrEqual => i64::from(left <= right),
            Self::Greater => i64::from(left > right),
            Self::GreaterOrEqual => i64::from(left >= right),
            Self::ShiftLeft => left.wrapping_shl(right as u32),
            Self::ShiftRight => left.wrapping_shr(right as u32),
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => left.wrapping_div(right),
            Self::Remainder => left.wrapping_rem(right),
            Self::Power => power(left, right),
        })
    }
}

fn power(mut base: i64, mut exponent: i64) -> i64 {
    let mut result = 1i64;
    while exponent > 0 {
        if exponent & 1 == 1 {
            result = result.wrapping_mul(base);
        }
        base = base.wrapping_mul(base);
        exponent >>= 1;
    }
    result
}
