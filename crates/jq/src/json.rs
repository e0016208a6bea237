//! JSON text, with jq's extensions and messages.

mod cursor;
mod escapes;
mod events;
mod lexer;
mod parser;
mod printer;

pub use cursor::{Chunks, Cursor};
pub use escapes::unescape;
pub use events::Events;
pub use lexer::RECORD_SEPARATOR;
pub use parser::{Parser, Tree, parse, parse_all};
pub use printer::{Indent, Palette, Style, excerpt, print, to_string, to_text};
