//! Checking the chain.

use serde::Serialize;
use tenantbox_fs::VolumeError;

use super::{Filter, NO_HASH, Source, hash, retention};

#[derive(Serialize, utoipa::ToSchema)]
pub struct Verification {
    ok: bool,
    records: u64,
    head: String,
}

/// `earlier_head` finds what the chain alone cannot: a log that was cut short, or rewritten with new hashes.
pub fn verify(source: &impl Source, earlier_head: Option<&str>) -> Result<Verification, VolumeError> {
    let mut verification = Verification { ok: true, records: 0, head: NO_HASH.into() };
    let mut has_earlier_head = earlier_head.is_none_or(|head| head == NO_HASH);
    let mut last_seq = None;
    loop {
        // A page at a time, so that the tenant's calls can commit, and even prune, in between.
        let (records, pruned_head) = source.read(|database| {
            let records = Filter::page_after(last_seq.unwrap_or(i64::MIN)).select(database)?;
            let gap_end =
                records.first().map(|first| first.seq.saturating_sub(1)).filter(|&seq| seq != last_seq.unwrap_or(0));
            let pruned_head = gap_end.map(|seq| retention::pruned_head(database, seq)).transpose()?.flatten();
            Ok((records, pruned_head))
        })?;
        if records.is_empty() {
            return Ok(Verification { ok: verification.ok && has_earlier_head, ..verification });
        }
        if let Some(head) = pruned_head {
            has_earlier_head |= earlier_head == Some(&head);
            verification.head = head;
        }
        for record in records {
            let expected = hash(&verification.head, record.seq, record.version, &record.entry);
            verification.ok &= expected.is_ok_and(|expected| expected == record.hash);
            has_earlier_head |= earlier_head == Some(&record.hash);
            verification.records += 1;
            verification.head = record.hash;
            last_seq = Some(record.seq);
        }
    }
}
