//! Numbers, escapes, quoting and times as C and GNU write them.

pub mod mode;
pub mod number;
pub mod quote;
pub mod size;
pub mod time;
pub mod version;
