//! From the parser's events to values with layouts.

use granit_parser::{Event, Options, Parser, Placement, ScalarStyle, Span, StructureStyle, Tag};
use hashbrown::HashMap;
use tenantbox_command::Budget;

use super::layout::{Layout, Look, Merge, Slot, Style};
use super::scalar::{resolve, text_of};
use crate::exception::{Exception, Result, error};
use crate::value::{Object, Text, Value};

/// Aliases count as what they stand for. Layouts are dropped recursively, so this must stay small.
const MOST_HEIGHT: usize = 300;

#[derive(Default)]
pub struct Document {
    pub value: Value,
    pub slot: Slot,
    /// Of a document that is a scalar. A container has it in its layout.
    pub preamble: Text,
}

/// A node that has been read. An alias shares its content, so it costs nothing until it is written out.
#[derive(Clone)]
struct Node {
    value: Value,
    height: usize,
}

/// A container that is being read.
struct Frame {
    values: Vec<Value>,
    /// A sequence has none.
    keys: Option<Vec<Text>>,
    layout: Layout,
    awaits_value: bool,
    anchor: usize,
    column: usize,
    height: usize,
}

struct Comment {
    text: Text,
    line: usize,
    column: usize,
}

#[derive(Default)]
struct Loader<'s> {
    source: &'s str,
    /// A place in the source that only moves forward, in characters and in bytes.
    reached: (usize, usize),
    frames: Vec<Frame>,
    documents: Vec<Document>,
    anchors: HashMap<usize, Node>,
    anchor_names: HashMap<usize, Text>,
    /// Those on lines of their own, which belong to what comes next.
    comments: Vec<Comment>,
    /// On which the last scalar or bracket ended.
    last_line: usize,
}

/// A syntax error is the catchable kind of error.
pub fn load(budget: &Budget, source: &str) -> Result<Vec<Document>> {
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    let mut options = Options::default();
    options.emit_anchor_events = true;
    options.max_buffered_comment_events = usize::MAX;
    let mut loader = Loader { source, ..Loader::default() };
    // The parser can read far for one event, so it is its input that watches the budget.
    let characters = source.chars().take_while(|_| budget.poll().is_ok());
    let mut events = Parser::new_from_iter_with_options(characters, options).peekable();
    while let Some(next) = events.next() {
        budget.poll()?;
        let (event, span) = next.map_err(|cause| at_line(cause.marker().line(), &cause.info()))?;
        if let Some(Ok((Event::Anchor { anchor_id, name, .. }, _))) = events.peek() {
            loader.anchor_names.insert(*anchor_id, name.as_ref().into());
        }
        loader.take(budget, event, span)?;
    }
    Ok(loader.finish())
}

fn at_line(line: usize, message: &str) -> Exception {
    error(format_args!("yaml: line {line}: {message}"))
}

impl Loader<'_> {
    fn take(&mut self, budget: &Budget, event: Event, span: Span) -> Result<()> {
        match event {
            Event::Comment { value, placement, .. } => self.comment(&value, placement, span),
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let text = if span.is_empty() && value == "~" { "" } else { &value };
                self.scalar(text, self.look(style_of(style), tag.as_deref(), anchor_id), anchor_id, span)?;
            }
            Event::Alias { anchor_id, .. } => {
                let node = self.anchors.get(&anchor_id).cloned();
                let node = node.ok_or_else(|| at_line(span.start.line(), "an anchor's value contains itself"))?;
                let slot = Slot { alias: self.anchor_names.get(&anchor_id).cloned(), ..Slot::default() };
                self.leaf(node, slot, span)?;
            }
            Event::SequenceStart { style, anchor_id, tag, .. } => {
                self.open(None, style, tag.as_deref(), anchor_id, span)?
            }
            Event::MappingStart { style, anchor_id, tag, .. } => {
                self.open(Some(Vec::new()), style, tag.as_deref(), anchor_id, span)?
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.close(budget, span)?,
            _ => {}
        }
        Ok(())
    }

    fn look(&self, style: Style, tag: Option<&Tag>, anchor: usize) -> Look {
        Look { style, tag: tag.map(|tag| tag.original().into()), anchor: self.anchor_names.get(&anchor).cloned() }
    }

    fn comment(&mut self, text: &str, placement: Placement, span: Span) {
        let text = Text::from(format!("#{}", text.trim_end()));
        let mut slots = self.frames.iter_mut().rev().filter_map(|frame| frame.layout.slots.last_mut());
        let slot = slots.next().or(self.documents.last_mut().map(|document| &mut document.slot));
        match slot {
            Some(slot) if placement == Placement::Right && span.start.line() == self.last_line => {
                slot.line_comment = Some(text)
            }
            _ => self.comments.push(Comment { text, line: span.start.line(), column: span.start.col() }),
        }
    }

    /// The first `count` waiting comments, with an empty line wherever one came after a comment.
    fn take_comments(&mut self, count: usize, next_line: usize) -> Vec<Text> {
        let taken: Vec<_> = self.comments.drain(..count).collect();
        let following = taken.iter().skip(1).map(|comment| comment.line).chain([next_line]);
        let with_gap = |(comment, next): (&Comment, usize)| {
            [Some(comment.text.clone()), (next > comment.line + 1).then(Text::default)]
        };
        taken.iter().zip(following).flat_map(with_gap).flatten().collect()
    }

    fn scalar(&mut self, text: &str, look: Look, anchor: usize, span: Span) -> Result<()> {
        let is_plain = look.style == Style::Plain;
        let value = match look.tag.as_ref().map(Text::as_str) {
            Some("!!str" | "!") => text.into(),
            Some("!!int" | "!!float" | "!!bool" | "!!null") => resolve(text),
            _ if is_plain => resolve(text),
            _ => text.into(),
        };
        let spelling = is_plain.then(|| value.as_text().cloned().unwrap_or_else(|| text.into()));
        let node = Node { value, height: 0 };
        self.remember(anchor, &node);
        self.leaf(node, Slot { look, spelling, ..Slot::default() }, span)
    }

    fn remember(&mut self, anchor: usize, node: &Node) {
        if self.anchor_names.contains_key(&anchor) {
            self.anchors.insert(anchor, node.clone());
        }
    }

    fn leaf(&mut self, node: Node, written: Slot, span: Span) -> Result<()> {
        if !span.is_empty() && !matches!(written.look.style, Style::Literal | Style::Folded) {
            self.last_line = span.end.line();
        }
        let is_key = self.start_member(span);
        if is_key && node.value.is_container() {
            return Err(unsupported_key(span));
        }
        match (self.frames.last_mut(), is_key) {
            (Some(Frame { keys: Some(keys), layout, awaits_value, .. }), true) => {
                keys.push(written.spelling.unwrap_or_else(|| text_of(&node.value)));
                if let Some(slot) = layout.slots.last_mut() {
                    (slot.has_plain_key, slot.key_look) = (written.look.style == Style::Plain, written.look);
                }
                *awaits_value = true;
                Ok(())
            }
            _ => self.end_member(node, written, span),
        }
    }

    /// Gives what starts here a slot, unless its key has one. Says whether it is a key.
    fn start_member(&mut self, span: Span) -> bool {
        if self.frames.last().is_none_or(|frame| frame.awaits_value) {
            return false;
        }
        let head_comment = self.take_comments(self.comments.len(), span.start.line());
        let Some(frame) = self.frames.last_mut() else { return false };
        frame.layout.slots.push(Slot { head_comment, ..Slot::default() });
        frame.keys.is_some()
    }

    fn end_member(&mut self, Node { value, height }: Node, written: Slot, span: Span) -> Result<()> {
        if height > MOST_HEIGHT {
            return Err(at_line(span.start.line(), "nesting is too deep"));
        }
        let fill = |slot: &mut Slot| {
            slot.hold(&value);
            (slot.look, slot.spelling) = (written.look, written.spelling);
            if written.alias.is_some() {
                (slot.alias, slot.original) = (written.alias, value.clone());
            }
        };
        let Some(frame) = self.frames.last_mut() else {
            let mut slot = Slot::default();
            fill(&mut slot);
            let comments = self.take_comments(self.comments.len(), 0);
            let preamble = comments.iter().map(|line| format!("{line}\n")).collect::<String>().into();
            self.documents.push(Document { value, slot, preamble });
            return Ok(());
        };
        if let Some(slot) = frame.layout.slots.last_mut() {
            fill(slot);
        }
        frame.values.push(value);
        (frame.awaits_value, frame.height) = (false, frame.height.max(height + 1));
        Ok(())
    }

    fn open(
        &mut self,
        keys: Option<Vec<Text>>,
        style: StructureStyle,
        tag: Option<&Tag>,
        anchor: usize,
        span: Span,
    ) -> Result<()> {
        if self.start_member(span) {
            return Err(unsupported_key(span));
        }
        let style = if style == StructureStyle::Flow { Style::Flow } else { Style::Plain };
        let layout = Layout { look: self.look(style, tag, anchor), ..Layout::default() };
        if self.frames.is_empty() && self.documents.is_empty() {
            let lines = preamble(self.source).lines().count();
            self.comments.retain(|comment| comment.line > lines);
        }
        let column = self.column_of(span, keys.is_none() && style == Style::Plain);
        self.frames.push(Frame { values: Vec::new(), keys, layout, awaits_value: false, anchor, column, height: 0 });
        Ok(())
    }

    /// A sequence under a key starts at its first dash, though the parser may place it after that.
    fn column_of(&mut self, span: Span, is_block_sequence: bool) -> usize {
        if !(is_block_sequence && self.frames.last().is_some_and(|outer| outer.awaits_value)) {
            return span.start.col();
        }
        let (index, offset) = self.reached;
        let skipped = self.source[offset..].chars().take(span.start.index().saturating_sub(index));
        self.reached = skipped.fold((index, offset), |(index, offset), next| (index + 1, offset + next.len_utf8()));
        let line = self.source[..self.reached.1].rsplit('\n').next().unwrap_or_default();
        line.bytes().take_while(|byte| *byte == b' ').count()
    }

    fn close(&mut self, budget: &Budget, span: Span) -> Result<()> {
        let Some(Frame { values, keys, mut layout, anchor, height, .. }) = self.frames.pop() else { return Ok(()) };
        let style = if values.is_empty() { Style::Plain } else { layout.look.style };
        if layout.look.style == Style::Flow {
            self.last_line = span.end.line();
        }
        let is_inside = |comment: &&Comment| self.frames.last().is_none_or(|outer| comment.column > outer.column);
        if !values.is_empty() || self.frames.is_empty() {
            layout.foot_comment = self.take_comments(self.comments.iter().take_while(is_inside).count(), 0);
        }
        layout.look.style = style;
        let look = Look { tag: None, ..layout.look.clone() };
        let value = match keys {
            Some(keys) => mapping(budget, keys, values, layout)?,
            None => layout.attach(values.into()),
        };
        let node = Node { value, height };
        self.remember(anchor, &node);
        self.end_member(node, Slot { look, ..Slot::default() }, span)
    }

    fn finish(mut self) -> Vec<Document> {
        let mut trailing = self.take_comments(self.comments.len(), 0);
        if self.documents.is_empty() {
            self.documents.push(Document {
                slot: Slot { spelling: Some(Text::default()), ..Slot::default() },
                ..Document::default()
            });
        }
        if let Some(layout) = self.documents.last_mut().and_then(|last| Layout::of_mut(&mut last.value)) {
            layout.foot_comment.append(&mut trailing);
        }
        if let Some(first) = self.documents.first_mut() {
            let text = preamble(self.source).lines().flat_map(|line| [line, "\n"]).collect::<String>().into();
            *Layout::of_mut(&mut first.value).map_or(&mut first.preamble, |layout| &mut layout.preamble) = text;
        }
        self.documents
    }
}

/// The comments, directives, empty lines and first document marker that a file starts with.
fn preamble(source: &str) -> &str {
    let mut markers = 0;
    let is_preamble = |line: &&str| {
        markers += usize::from(line.trim_end() == "---");
        line.trim_end() == "---" && markers == 1 || line.trim_start().starts_with(['#', '%']) || line.trim().is_empty()
    };
    &source[..source.split_inclusive('\n').take_while(is_preamble).map(str::len).sum()]
}

fn unsupported_key(span: Span) -> Exception {
    at_line(span.start.line(), "a key that is a mapping or a sequence is not supported")
}

fn style_of(style: ScalarStyle) -> Style {
    match style {
        ScalarStyle::SingleQuoted { .. } => Style::Single,
        ScalarStyle::DoubleQuoted { .. } => Style::Double,
        ScalarStyle::Literal { .. } => Style::Literal,
        ScalarStyle::Folded { .. } => Style::Folded,
        _ => Style::Plain,
    }
}

/// The entries that a merge key brings in stand where it stood, unless the mapping has the key itself.
fn mapping(budget: &Budget, keys: Vec<Text>, values: Vec<Value>, mut layout: Layout) -> Result<Value> {
    let mut object = Object::default();
    for ((key, value), slot) in keys.into_iter().zip(values).zip(std::mem::take(&mut layout.slots)) {
        budget.poll()?;
        let sources = value.as_array().unwrap_or(std::slice::from_ref(&value));
        if *key != *b"<<" || !slot.has_plain_key || sources.iter().any(|source| source.as_object().is_none()) {
            if layout.field(&key).is_some_and(|slot| slot.is_inherited) {
                object.remove_all(object.position(&key).as_slice());
            }
            *layout.field_mut(&key) = slot;
            object.insert(key, value);
            continue;
        }
        let alias_slots = Layout::of(&value)
            .filter(|_| value.as_array().is_some())
            .map_or(std::slice::from_ref(&slot), |list| &list.slots);
        let aliases: Option<Vec<_>> = alias_slots.iter().map(|slot| slot.alias.clone()).collect();
        let position = object.len();
        for source in sources {
            inherit(budget, source, &mut object, &mut layout)?;
        }
        layout.merge = aliases.map(|aliases| Merge { key, slot, aliases, position });
    }
    Ok(layout.attach(object.into()))
}

fn inherit(budget: &Budget, source: &Value, object: &mut Object, layout: &mut Layout) -> Result<()> {
    for (key, value) in source.as_object().map_or(&[][..], Object::entries) {
        budget.poll()?;
        if object.get(key).is_none() {
            let mut slot = Layout::slot(source, &key.clone().into()).cloned().unwrap_or_default();
            (slot.original, slot.is_inherited, slot.look.anchor) = (value.clone(), true, None);
            *layout.field_mut(key) = slot;
            object.insert(key.clone(), value.clone());
        }
    }
    Ok(())
}
