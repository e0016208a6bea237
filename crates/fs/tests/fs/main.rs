//! One binary for all the tests, since each costs a link.
#![expect(clippy::disallowed_methods, reason = "the tests keep their volumes in a folder on the host")]
#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod guard;
mod history;
mod model;
mod paths;
mod random;
mod support;
mod volume;
