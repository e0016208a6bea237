//! The `python3` command.
