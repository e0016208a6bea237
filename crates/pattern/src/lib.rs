//! Globs and regular expressions over bytes.
//!
//! Both are cheap to compile, since scripts build them inside loops, and both poll the call's budget as they match.

mod class;
mod glob;
mod ignore;
mod regex;
mod text;

pub use glob::{Glob, GlobOptions};
pub use ignore::IgnoreRules;
pub use regex::{Captures, Extent, Regex, RegexError, RegexOptions, Syntax};
