//! Seeded runs of random operations, checked against something simpler.

use std::io::SeekFrom;

use tenantbox_fs::OpenOptions;

use crate::random::{Random, random_edit};
use crate::support::{Folder, Session, read_rest};

/// Makes the same edits in the volume and under `/tmp` of `model`, which is never saved or evicted.
fn edit_both(session: &Session, model: &Session, random: &mut Random, count: usize) {
    for _ in 0..count {
        let expected = random_edit(model, "/tmp", &mut random.clone());
        assert_eq!(random_edit(session, "/workspace", random), expected);
    }
}

fn assert_references_add_up(session: &Session) {
    let miscounted = "SELECT count(*) FROM chunk WHERE refs = 0 OR refs !=
        (SELECT count(*) FROM extent WHERE chunk = id) + (SELECT count(*) FROM extent_history WHERE chunk = id)";
    assert_eq!(session.number(miscounted), 0);
    assert_eq!(session.number("SELECT count(*) FROM extent WHERE inode NOT IN (SELECT id FROM inode)"), 0);
    assert_eq!(session.number("SELECT count(*) FROM inode WHERE id > 1 AND id NOT IN (SELECT inode FROM entry)"), 0);
}

#[test]
fn a_volume_that_is_saved_evicted_and_reopened_equals_a_tree_in_memory() {
    for seed in 0..8 {
        let (folder, model, mut random) = (Folder::new(&format!("model{seed}")), Session::in_memory(), Random(seed));
        let mut session = Session::on(folder.open());
        for _ in 0..80 {
            edit_both(&session, &model, &mut random, 6);
            match random.below(12) {
                0..5 => _ = session.commit(),
                5..8 => session.volume.sleep(),
                8 => assert!(session.volume.commit(&session.call, |database, _| database.execute_batch("?")).is_err()),
                9 => {
                    session.volume.close().unwrap();
                    session = Session::on(folder.open());
                }
                _ => assert_eq!(session.listing("/workspace"), model.listing("/tmp"), "seed {seed}"),
            }
        }
        session.commit();
        assert_references_add_up(&session);
        let used = |session: &Session, path: &[u8]| session.files.usage(path).unwrap().used_bytes;
        assert_eq!(used(&session, b"/workspace"), used(&model, b"/tmp"));
    }
}

#[test]
fn a_file_equals_a_vector_under_writes_and_truncations() {
    let (session, mut random) = (Session::in_memory(), Random(1));
    let (file, mut model) = (session.open("file", OpenOptions::READ_WRITE).unwrap(), Vec::new());
    for _ in 0..1500 {
        match random.below(7) {
            0..3 => {
                let (start, bytes) = (random.size(), random.bytes());
                file.seek(SeekFrom::Start(start as u64)).unwrap();
                file.write(&bytes).unwrap();
                if !bytes.is_empty() {
                    model.resize(model.len().max(start + bytes.len()), 0);
                    model[start..start + bytes.len()].copy_from_slice(&bytes);
                }
            }
            3 | 4 => {
                model.resize(random.size(), 0);
                file.set_len(model.len() as u64).unwrap();
            }
            _ => _ = session.commit(),
        }
        file.seek(SeekFrom::Start(0)).unwrap();
        assert!(read_rest(&file).unwrap() == model);
    }
    drop(file);
    session.commit();
    session.volume.sleep();
    assert!(session.read("file").unwrap() == model);
    assert_references_add_up(&session);
    session.files.unlink(b"file").unwrap();
    assert_eq!(session.files.usage(b".").unwrap().used_bytes, 0);
}
