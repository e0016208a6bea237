//! Adds up what a tree of processes holds, for a host that may not make a cgroup.

use std::fs;
use std::path::Path;

pub fn is_possible() -> bool {
    Path::new("/proc/thread-self/children").exists()
}

/// The processes below `root` that must go for the rest to fit. They are the largest, as the kernel would choose.
pub fn largest_over(limit: u64, root: u32) -> Vec<u32> {
    let processes = tenantbox_relay::descendants(root);
    if processes.iter().map(|&id| resident_bytes(id)).sum::<u64>() <= limit {
        return Vec::new();
    }
    // That counted a page once for each process that shares it. This is exact, and slow.
    let mut sizes: Vec<_> =
        processes.iter().map(|&id| (own_bytes(id).unwrap_or_else(|| resident_bytes(id)), id)).collect();
    sizes.sort_unstable();
    let totals = sizes.into_iter().scan(0, |total, (bytes, id)| {
        *total += bytes;
        Some((*total, id))
    });
    totals.filter(|&(total, _)| total > limit).map(|(_, id)| id).collect()
}

/// Any thread will do, but the first shows nothing once it has ended.
fn resident_bytes(process: u32) -> u64 {
    let mut threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    threads.find_map(|thread| sum(&thread.path().join("status"), ["RssAnon:", "RssShmem:", "VmSwap:"])).unwrap_or(0)
}

fn own_bytes(process: u32) -> Option<u64> {
    sum(Path::new(&format!("/proc/{process}/smaps_rollup")), ["Pss_Anon:", "Pss_Shmem:", "SwapPss:"])
}

fn sum(file: &Path, fields: [&str; 3]) -> Option<u64> {
    // A process chooses its name, which need not be UTF-8.
    let bytes = fs::read(file).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let kibibytes =
        |field| text.lines().find_map(|line| line.strip_prefix(field))?.split_whitespace().next()?.parse::<u64>().ok();
    fields.into_iter().map(kibibytes).sum::<Option<u64>>().map(|kibibytes| kibibytes << 10)
}
