//! Values as YAML, in the way of their layouts.

use tenantbox_command::Budget;

use super::layout::{Layout, Look, Slot, Style};
use super::scalar::{Position, is_ambiguous, text_of, workable_style, write_double_quoted};
use crate::exception::Result;
use crate::value::compare::{descend, equal};
use crate::value::{Object, Text, Value};

#[derive(Clone, Copy)]
pub struct Format {
    pub indent: usize,
    /// Leaves out quotes and brackets wherever it can.
    pub is_pretty: bool,
}

struct Emitter<'a> {
    budget: &'a Budget,
    format: Format,
    out: String,
    /// Those written so far. An alias to any other is written out in full.
    anchors: Object,
    depth: usize,
    blank: &'a Slot,
}

#[derive(Clone, Copy)]
struct Member<'a> {
    key: Option<&'a Text>,
    value: &'a Value,
    slot: &'a Slot,
    /// It stands for the container's merge key.
    merged_aliases: Option<&'a [Text]>,
}

/// One document, with a newline at its end. `slot` is where the value came from.
pub fn emit(budget: &Budget, value: &Value, slot: Option<&Slot>, format: Format) -> Result<String> {
    let blank = &Slot::default();
    let mut emitter = Emitter { budget, format, out: String::new(), anchors: Object::default(), depth: 0, blank };
    let slot = slot.filter(|_| !value.is_container()).unwrap_or(blank);
    emitter.out.push_str(Layout::of(value).map_or("", |layout| layout.preamble.as_str()));
    emitter.block_node(Member { key: None, value, slot, merged_aliases: None }, None)?;
    Ok(emitter.out)
}

impl<'a> Emitter<'a> {
    /// Writes a node that follows its key or its dash at `column`, or starts the document, and ends the line.
    fn block_node(&mut self, member: Member<'a>, column: Option<usize>) -> Result<()> {
        let Member { key, value, slot, .. } = member;
        let members = if self.is_reference(member) { Vec::new() } else { self.members(value) };
        let layout = Layout::of(value).filter(|_| !self.is_reference(member));
        let foot_comment = layout.map_or(&[][..], |layout| &layout.foot_comment);
        let inner = column.map_or(0, |column| if key.is_some() { self.deeper(column) } else { column + 2 });
        let has_comments = members.iter().any(|member| member.slot.has_comments());
        if members.is_empty() || self.look(member).style == Style::Flow && !self.format.is_pretty && !has_comments {
            self.line_node(member, column)?;
        } else {
            let has_properties = self.properties(member);
            let starts_inline = key.is_none() && !has_properties && slot.line_comment.is_none();
            if !starts_inline {
                self.end_line(slot);
            }
            self.descend(|emitter| emitter.block_members(&members, inner, starts_inline && column.is_some()))?;
        }
        self.comments(foot_comment, inner)
    }

    fn block_members(&mut self, members: &[Member<'a>], column: usize, mut follows_dash: bool) -> Result<()> {
        for &member in members {
            if std::mem::take(&mut follows_dash) {
                self.out.push(' ');
            }
            self.comments(&member.slot.head_comment, column)?;
            self.indent(column)?;
            match member.key {
                Some(key) => self.key(key, member, Position::Key)?,
                None => self.out.push('-'),
            }
            self.block_node(member, Some(column))?;
        }
        Ok(())
    }

    /// A node that needs no lines of its own, unless it is a block of text.
    fn line_node(&mut self, member: Member<'a>, column: Option<usize>) -> Result<()> {
        if !self.is_reference(member) && !member.value.is_container() {
            let (text, style) = self.spell(member, Position::Value);
            if matches!(style, Style::Literal | Style::Folded) {
                self.properties(member);
                let inner =
                    column.map_or(self.format.indent, |at| if member.key.is_some() { self.deeper(at) } else { at + 2 });
                return self.block_text(text.as_str(), style, member.slot, inner, inner - column.unwrap_or(0));
            }
        }
        self.flow_node(member, Position::Value)?;
        self.end_line(member.slot);
        Ok(())
    }

    fn flow_node(&mut self, member: Member<'a>, position: Position) -> Result<()> {
        if self.is_reference(member) {
            let aliases = member.merged_aliases.unwrap_or(member.slot.alias.as_slice());
            let list = aliases.iter().map(|alias| format!("*{alias}")).collect::<Vec<_>>().join(", ");
            self.word(&if aliases.len() == 1 { list } else { format!("[{list}]") });
            return Ok(());
        }
        self.properties(member);
        if !member.value.is_container() {
            let (text, style) = self.spell(member, position);
            return self.quoted(text.as_str(), style);
        }
        let is_sequence = member.value.as_array().is_some();
        self.word(if is_sequence { "[" } else { "{" });
        for (position, inner) in self.members(member.value).into_iter().enumerate() {
            self.out.push_str(if position > 0 { "," } else { "" });
            inner.key.map_or(Ok(()), |key| self.key(key, inner, Position::InFlow))?;
            self.descend(|emitter| emitter.flow_node(inner, Position::InFlow))?;
        }
        self.out.push(if is_sequence { ']' } else { '}' });
        Ok(())
    }

    fn descend(&mut self, inside: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.depth += 1;
        let outcome = descend(self.budget, self.depth, "Output", || inside(self));
        self.depth -= 1;
        outcome
    }

    /// Indentation keeps to multiples of its width, although a dash takes two columns.
    fn deeper(&self, column: usize) -> usize {
        (column / self.format.indent + 1) * self.format.indent
    }

    /// What a container shows. A merge key stands for the entries that it brought in, while they are all there.
    fn members(&self, container: &'a Value) -> Vec<Member<'a>> {
        let layout = Layout::of(container);
        let member = |key, value, slot: Option<&'a Slot>| Member {
            key,
            value,
            slot: slot.unwrap_or(self.blank),
            merged_aliases: None,
        };
        if let Some(items) = container.as_array() {
            let slots = layout.map(|layout| layout.align(items)).unwrap_or_default();
            return items
                .iter()
                .zip(slots.into_iter().chain(std::iter::repeat(None)))
                .map(|(item, slot)| member(None, item, slot))
                .collect();
        }
        let Some(object) = container.as_object() else { return Vec::new() };
        let entries = object.entries().iter();
        let mut members: Vec<_> =
            entries.map(|(key, value)| member(Some(key), value, layout.and_then(|layout| layout.field(key)))).collect();
        if let Some(layout) = layout
            && let Some(merge) = &layout.merge
            && merge.aliases.iter().all(|alias| self.anchors.get(alias).is_some())
            && layout.keys.keys().zip(&layout.slots).all(|(key, slot)| !slot.is_inherited || object.get(key).is_some())
        {
            members.retain(|member| !(member.slot.is_inherited && member.slot.holds(member.value)));
            let key = Member {
                merged_aliases: Some(&merge.aliases),
                ..member(Some(&merge.key), container, Some(&merge.slot))
            };
            members.insert(merge.position.min(members.len()), key);
        }
        members
    }

    fn is_reference(&self, Member { value, slot, merged_aliases, .. }: Member) -> bool {
        let is_like = |anchored| slot.holds(value) || equal(self.budget, value, anchored).unwrap_or(false);
        merged_aliases.is_some() || slot.alias.as_ref().and_then(|alias| self.anchors.get(alias)).is_some_and(is_like)
    }

    fn look(&self, member: Member<'a>) -> &'a Look {
        Layout::of(member.value).map_or(&member.slot.look, |layout| &layout.look)
    }

    /// Writes the anchor and the tag, and says whether there was either.
    fn properties(&mut self, member: Member<'a>) -> bool {
        let (look, length) = (self.look(member), self.out.len());
        if let Some(anchor) = if self.depth == 0 { &look.anchor } else { &member.slot.look.anchor } {
            self.word(&format!("&{anchor}"));
            self.anchors.insert(anchor.clone(), member.value.clone());
        }
        let still_fits = |tag: &&Text| {
            !tag.starts_with(b"!!") || member.slot.holds(member.value) || Layout::of(member.value).is_some()
        };
        if let Some(tag) = look.tag.as_ref().filter(still_fits) {
            self.word(tag.as_str());
        }
        self.out.len() > length
    }

    fn spell(&self, Member { value, slot, .. }: Member, position: Position) -> (Text, Style) {
        let is_unchanged = slot.holds(value);
        let spelling = slot
            .spelling
            .as_ref()
            .filter(|spelling| is_unchanged && !(spelling.is_empty() && position == Position::InFlow));
        let text = spelling.cloned().unwrap_or_else(|| text_of(value));
        let wanted = self.wanted_style(&slot.look, &text);
        let style = match value {
            Value::String(_) => string_style(text.as_str(), wanted, spelling.is_some(), position),
            _ if is_unchanged && wanted != Style::Plain => workable_style(text.as_str(), wanted, position),
            _ => Style::Plain,
        };
        (text, style)
    }

    /// Even pretty output keeps the quotes on what YAML 1.1 would read as a boolean.
    fn wanted_style(&self, look: &Look, text: &[u8]) -> Style {
        let is_old_boolean =
            || ["y", "n", "yes", "no", "on", "off"].iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()));
        if look.style == Style::Flow || self.format.is_pretty && !is_old_boolean() { Style::Plain } else { look.style }
    }

    fn key(&mut self, key: &Text, member: Member, position: Position) -> Result<()> {
        let look = &member.slot.key_look;
        if let Some(anchor) = &look.anchor {
            self.word(&format!("&{anchor}"));
        }
        let wanted = self.wanted_style(look, key);
        self.quoted(key.as_str(), string_style(key.as_str(), wanted, member.slot.has_plain_key, position))?;
        self.out.push(':');
        Ok(())
    }

    fn quoted(&mut self, text: &str, style: Style) -> Result<()> {
        self.make_room(text.len() * "\\x00".len())?;
        match style {
            Style::Plain if text.is_empty() => {}
            Style::Plain => self.word(text),
            Style::Single => self.word(&format!("'{}'", text.replace('\'', "''"))),
            _ => {
                self.word("");
                write_double_quoted(text, &mut self.out);
            }
        }
        Ok(())
    }

    /// `step` is how far `column` is from the indentation of what holds the text.
    fn block_text(&mut self, text: &str, style: Style, slot: &Slot, column: usize, step: usize) -> Result<()> {
        let indicator = if style == Style::Literal { '|' } else { '>' };
        let width = if text.starts_with([' ', '\n']) { step.to_string() } else { String::new() };
        let chomping = ["-", "", "+"][(text.len() - text.trim_end_matches('\n').len()).min(2)];
        self.word(&format!("{indicator}{width}{chomping}"));
        self.end_line(slot);
        let mut follows_foldable = false;
        for line in text.split_terminator('\n') {
            self.make_room(line.len())?;
            if !line.is_empty() {
                let is_foldable = style == Style::Folded && !line.starts_with([' ', '\t']);
                if std::mem::replace(&mut follows_foldable, is_foldable) && is_foldable {
                    self.out.push('\n');
                }
                self.indent(column)?;
            }
            self.out.extend([line, "\n"]);
        }
        // As yq does, to no effect.
        self.out.push_str(if follows_foldable && chomping.is_empty() { "\n" } else { "" });
        Ok(())
    }

    fn comments(&mut self, lines: &[Text], column: usize) -> Result<()> {
        for line in lines {
            self.make_room(line.len())?;
            self.indent(if line.is_empty() { 0 } else { column })?;
            self.out.extend([line.as_str(), "\n"]);
        }
        Ok(())
    }

    /// Adds a space first, where one is needed.
    fn word(&mut self, word: &str) {
        if !self.out.is_empty() && !self.out.ends_with(['\n', ' ', '[', '{']) {
            self.out.push(' ');
        }
        self.out.push_str(word);
    }

    fn end_line(&mut self, slot: &Slot) {
        if let Some(comment) = &slot.line_comment {
            self.word(comment.as_str());
        }
        self.out.push('\n');
    }

    /// Does nothing unless a line starts here.
    fn indent(&mut self, column: usize) -> Result<()> {
        self.make_room(column)?;
        if self.out.ends_with('\n') {
            self.out.extend(std::iter::repeat_n(' ', column));
        }
        Ok(())
    }

    /// Aliases that are written out can make the text vastly larger than the value.
    fn make_room(&mut self, bytes: usize) -> Result<()> {
        const FOR_PUNCTUATION: usize = 64;
        self.budget.poll()?;
        if self.out.capacity() - self.out.len() < bytes + FOR_PUNCTUATION {
            self.budget.reserve(bytes.max(self.out.capacity()))?;
            self.out.reserve(bytes + FOR_PUNCTUATION);
        }
        Ok(())
    }
}

/// `was_plain` says that the source had this very text without quotes.
fn string_style(text: &str, wanted: Style, was_plain: bool, position: Position) -> Style {
    let needs_quotes = wanted == Style::Plain && !was_plain && is_ambiguous(text);
    workable_style(text, if needs_quotes { Style::Double } else { wanted }, position)
}
