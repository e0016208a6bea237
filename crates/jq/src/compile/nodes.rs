//! Makes nodes: resolves names, and folds what is constant.

use super::parser::{Parser, Source};
use super::scope::{Meaning, Namespace, Scope};
use super::{Compiler, Language};
use crate::builtins::{self, Builtin, Function, Implementation};
use crate::exception::{Result, error};
use crate::program::{Argument, Node, NodeId, Pattern};
use crate::value::{Object, Text, Value, arithmetic};

impl Compiler<'_> {
    pub fn add(&mut self, node: Node) -> NodeId {
        self.program.add(node)
    }

    pub fn constant(&mut self, value: impl Into<Value>) -> NodeId {
        self.add(Node::Constant(value.into()))
    }

    pub fn constant_of(&self, node: NodeId) -> Option<&Value> {
        if let Node::Constant(value) = &self.program[node] { Some(value) } else { None }
    }

    pub fn pipe(&mut self, left: NodeId, right: NodeId) -> NodeId {
        match (&self.program[left], &self.program[right]) {
            (Node::Identity, _) => right,
            (_, Node::Identity) => left,
            _ => self.add(Node::Pipe(left, right)),
        }
    }

    /// Grouped to the right, so that the last stage is a tail call.
    pub fn pipeline(&mut self, stages: Vec<NodeId>) -> NodeId {
        let joined = stages.into_iter().rev().reduce(|rest, stage| self.pipe(stage, rest));
        joined.unwrap_or_else(|| self.add(Node::Identity))
    }

    pub fn comma(&mut self, mut parts: Vec<NodeId>) -> NodeId {
        match parts.pop() {
            Some(only) if parts.is_empty() => only,
            Some(last) => self.add(Node::Comma(parts, last)),
            None => self.add(Node::Empty),
        }
    }

    pub fn collect(&mut self, body: NodeId) -> NodeId {
        let constants: Option<Vec<Value>> = match &self.program[body] {
            Node::Comma(parts, last) => {
                parts.iter().chain([last]).map(|part| self.constant_of(*part).cloned()).collect()
            }
            Node::Constant(only) => Some(vec![only.clone()]),
            Node::Empty => Some(Vec::new()),
            _ => None,
        };
        self.add(constants.map_or(Node::Collect(body), |items| Node::Constant(items.into())))
    }

    pub fn object(&mut self, entries: Vec<[NodeId; 2]>) -> NodeId {
        let constant_entry = |[key, value]: &[NodeId; 2]| {
            Some((self.constant_of(*key)?.as_text()?.clone(), self.constant_of(*value)?.clone()))
        };
        let constant: Option<Object> = entries.iter().map(constant_entry).collect();
        self.add(constant.map_or(Node::Object(entries), |object| Node::Constant(object.into())))
    }

    pub fn index(&mut self, target: NodeId, key: NodeId) -> NodeId {
        self.add(Node::Index { target, key, is_optional: false })
    }

    pub fn negate(&mut self, operand: NodeId) -> NodeId {
        if let Some(Ok(negated)) = self.constant_of(operand).map(arithmetic::negate) {
            return self.constant(negated);
        }
        let negate = self.add(Node::Function(Function::Of0(|_, input| arithmetic::negate(&input)), Vec::new()));
        self.pipe(operand, negate)
    }

    /// `true` or `false`, as `condition` is.
    pub fn truth(&mut self, condition: NodeId) -> NodeId {
        let (then, otherwise) = (self.constant(true), self.constant(false));
        self.add(Node::If { condition, then, otherwise })
    }

    pub fn variable(&mut self, name: &str, namespace: Namespace) -> Option<NodeId> {
        let node = match self.scope.find(name, namespace) {
            Some(Meaning::Variable { depth } | Meaning::Label { depth }) => {
                Node::Variable { up: self.scope.depth - depth }
            }
            Some(Meaning::Constant(value)) => Node::Constant(value.clone()),
            None if name == "ENV" && namespace == Namespace::Variables => {
                Node::Constant(builtins::environment(self.process))
            }
            _ => return None,
        };
        Some(self.add(node))
    }

    pub fn call(&mut self, name: &str, arguments: Vec<NodeId>, language: Language) -> Result<Option<NodeId>> {
        let node = match self.scope.find(name, Namespace::Functions { arity: arguments.len() }) {
            Some(Meaning::Function { body, depth, parameters }) => {
                let pass = |(node, parameter): (NodeId, &Option<_>)| {
                    parameter.map_or(Argument::Value(node), |parameter| Argument::Closure(node, parameter))
                };
                let arguments = arguments.into_iter().zip(parameters).map(pass).collect();
                Node::Call { body: *body, up: self.scope.depth - depth, arguments }
            }
            Some(&Meaning::Closure { depth, parameter }) => Node::Closure { up: self.scope.depth - depth, parameter },
            Some(&Meaning::Argument { node, depth }) => return Ok(Some(self.carry(node, depth))),
            _ => {
                let builtin = self.find_builtin(name, arguments.len(), language);
                return builtin.map(|builtin| self.call_builtin(builtin, arguments)).transpose();
            }
        };
        Ok(Some(self.add(node)))
    }

    /// Calls a builtin that some syntax stands for, whatever the filter has defined.
    pub fn helper(&mut self, name: &str, arguments: Vec<NodeId>) -> Result<NodeId> {
        let builtin = self.find_builtin(name, arguments.len(), Language::Yq);
        self.call_builtin(builtin.ok_or_else(|| error(format_args!("{name} is not defined")))?, arguments)
    }

    fn find_builtin(&self, name: &str, arity: usize, language: Language) -> Option<&'static Builtin> {
        let tables = [builtins::TABLES, self.extra_builtins];
        let [own, other] = if language == Language::Jq { tables } else { [tables[1], tables[0]] };
        builtins::find(own, name, arity).or_else(|| builtins::find(other, name, arity))
    }

    /// Makes a node that was compiled at `depth` run among the bindings that there are now.
    pub fn carry(&mut self, node: NodeId, depth: u32) -> NodeId {
        match self.program[node] {
            _ if depth == self.scope.depth => node,
            Node::Identity | Node::Constant(_) => node,
            _ => self.add(Node::Call { body: node, up: self.scope.depth - depth, arguments: Vec::new() }),
        }
    }

    fn call_builtin(&mut self, builtin: &Builtin, arguments: Vec<NodeId>) -> Result<NodeId> {
        let node = match builtin.implementation {
            Implementation::Function(function) => Node::Function(function, arguments),
            Implementation::Generator(generator) => Node::Generator(generator, arguments),
            Implementation::HigherOrder(function) => Node::HigherOrder(function, arguments[0]),
            Implementation::Node(make) => make(&arguments),
            Implementation::Defined { parameters, body } => {
                let isolated = Scope { names: Vec::new(), depth: self.scope.depth };
                let callers = std::mem::replace(&mut self.scope, isolated);
                let expansion = self.expand(parameters, body, &arguments);
                self.scope = callers;
                return expansion;
            }
        };
        Ok(self.add(node))
    }

    /// Compiles a builtin's definition in place of a call. So only the builtins in use are ever parsed, and calling
    /// one costs nothing at run time.
    fn expand(&mut self, parameters: &[&str], body: &str, arguments: &[NodeId]) -> Result<NodeId> {
        let depth = self.scope.depth;
        let mut sources = Vec::new();
        for (parameter, &node) in parameters.iter().zip(arguments) {
            match (parameter.strip_prefix('$').map(Text::from), self.constant_of(node).cloned()) {
                (None, _) => self.scope.define(Text::from(*parameter), Meaning::Argument { node, depth }),
                (Some(name), Some(value)) => self.scope.define(name, Meaning::Constant(value)),
                (Some(name), None) => {
                    sources.push(self.carry(node, depth));
                    self.scope.bind_variable(name);
                }
            }
        }
        let body = Parser::new(self, Source { name: "<builtin>", text: body, language: Language::Jq, directory: b"" })?
            .whole_query()?;
        Ok(self.bind_all(sources, body))
    }

    /// Runs `body` with a binding for each source, the first outermost.
    pub fn bind_all(&mut self, sources: Vec<NodeId>, body: NodeId) -> NodeId {
        let bind = |body, source| self.add(Node::Bind { source, pattern: Pattern::Steps(Vec::new()), body });
        sources.into_iter().rev().fold(body, bind)
    }
}
