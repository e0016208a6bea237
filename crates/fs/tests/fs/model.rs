//! Seeded runs of random operations, checked against something simpler.

use std::io::SeekFrom;

use tenantbox_fs::{OpenOptions, Result};

use crate::support::{Folder, Session, noise, read_rest};

#[derive(Clone)]
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    /// Often at or beside the sizes at which the storage changes.
    fn size(&mut self) -> usize {
        [0, 30, 899, 5000, 65535, 131071, 150_000][self.below(7)] + self.below(3)
    }

    fn bytes(&mut self) -> Vec<u8> {
        noise(self.below(4) as u64, self.size())
    }

    fn path(&mut self) -> String {
        let names: Vec<_> = (0..=self.below(2)).map(|_| ["a", "b", "c", "d"][self.below(4)]).collect();
        names.join("/")
    }
}

fn random_edit(session: &Session, root: &str, random: &mut Random) -> Result<()> {
    let (path, other) = (format!("{root}/{}", random.path()), format!("{root}/{}", random.path()));
    let files = &session.files;
    match random.below(12) {
        0 | 1 => files.mkdir(path.as_bytes(), 0o777),
        2 => files.rmdir(path.as_bytes()),
        3 | 4 => files.unlink(path.as_bytes()),
        5 => files.rename(path.as_bytes(), other.as_bytes()),
        6 => files.link(path.as_bytes(), other.as_bytes()),
        7 => files.symlink(random.path().as_bytes(), path.as_bytes()),
        8 => files.chmod(path.as_bytes(), 0o700 + random.below(64) as u32),
        9 => session.write(&path, random.bytes()),
        10 => session.open(&path, OpenOptions::APPEND)?.write(&random.bytes()),
        _ => session.open(&path, OpenOptions::READ_WRITE)?.copy_from(&session.open(&other, OpenOptions::READ)?),
    }
}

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
                5..8 => session.volume.release_memory(),
                8 => assert!(session.volume.commit(&session.call, |database, _| database.execute("?", ())).is_err()),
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
    session.volume.release_memory();
    assert!(session.read("file").unwrap() == model);
    assert_references_add_up(&session);
    session.files.unlink(b"file").unwrap();
    assert_eq!(session.files.usage(b".").unwrap().used_bytes, 0);
}

/// Takes the live tables back by one version, as `docs/volume.md` describes.
fn rewind(session: &Session, version: u64) {
    let sql = format!(
        "DELETE FROM inode WHERE id IN (SELECT id FROM inode_history WHERE version = {version});
         DELETE FROM entry WHERE (parent, name) IN (SELECT parent, name FROM entry_history WHERE version = {version});
         DELETE FROM extent WHERE (inode, slot) IN (SELECT inode, slot FROM extent_history WHERE version = {version});
         INSERT INTO inode SELECT id, kind, mode, links, protected, size, parent, accessed, modified, changed, created,
           inline FROM inode_history WHERE version = {version} AND kind IS NOT NULL;
         INSERT INTO entry SELECT parent, name, inode, kind FROM entry_history
           WHERE version = {version} AND inode IS NOT NULL;
         INSERT INTO extent SELECT inode, slot, chunk, length FROM extent_history
           WHERE version = {version} AND chunk IS NOT NULL;"
    );
    session.volume.with_database(|database| database.execute_batch(&sql)).unwrap();
    session.volume.release_memory();
}

#[test]
fn the_history_gives_back_every_earlier_tree() {
    let (session, model, mut random) = (Session::in_memory(), Session::in_memory(), Random(2));
    let mut states = std::collections::BTreeMap::new();
    for _ in 0..60 {
        edit_both(&session, &model, &mut random, 8);
        states.insert(session.commit().version, session.listing("/workspace"));
    }
    while let Some((version, listing)) = states.pop_last() {
        assert_eq!(session.listing("/workspace"), listing);
        rewind(&session, version);
    }
}
