//! Numbers, escapes, quoting and times as C and GNU write them.

pub mod quote;
