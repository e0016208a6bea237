//! A compiled filter: nodes in one list, with every name resolved.

use std::ops::Index;

use tenantbox_command::{Budget, Stop};

use crate::builtins::{Function, Generator, HigherOrder};
use crate::value::Value;
use crate::value::arithmetic::Operator;

#[derive(Clone, Copy, PartialEq)]
pub struct NodeId(u32);

/// A function's parameter that takes a filter.
#[derive(Clone, Copy)]
pub struct ParameterId(u32);

/// Bindings live on a stack, and `up` counts from its top.
#[derive(Clone)]
pub enum Node {
    Identity,
    Empty,
    Recurse,
    /// yq's way back up a path.
    Parent,
    Constant(Value),
    Variable {
        up: u32,
    },
    Index {
        target: NodeId,
        key: NodeId,
        is_optional: bool,
    },
    Iterate {
        target: NodeId,
        is_optional: bool,
    },
    Pipe(NodeId, NodeId),
    Comma(Vec<NodeId>, NodeId),
    Collect(NodeId),
    Object(Vec<[NodeId; 2]>),
    Binary {
        operator: Operator,
        left: NodeId,
        right: NodeId,
    },
    If {
        condition: NodeId,
        then: NodeId,
        otherwise: NodeId,
    },
    Alternative(NodeId, NodeId),
    Try {
        body: NodeId,
        handler: NodeId,
    },
    Bind {
        source: NodeId,
        pattern: Pattern,
        body: NodeId,
    },
    Reduce(Box<Fold>),
    Foreach(Box<Fold>, NodeId),
    /// Binds a token, which `break` raises as an error.
    Label(NodeId),
    /// Runs `body` without the last `up` bindings, and with one more for each argument.
    Call {
        body: NodeId,
        up: u32,
        arguments: Vec<Argument>,
    },
    Closure {
        up: u32,
        parameter: ParameterId,
    },
    /// `paths = value`, or `paths += value` and its like.
    Assign {
        paths: NodeId,
        operator: Operator,
        value: NodeId,
    },
    Update {
        paths: NodeId,
        update: NodeId,
    },
    PathOf(NodeId),
    /// Runs a filter in such a way that yq's `key`, `path` and `parent` know where their input is.
    Located(NodeId),
    GetPath(NodeId),
    First(NodeId),
    Limit {
        count: NodeId,
        body: NodeId,
    },
    Function(Function, Vec<NodeId>),
    Generator(Generator, Vec<NodeId>),
    HigherOrder(HigherOrder, NodeId),
}

#[derive(Clone)]
pub struct Fold {
    pub source: NodeId,
    pub pattern: Pattern,
    pub initial: NodeId,
    pub update: NodeId,
}

#[derive(Clone, Copy)]
pub enum Argument {
    Value(NodeId),
    Closure(NodeId, ParameterId),
}

#[derive(Clone)]
pub enum Pattern {
    /// Binds the whole value, and then what each of these filters picks out of the bindings so far.
    Steps(Vec<NodeId>),
    /// The patterns of `?//`.
    Choices(Vec<Choice>),
}

#[derive(Clone)]
pub struct Choice {
    pub steps: Vec<NodeId>,
    /// For each variable of any choice, how far up this one binds it.
    pub variables: Vec<Option<u32>>,
}

#[derive(Default)]
pub struct Program {
    nodes: Vec<Node>,
    /// Whether each node yields at most one value. Those run as plain calls, and may consume their input.
    single_nodes: Vec<bool>,
    single_parameters: Vec<bool>,
}

impl Program {
    pub fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub fn add_parameter(&mut self) -> ParameterId {
        self.single_parameters.push(true);
        ParameterId(self.single_parameters.len() as u32 - 1)
    }

    /// Fills in a node that had to be referred to before it was known.
    pub fn replace(&mut self, placeholder: NodeId, node: Node) {
        self.nodes[placeholder.0 as usize] = node;
    }

    #[inline]
    pub fn is_single(&self, node: NodeId) -> bool {
        self.single_nodes[node.0 as usize]
    }

    pub fn are_single(&self, nodes: &[NodeId]) -> bool {
        nodes.iter().all(|node| self.is_single(*node))
    }

    pub fn are_arguments_single(&self, arguments: &[Argument]) -> bool {
        arguments.iter().all(|argument| !matches!(argument, Argument::Value(node) if !self.is_single(*node)))
    }

    /// The steps of a pattern that matches in at most one way.
    pub fn single_steps<'a>(&self, pattern: &'a Pattern) -> Option<&'a [NodeId]> {
        match pattern {
            Pattern::Steps(steps) if self.are_single(steps) => Some(steps),
            _ => None,
        }
    }

    /// Assumes that every node is single and strikes out those that are not, until nothing changes. That way a
    /// recursive function can be single too.
    pub fn find_single_nodes(&mut self, budget: &Budget) -> Result<(), Stop> {
        self.single_nodes = vec![true; self.nodes.len()];
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            budget.poll()?;
            for (position, node) in self.nodes.iter().enumerate() {
                if !self.can_be_single(node) {
                    has_changed |= std::mem::take(&mut self.single_nodes[position]);
                }
                let Node::Call { arguments, .. } = node else { continue };
                for argument in arguments {
                    if let Argument::Closure(filter, parameter) = argument
                        && !self.is_single(*filter)
                    {
                        has_changed |= std::mem::take(&mut self.single_parameters[parameter.0 as usize]);
                    }
                }
            }
        }
        Ok(())
    }

    fn can_be_single(&self, node: &Node) -> bool {
        match node {
            Node::Identity | Node::Empty | Node::Parent | Node::Constant(_) | Node::Variable { .. } => true,
            Node::Collect(_) | Node::Update { .. } | Node::First(_) | Node::HigherOrder(..) => true,
            Node::Recurse | Node::Iterate { .. } | Node::Comma(..) | Node::Foreach(..) => false,
            Node::Limit { .. } | Node::Generator(..) => false,
            Node::Label(inner)
            | Node::Located(inner)
            | Node::PathOf(inner)
            | Node::GetPath(inner)
            | Node::Assign { value: inner, .. } => self.is_single(*inner),
            Node::Index { target: left, key: right, .. }
            | Node::Pipe(left, right)
            | Node::Binary { left, right, .. }
            | Node::Alternative(left, right)
            | Node::Try { body: left, handler: right } => self.are_single(&[*left, *right]),
            Node::If { condition, then, otherwise } => self.are_single(&[*condition, *then, *otherwise]),
            Node::Object(entries) => self.are_single(entries.as_flattened()),
            Node::Function(_, arguments) => self.are_single(arguments),
            Node::Bind { source, pattern, body } => {
                self.are_single(&[*source, *body]) && self.single_steps(pattern).is_some()
            }
            Node::Reduce(fold) => self.is_single(fold.initial),
            Node::Call { body, arguments, .. } => self.is_single(*body) && self.are_arguments_single(arguments),
            Node::Closure { parameter, .. } => self.single_parameters[parameter.0 as usize],
        }
    }
}

impl Index<NodeId> for Program {
    type Output = Node;

    #[inline]
    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node.0 as usize]
    }
}
