//! What a program works on: strings, values, arrays and the current record.

mod array;
mod encoding;
mod order;
mod record;
mod splitter;
mod text;
mod value;

pub use array::{ArrayRef, Key};
pub use encoding::{Encoding, Rulers};
pub use record::{Field, Record};
pub use splitter::{Cursor, Splitter};
pub use text::Text;
pub use value::{NumberFormat, Value, parse_number};
