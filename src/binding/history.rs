//! A home's methods for snapshots, diffs, undo and forks.
