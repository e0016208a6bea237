//! Snapshots, diffs, undo and forks.
