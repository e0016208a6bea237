//! `html-to-markdown`.
//!
//! The libraries that do the whole job build a tree with a parser that takes quadratic time on deep nesting, and walk
//! it by recursion. So this takes only a tokenizer, and builds a [`tree`] of bounded depth to [`render`].

mod render;
mod text;
mod tree;

use bstr::ByteSlice;
use tenantbox_command::{Context, Error, Result, Status, Usage};

use self::render::{Renderer, Style};

static USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Convert HTML to Markdown. With no FILE, or when FILE is -, read standard input.",
    &[
        ("-b, --bullet=TEXT", "what starts an item of a list (-)"),
        ("-c, --code=FENCE", "what surrounds a block of code: ``` or ~~~"),
        ("-r, --hr=TEXT", "a horizontal rule (---)"),
        ("--heading-style=STYLE", "atx for # Title, which is the default, or setext for an underline"),
    ],
);

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let style = Style {
        bullet: args.value("-b").unwrap_or(b"-"),
        fence: if args.value("-c").is_some_and(|fence| fence.starts_with(b"~")) { b'~' } else { b'`' },
        rule: args.value("-r").unwrap_or(b"---"),
        underlines_headings: match args.value("--heading-style") {
            None | Some(b"atx") => false,
            Some(b"setext") => true,
            Some(other) => return Err(Error::usage(format_args!("invalid heading style '{}'", other.as_bstr()))),
        },
    };
    context.for_each_input(&args.operands, |context, _, input| {
        let html = input.read_to_end()?;
        let document = tree::parse(html.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&html), context.budget)?;
        let markdown = Renderer { style: &style, budget: context.budget }.content(&document)?;
        if markdown.is_empty() { Ok(()) } else { context.stdout.write_line(&markdown) }
    })?;
    Ok(0)
}
