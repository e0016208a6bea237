//! Linux's tree of processes. Both the host and the program are compiled with this file.

use std::collections::HashSet;
use std::fs;

/// All the processes below `ancestor`, parents first. On another system there are none.
pub fn descendants(ancestor: u32) -> Vec<u32> {
    let (mut found, mut unvisited, mut seen) = (Vec::new(), vec![ancestor], HashSet::from([ancestor]));
    while let Some(parent) = unvisited.pop() {
        for thread in fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten() {
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            // One whose parent ends during the walk is listed again by the next.
            for child in children.split(' ').filter_map(|id| id.parse().ok()).filter(|&id| seen.insert(id)) {
                found.push(child);
                unvisited.push(child);
            }
        }
    }
    found
}
