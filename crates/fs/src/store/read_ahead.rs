//! Reads inodes in runs. Files that were made together have neighbouring ids and are mostly walked together, and a
//! query costs far more than a row.

use foldhash::HashMap;
use rusqlite::Result;

use super::{Database, rows};
use crate::node::{Node, NodeId};

const RUN_LENGTH: NodeId = 32;
const MOST_RUNS: usize = 32;

/// Has only stored rows, so it must be cleared when they change.
#[derive(Default)]
pub(super) struct ReadAhead {
    /// By their first id. One inode is no sign of a walk, so a run is read only at the second.
    runs: HashMap<NodeId, Option<Vec<(NodeId, Node)>>>,
}

impl ReadAhead {
    pub fn take(&mut self, database: &Database, id: NodeId) -> Result<Option<Node>> {
        let first = id - id.rem_euclid(RUN_LENGTH);
        let Some(run) = self.runs.get_mut(&first) else {
            if self.runs.len() >= MOST_RUNS {
                self.runs.clear();
            }
            self.runs.insert(first, None);
            return rows::read_node(database, id);
        };
        // Damage to a neighbour must not fail this inode.
        let read = || rows::read_nodes(database, first, first.saturating_add(RUN_LENGTH)).unwrap_or_default();
        let run = run.get_or_insert_with(read);
        match run.iter().position(|&(other, _)| other == id) {
            Some(index) => Ok(Some(run.swap_remove(index).1)),
            None => rows::read_node(database, id),
        }
    }
}
