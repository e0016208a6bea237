//! Writes a tree as GitHub's flavour of Markdown.

use bstr::ByteSlice;
use tenantbox_command::{Budget, Result};

use super::text::{Gap, Text, fence, indent, on_one_line};
use super::tree::{Element, Node, is_block};

pub struct Style<'a> {
    pub bullet: &'a [u8],
    pub fence: u8,
    pub rule: &'a [u8],
    pub underlines_headings: bool,
}

pub struct Renderer<'a> {
    pub style: &'a Style<'a>,
    pub budget: &'a Budget,
}

impl Renderer<'_> {
    pub fn content(&self, element: &Element) -> Result<Vec<u8>> {
        Ok(self.text(element)?.bytes)
    }

    fn text(&self, element: &Element) -> Result<Text> {
        let mut text = Text::default();
        self.children(element, &mut text)?;
        Ok(text)
    }

    fn children(&self, parent: &Element, text: &mut Text) -> Result<()> {
        parent.children.iter().try_for_each(|child| self.node(child, parent, text))
    }

    fn node(&self, node: &Node, parent: &Element, text: &mut Text) -> Result<()> {
        match node {
            Node::Text(prose) => text.prose(prose, self.budget),
            Node::Element(element) => self.budget.nest(|| self.element(element, parent, text)),
        }
    }

    fn element(&self, element: &Element, parent: &Element, text: &mut Text) -> Result<()> {
        let budget = self.budget;
        match element.name.as_str() {
            "script" | "style" | "title" | "template" | "noscript" | "iframe" | "svg" | "select" | "textarea" => {}
            "br" => text.gap(Gap::HardBreak),
            "hr" => text.block(Gap::Paragraph, &[self.style.rule], budget)?,
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => self.heading(element, text)?,
            "b" | "strong" => self.emphasis(element, b"**", text)?,
            "i" | "em" => self.emphasis(element, b"_", text)?,
            "s" | "del" | "strike" => self.emphasis(element, b"~~", text)?,
            "code" | "kbd" | "samp" | "tt" => self.code_span(element, text)?,
            "pre" => self.code_block(element, text)?,
            "a" => self.link(element, text)?,
            "img" => self.image(element, text)?,
            "input" if element.attribute("type") == Some(b"checkbox") && parent.name == "li" => {
                text.markup(&[if element.attribute("checked").is_some() { b"[x]" } else { b"[ ]" }], budget)?;
                text.gap(Gap::Space);
            }
            "blockquote" => {
                text.block(Gap::Paragraph, &[&indent(&self.content(element)?, b"> ", b"> ", budget)?], budget)?;
            }
            "ul" | "ol" | "menu" => {
                let gap = if parent.name == "li" { Gap::Line } else { Gap::Paragraph };
                text.block(gap, &[&self.list(element)?], budget)?;
            }
            "table" if !holds_table(element) => self.table(element, text)?,
            name if is_block(name) => {
                text.gap(Gap::Paragraph);
                self.children(element, text)?;
                text.gap(Gap::Paragraph);
            }
            _ => self.children(element, text)?,
        }
        Ok(())
    }

    fn heading(&self, heading: &Element, text: &mut Text) -> Result<()> {
        let title = on_one_line(&self.content(heading)?);
        let level = heading.name.trim_start_matches('h').parse().unwrap_or(1);
        if title.is_empty() {
            Ok(())
        } else if self.style.underlines_headings && level <= 2 {
            let underline = vec![if level == 1 { b'=' } else { b'-' }; title.chars().count()];
            text.block(Gap::Paragraph, &[&title, b"\n", &underline], self.budget)
        } else {
            text.block(Gap::Paragraph, &[&b"#".repeat(level), b" ", &title], self.budget)
        }
    }

    /// White space at the edges goes outside the marks, where Markdown needs it.
    fn surround(&self, inner: &Text, open: &[u8], close: &[u8], text: &mut Text) -> Result<()> {
        text.gap(inner.before);
        if !inner.bytes.is_empty() {
            text.markup(&[open, &inner.bytes, close], self.budget)?;
        }
        text.gap(inner.after);
        Ok(())
    }

    fn emphasis(&self, element: &Element, mark: &[u8], text: &mut Text) -> Result<()> {
        let inner = self.text(element)?;
        let mark = if inner.has_paragraphs { b"" } else { mark };
        self.surround(&inner, mark, mark, text)
    }

    fn link(&self, link: &Element, text: &mut Text) -> Result<()> {
        let Some(target) = target(link, "href") else { return self.children(link, text) };
        let mut label = self.text(link)?;
        label.bytes = on_one_line(&label.bytes);
        self.surround(&label, b"[", &[b"]", &target[..]].concat(), text)
    }

    fn image(&self, image: &Element, text: &mut Text) -> Result<()> {
        let description = image.attribute("alt").unwrap_or_default();
        let Some(target) = target(image, "src") else { return text.prose(description, self.budget) };
        let mut label = Text::default();
        label.prose(description, self.budget)?;
        text.markup(&[b"![", &label.bytes, b"]", &target], self.budget)
    }

    fn code_span(&self, element: &Element, text: &mut Text) -> Result<()> {
        let code = on_one_line(&self.verbatim(element)?);
        if code.is_empty() {
            return Ok(());
        }
        let fence = fence(&code, b'`', 1);
        let padding: &[u8] = if code.starts_with(b"`") || code.ends_with(b"`") { b" " } else { b"" };
        text.markup(&[&fence, padding, &code, padding, &fence], self.budget)
    }

    fn code_block(&self, pre: &Element, text: &mut Text) -> Result<()> {
        let code = self.verbatim(pre)?;
        let code = code.strip_prefix(b"\n").unwrap_or(&code).trim_ascii_end();
        let classes = pre.elements().take(1).chain([pre]).filter_map(|element| element.attribute("class"));
        let language = classes.flat_map(<[u8]>::fields).find_map(|class| class.strip_prefix(b"language-"));
        let fence = fence(code, self.style.fence, 3);
        text.block(Gap::Paragraph, &[&fence, language.unwrap_or_default(), b"\n", code, b"\n", &fence], self.budget)
    }

    fn verbatim(&self, element: &Element) -> Result<Vec<u8>> {
        let mut text = Text::default();
        for child in &element.children {
            match child {
                Node::Text(piece) => text.markup(&[piece], self.budget)?,
                Node::Element(child) if matches!(&*child.name, "script" | "style") => {}
                Node::Element(child) if child.name == "br" => text.markup(&[b"\n"], self.budget)?,
                Node::Element(child) => text.markup(&[&self.budget.nest(|| self.verbatim(child))?], self.budget)?,
            }
        }
        Ok(text.bytes)
    }

    fn list(&self, list: &Element) -> Result<Vec<u8>> {
        let start = list.attribute("start").and_then(|start| start.to_str().ok()?.parse().ok());
        let mut number: u32 = start.unwrap_or(1);
        let (mut items, mut margin) = (Text::default(), Vec::new());
        for child in &list.children {
            let mut content = Text::default();
            self.node(child, list, &mut content)?;
            // What stands between items, such as a list put straight in a list, belongs to the item before it.
            let mut marker = margin.clone();
            if matches!(child, Node::Element(item) if item.name == "li") {
                marker =
                    if list.name == "ol" { format!("{number}. ").into() } else { [self.style.bullet, b" "].concat() };
                (margin, number) = (vec![b' '; marker.len()], number.saturating_add(1));
            }
            if !content.bytes.is_empty() {
                items.block(Gap::Line, &[&indent(&content.bytes, &marker, &margin, self.budget)?], self.budget)?;
            }
        }
        Ok(items.bytes)
    }

    /// Markdown's tables need a header, so the first row is one.
    fn table(&self, table: &Element, text: &mut Text) -> Result<()> {
        for caption in table.elements().filter(|element| element.name == "caption") {
            self.element(caption, table, text)?;
        }
        let parts = table.elements().flat_map(|part| std::iter::once(part).chain(part.elements()));
        let rows = parts.filter(|part| part.name == "tr").map(|row| self.cells(row)).collect::<Result<Vec<_>>>()?;
        let Some(width) = rows.iter().map(Vec::len).max().filter(|&width| width > 0) else {
            return self.children(table, text);
        };
        text.gap(Gap::Paragraph);
        for (index, row) in rows.iter().enumerate() {
            let padding = b"  |".repeat(width - row.len());
            text.block(Gap::Line, &[b"| ", &bstr::join(" | ", row), b" |", &padding], self.budget)?;
            if index == 0 {
                text.block(Gap::Line, &[b"|", &b" --- |".repeat(width)], self.budget)?;
            }
        }
        text.gap(Gap::Paragraph);
        Ok(())
    }

    fn cells(&self, row: &Element) -> Result<Vec<Vec<u8>>> {
        let mut cells = Vec::new();
        for cell in row.elements().filter(|cell| matches!(&*cell.name, "td" | "th")) {
            let span = cell.attribute("colspan").and_then(|span| span.to_str().ok()?.parse::<u8>().ok());
            let span = usize::from(span.unwrap_or(1).max(1));
            self.budget.grow(&mut cells, span)?;
            cells.push(on_one_line(&self.content(cell)?).replace("|", "\\|"));
            cells.resize(cells.len() + span - 1, Vec::new());
        }
        Ok(cells)
    }
}

/// Such a table lays out a page, and its cells read better as paragraphs.
fn holds_table(element: &Element) -> bool {
    element.elements().any(|child| child.name == "table" || holds_table(child))
}

/// `(URL "title")`. Scripts and embedded data are of no use to a reader.
fn target(element: &Element, attribute: &str) -> Option<Vec<u8>> {
    let url = on_one_line(element.attribute(attribute)?);
    if url.is_empty() || url.starts_with(b"data:") || url.starts_with(b"javascript:") {
        return None;
    }
    let url = url.replace(" ", "%20").replace("(", "\\(").replace(")", "\\)");
    let title = element.attribute("title").map(on_one_line).filter(|title| !title.is_empty());
    let title = title.map(|title| [b" \"", &title.replace("\"", "\\\"")[..], b"\""].concat()).unwrap_or_default();
    Some([b"(", &url[..], &title, b")"].concat())
}
