//! The `js-exec` command.
