//! Builds a tree from HTML's tokens, supplying the end tags that HTML lets authors leave out.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use tenantbox_command::{Budget, Result};

/// An element that would lie deeper is left out, and its content kept. This bounds the search for an open element, and
/// the recursion that renders or drops the tree.
const MOST_DEPTH: usize = 128;

pub enum Node {
    Text(Vec<u8>),
    Element(Element),
}

#[derive(Default)]
pub struct Element {
    pub name: String,
    attributes: Vec<(Vec<u8>, Vec<u8>)>,
    pub children: Vec<Node>,
}

impl Element {
    pub fn attribute(&self, name: &str) -> Option<&[u8]> {
        self.attributes.iter().find(|(own, _)| own == name.as_bytes()).map(|(_, value)| &value[..])
    }

    pub fn elements(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().filter_map(|child| match child {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        })
    }
}

pub fn is_block(name: &str) -> bool {
    const BLOCKS: [&str; 42] = [
        "address",
        "article",
        "aside",
        "blockquote",
        "body",
        "caption",
        "center",
        "dd",
        "details",
        "dialog",
        "div",
        "dl",
        "dt",
        "fieldset",
        "figcaption",
        "figure",
        "footer",
        "form",
        "h1",
        "h2",
        "h3",
        "h4",
        "h5",
        "h6",
        "header",
        "hgroup",
        "hr",
        "legend",
        "li",
        "main",
        "menu",
        "nav",
        "ol",
        "p",
        "pre",
        "section",
        "summary",
        "table",
        "td",
        "th",
        "tr",
        "ul",
    ];
    BLOCKS.binary_search(&name).is_ok()
}

fn is_void(name: &str) -> bool {
    matches!(
        name,
        "area"
            | "base"
            | "br"
            | "col"
            | "embed"
            | "hr"
            | "img"
            | "input"
            | "link"
            | "meta"
            | "source"
            | "track"
            | "wbr"
    )
}

/// The open elements that a start tag ends, and those past which it does not look for them.
fn ended_by(name: &str) -> (&'static [&'static str], &'static [&'static str]) {
    match name {
        "li" => (&["li"], &["ul", "ol", "menu", "table"]),
        "dt" | "dd" => (&["dt", "dd"], &["dl", "table"]),
        "td" | "th" => (&["td", "th"], &["table"]),
        "tr" => (&["tr"], &["table"]),
        "thead" | "tbody" | "tfoot" => (&["thead", "tbody", "tfoot", "caption"], &["table"]),
        "a" => (&["a"], &["table"]),
        _ if is_block(name) => (&["p"], &["table", "button"]),
        _ => (&[], &[]),
    }
}

pub fn parse(html: &[u8], budget: &Budget) -> Result<Element> {
    // A single token can be all of the input, and is copied a few times.
    budget.reserve(html.len().saturating_mul(4))?;
    let mut emitter = DefaultEmitter::<()>::default();
    emitter.naively_switch_states(true);
    let mut builder = Builder::default();
    for token in Tokenizer::new_with_emitter(html, emitter).flatten() {
        budget.poll()?;
        budget.grow(&mut builder.innermost().children, 1)?;
        match token {
            Token::StartTag(tag) => builder.start(tag),
            Token::EndTag(tag) => builder.end(&String::from_utf8_lossy(&tag.name)),
            Token::String(text) => builder.innermost().children.push(Node::Text(text.value.0)),
            _ => {}
        }
    }
    builder.close_from(0);
    Ok(builder.root)
}

#[derive(Default)]
struct Builder {
    root: Element,
    open: Vec<Element>,
}

impl Builder {
    fn innermost(&mut self) -> &mut Element {
        self.open.last_mut().unwrap_or(&mut self.root)
    }

    fn start(&mut self, tag: StartTag<()>) {
        let name = String::from_utf8_lossy(&tag.name).into_owned();
        let (ended, barriers) = ended_by(&name);
        self.close(ended, barriers);
        // `/>` closes an element only in SVG and MathML.
        let is_empty = is_void(&name) || tag.self_closing && !is_block(&name);
        // The content of a script must not be taken for text, and cannot nest.
        let has_room = self.open.len() < MOST_DEPTH + usize::from(matches!(&*name, "script" | "style"));
        let attributes = tag.attributes.into_iter().map(|(name, value)| (name.0, value.value.0)).collect();
        let element = Element { name, attributes, children: Vec::new() };
        if is_empty {
            self.innermost().children.push(Node::Element(element));
        } else if has_room {
            self.open.push(element);
        }
    }

    fn end(&mut self, name: &str) {
        self.close(&[name], &["table"]);
    }

    fn close(&mut self, names: &[&str], barriers: &[&str]) {
        let is_in = |list: &[&str], element: &Element| list.contains(&element.name.as_str());
        let nearest = self.open.iter().rposition(|element| is_in(names, element) || is_in(barriers, element));
        if let Some(depth) = nearest.filter(|&depth| is_in(names, &self.open[depth])) {
            self.close_from(depth);
        }
    }

    fn close_from(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some(element) = self.open.pop()
        {
            self.innermost().children.push(Node::Element(element));
        }
    }
}
