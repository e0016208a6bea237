//! Where yq's language departs from jq's. All that jq has and yq lacks, such as `if` and `def`, works here too.

use super::Compiler;
use super::lexer::Token;
use super::parser::Parser;
use super::scope::Mark;
use crate::exception::Result;
use crate::program::{Node, NodeId, Pattern};
use crate::value::Value;
use crate::yq::{ATTRIBUTES, operator};

/// Unlike in jq, `//` binds more tightly than a comparison or an assignment.
fn precedence(mark: &str) -> Option<u8> {
    Some(match mark {
        "=" | "|=" | "+=" | "-=" | "*=" | "/=" | "%=" | "//=" => 1,
        "==" | "!=" | "<" | "<=" | ">" | ">=" => 2,
        "//" => 3,
        "+" | "-" => 4,
        "*" | "/" | "%" => 5,
        _ => return None,
    })
}

impl Parser<'_, '_, '_> {
    /// Unlike in jq, the comma binds most loosely, and then `or` and `and`.
    pub fn yq_query(&mut self) -> Result<NodeId> {
        let parts = self.separated(",", Self::yq_condition)?;
        Ok(self.compiler.comma(parts))
    }

    pub fn yq_condition(&mut self) -> Result<NodeId> {
        self.joined_by("or", |parser| parser.joined_by("and", Self::yq_pipeline))
    }

    fn joined_by(&mut self, mark: &str, operand: fn(&mut Self) -> Result<NodeId>) -> Result<NodeId> {
        let mut left = operand(self)?;
        while self.accept(mark) {
            let right = operand(self)?;
            left = self.combine(mark, left, right, operator);
        }
        Ok(left)
    }

    fn yq_pipeline(&mut self) -> Result<NodeId> {
        let mut ends_in_key = false;
        let stages = self.separated("|", |parser| {
            ends_in_key = matches!((parser.peek(), parser.peek_at(1)), (Token::Name("key"), Token::Symbol(")")));
            parser.clause()
        })?;
        if let [only] = stages[..] {
            return Ok(only);
        }
        let owners = ends_in_key.then(|| self.compiler.pipeline(stages[..stages.len() - 1].to_vec()));
        let pipeline = self.compiler.pipeline(stages);
        let located = self.add(Node::Located(pipeline));
        self.key_pipeline = owners.map(|owners| (located, owners));
        Ok(located)
    }

    /// `source as $name ireduce (initial; update)`, from the `ireduce` on.
    pub fn yq_reduction(&mut self, source: NodeId, pattern: Pattern, outside: Mark) -> Result<NodeId> {
        self.advance();
        let fold = self.fold_body(source, pattern, outside)?;
        self.expect(")")?;
        Ok(self.add(Node::Reduce(fold)))
    }

    pub fn yq_expression(&mut self, floor: u8) -> Result<NodeId> {
        let mut left = self.yq_term()?;
        loop {
            let key_owners = self.key_pipeline.filter(|(pipeline, _)| *pipeline == left).map(|(_, owners)| owners);
            if let (&Token::Name(attribute), &Token::Symbol(mark @ ("=" | "|="))) = (self.peek(), self.peek_at(1))
                && ATTRIBUTES.contains(&attribute)
            {
                left = self.attribute_assignment(key_owners.unwrap_or(left), attribute, mark)?;
                continue;
            }
            let mark = self.peek_mark();
            let Some(level) = precedence(mark).filter(|level| *level > floor) else { return Ok(left) };
            self.advance();
            let flags = if mark.starts_with('*') { self.attached("+?dnc") } else { "" };
            let right = self.nested(|parser| parser.yq_expression(if level == 1 { 0 } else { level }))?;
            left = match (key_owners, mark) {
                (Some(owners), "=") => self.compiler.helper("_assign_key", vec![owners, right])?,
                (Some(owners), "|=") => self.compiler.helper("_update_key", vec![owners, right])?,
                _ => self.yq_combine(mark, flags, left, right)?,
            };
        }
    }

    fn yq_combine(&mut self, mark: &str, flags: &str, left: NodeId, right: NodeId) -> Result<NodeId> {
        if !flags.is_empty() {
            let flags = self.compiler.constant(flags);
            return self.compiler.helper(if mark == "*" { "_merge" } else { "_merge_into" }, vec![left, right, flags]);
        }
        if mark == "|=" {
            return self.compiler.helper("_update", vec![left, right]);
        }
        if precedence(mark) != Some(1) {
            return Ok(self.combine(mark, left, right, operator));
        }
        // The last value wins, and without one nothing changes.
        let value = self.compiler.helper("last", vec![right])?;
        let assignment = if self.compiler.reads_all_documents {
            self.assign_in_each_document(mark, left, value)?
        } else {
            self.combine(mark, left, value, operator)
        };
        self.compiler.helper("_or_unchanged", vec![assignment])
    }

    /// The value may come from any document.
    fn assign_in_each_document(&mut self, mark: &str, paths: NodeId, source: NodeId) -> Result<NodeId> {
        let paths = self.add(Node::Call { body: paths, up: 1, arguments: Vec::new() });
        let value = self.add(Node::Variable { up: 0 });
        let assignment = self.combine(mark, paths, value, operator);
        let body = self.for_each_document(assignment)?;
        Ok(self.compiler.bind_all(vec![source], body))
    }

    /// As in `.a style="double"`.
    fn attribute_assignment(&mut self, paths: NodeId, attribute: &str, mark: &str) -> Result<NodeId> {
        self.advance();
        self.advance();
        let (attribute, value) = (self.compiler.constant(attribute), self.nested(|parser| parser.yq_expression(1))?);
        self.compiler
            .helper(if mark == "=" { "_assign_attribute" } else { "_update_attribute" }, vec![paths, attribute, value])
    }

    fn yq_term(&mut self) -> Result<NodeId> {
        let sees_all_documents =
            matches!(self.peek(), Token::Symbol("(" | "[") | Token::Variable(_) | Token::Keyword("reduce"));
        let term = self.term()?;
        if sees_all_documents || self.compiler.constant_of(term).is_some() {
            Ok(term)
        } else {
            self.for_each_document(term)
        }
    }

    /// `eval-all` starts with all the documents as one input. Brackets and operators pass that on, and any other term
    /// runs once for each document.
    fn for_each_document(&mut self, node: NodeId) -> Result<NodeId> {
        if !self.compiler.reads_all_documents {
            return Ok(node);
        }
        let documents = self.compiler.helper("_documents", Vec::new())?;
        Ok(self.compiler.pipe(documents, node))
    }

    pub fn yq_index(&mut self, target: NodeId, key: NodeId, is_optional: bool) -> Result<NodeId> {
        let is_pattern = self.compiler.constant_of(key).and_then(Value::as_text).is_some_and(|key| key.contains(&b'*'));
        let index = self.compiler.helper(if is_pattern { "_index_matching" } else { "_index" }, vec![target, key])?;
        let handler = self.add(Node::Empty);
        Ok(if is_optional { self.add(Node::Try { body: index, handler }) } else { index })
    }

    /// A key may be any expression. A word that can only be a key is taken as in jq.
    pub fn starts_yq_key(&self) -> bool {
        match self.peek() {
            Token::Field(_) | Token::Symbol("." | "(") | Token::Literal(_) => true,
            Token::Name("key" | "filename") => !matches!(self.peek_at(1), Token::Symbol("," | "}")),
            Token::Name(_) => matches!(self.peek_at(1), Token::Symbol("(")),
            _ => false,
        }
    }

    pub fn yq_entry(&mut self) -> Result<[NodeId; 2]> {
        let (key, to_text) = (self.yq_condition()?, self.compiler.helper("to_string", Vec::new())?);
        self.expect(":")?;
        Ok([self.compiler.pipe(key, to_text), self.yq_condition()?])
    }

    /// `env(NAME)` and `strenv(NAME)`, from just after the function's name.
    pub fn yq_variable_name(&mut self) -> Option<NodeId> {
        if self.compiler.extra_builtins.is_empty() {
            return None;
        }
        let (Token::Symbol("("), &(Token::Name(name) | Token::Keyword(name)), Token::Symbol(")")) =
            (self.peek(), self.peek_at(1), self.peek_at(2))
        else {
            return None;
        };
        (0..3).for_each(|_| self.advance());
        Some(self.compiler.constant(name))
    }
}

impl Compiler<'_> {
    /// yq's `sub` takes a comma between its arguments, as well as a semicolon.
    pub fn split_at_commas(&self, arguments: Vec<NodeId>) -> Vec<NodeId> {
        match arguments[..] {
            [only] if let Node::Comma(first, last) = &self.program[only] => [&first[..], &[*last]].concat(),
            _ => arguments,
        }
    }
}

/// In yq, `"\d"` is a backslash and a letter.
pub fn protect_unknown_escapes(raw: &str) -> String {
    let (mut protected, mut is_escaped) = (String::with_capacity(raw.len()), false);
    for character in raw.chars() {
        if is_escaped && !"\"\\nrtu".contains(character) {
            protected.push('\\');
        }
        is_escaped = !is_escaped && character == '\\';
        protected.push(character);
    }
    protected
}
