//! Snapshots and undo under random edits, checked against listings taken at the time.

use tenantbox_fs::{Call, Rewind};

use crate::random::{Random, random_edit};
use crate::support::{ROOMY, Session};

fn edit(session: &Session, random: &mut Random, count: usize) {
    for _ in 0..count {
        _ = random_edit(session, "/workspace", random);
    }
}

fn rewind(session: &Session, rewind: Rewind) {
    session.volume.rewind(rewind, ROOMY.volume_bytes, |_, _| Ok(())).unwrap();
}

/// Makes so many versions that none of the present history is left. Each has a name that no other has.
fn outlive_history(session: &Session, round: usize) {
    let name = |number: usize| format!("passing-{round}-{number}");
    session.write(&name(0), "").unwrap();
    for number in 0..1101 {
        session.write(&name(number + 1), "").unwrap();
        session.files.unlink(name(number).as_bytes()).unwrap();
        session.commit();
    }
    session.files.unlink(name(1101).as_bytes()).unwrap();
}

fn assert_totals_add_up(session: &Session) {
    let count = |table| format!("(SELECT count(*) FROM {table} WHERE chunk = id)");
    let references = ["extent", "extent_history", "extent_snapshot"].map(count).join(" + ");
    assert_eq!(session.number(&format!("SELECT count(*) FROM chunk WHERE refs = 0 OR refs != {references}")), 0);
    assert_eq!(session.number("SELECT count(*) FROM extent WHERE inode NOT IN (SELECT id FROM inode)"), 0);
    assert_eq!(session.files.usage(b".").unwrap().inodes as i64, session.number("SELECT count(*) FROM inode"));
}

#[test]
fn every_snapshot_survives_pruning_restores_and_the_deletion_of_others() {
    for seed in 0..4 {
        let (session, mut random) = (Session::in_memory(), Random(seed));
        let state = || (session.listing("/workspace"), session.files.usage(b".").unwrap().used_bytes);
        let mut snapshots = vec![(session.volume.snapshot(None).unwrap().id, state())];
        for round in 0..150 {
            let (edits, chosen) = (random.below(12), random.below(snapshots.len()));
            edit(&session, &mut random, edits);
            match random.below(8) {
                _ if round % 50 == 25 => outlive_history(&session, round),
                0..3 => snapshots.push((session.volume.snapshot(None).unwrap().id, state())),
                3 | 4 if snapshots.len() > 1 => session.volume.delete_snapshot(&snapshots.remove(chosen).0).unwrap(),
                5 | 6 => {
                    rewind(&session, Rewind::ToSnapshot(&snapshots[chosen].0));
                    assert_eq!(state(), snapshots[chosen].1, "seed {seed}");
                }
                _ => session.volume.sleep(),
            }
            session.commit();
        }
        assert!(session.number("SELECT count(*) FROM entry_snapshot") < 1000);
        for (id, expected) in snapshots {
            rewind(&session, Rewind::ToSnapshot(&id));
            assert_eq!(state(), expected, "seed {seed}");
            session.volume.delete_snapshot(&id).unwrap();
            assert_totals_add_up(&session);
        }
        assert_eq!(session.number("SELECT count(*) FROM inode_snapshot"), 0);
    }
}

#[test]
fn calls_that_span_versions_are_undone_one_by_one() {
    for seed in 0..20 {
        let (session, mut random) = (Session::in_memory(), Random(seed));
        session.volume.snapshot(None).unwrap();
        let mut calls = Vec::new();
        for _ in 0..40 {
            let before = session.listing("/workspace");
            for _ in 0..3 {
                edit(&session, &mut random, 4);
                session.volume.commit(&Call::default(), |_, _| Ok(())).unwrap();
            }
            calls.extend(
                Some(session.commit())
                    .filter(|commit| !commit.changes.is_empty())
                    .map(|commit| (commit.version, before)),
            );
        }
        for (version, before) in calls.into_iter().rev() {
            rewind(&session, Rewind::Call(version));
            assert_eq!(session.listing("/workspace"), before, "seed {seed}");
        }
        assert_totals_add_up(&session);
    }
}
