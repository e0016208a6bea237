//! Commits, quotas, and files that cannot be opened as volumes.

use std::fs;

use tenantbox_fs::{Errno, OpenOptions, Quotas, Volume, VolumeError};

use crate::support::{Folder, Session, noise};

fn changes(session: &Session) -> Vec<String> {
    let changes = session.commit().changes;
    changes.iter().map(|change| format!("{:?} {}", change.kind, String::from_utf8_lossy(&change.path))).collect()
}

#[test]
fn a_commit_lists_the_net_changes_of_its_own_call() {
    let session = Session::in_memory();
    let other = Session::on(session.volume.clone());
    session.files.mkdir_all(b"dir/empty").unwrap();
    for path in ["dir/moved", "edited", "passing", "/tmp/outside"] {
        session.write(path, "text").unwrap();
    }
    session.files.unlink(b"passing").unwrap();
    other.write("theirs", "text").unwrap();
    assert_eq!(
        changes(&session),
        ["Created /workspace/dir/empty", "Created /workspace/dir/moved", "Created /workspace/edited"]
    );
    assert_eq!(changes(&other), ["Created /workspace/theirs"]);

    session.files.rmdir(b"dir/empty").unwrap();
    session.write("draft", "new text").unwrap();
    session.files.rename(b"draft", b"edited").unwrap();
    assert_eq!(changes(&session), ["Deleted /workspace/dir/empty", "Modified /workspace/edited"]);
    session.files.rename(b"dir", b"new").unwrap();
    assert_eq!(changes(&session), ["Deleted /workspace/dir/moved", "Created /workspace/new/moved"]);
    assert!(changes(&session).is_empty());
}

#[test]
fn what_a_full_disk_refuses_is_taken_back() {
    let session = Session::in_memory();
    session.write("earlier", "whole").unwrap();
    session.commit();
    let limit_pages = |pages| session.number(&format!("PRAGMA max_page_count = {pages}"));
    limit_pages(40);
    session.write("big", noise(1, 1 << 20)).unwrap();
    let open = session.open("big", OpenOptions::READ).unwrap();
    session.write("earlier", "replaced").unwrap();
    let commit = session.commit();
    assert!(commit.has_lost_changes && commit.changes.is_empty());
    assert_eq!(session.read("big"), Err(Errno::NotFound));
    assert_eq!(session.read("earlier").unwrap(), b"whole");
    drop(open);
    assert!(!session.commit().has_lost_changes);
    assert_eq!(session.files.usage(b".").unwrap().inodes, 2);
}

#[test]
fn a_full_quota_refuses_a_whole_write_and_leaves_the_rest_deletable() {
    let quotas = Quotas { volume_bytes: 100_000, scratch_bytes: 100_000 };
    let session = Session::with(Volume::in_memory().unwrap(), quotas, None);
    for path in ["/workspace/log", "/tmp/log"] {
        let file = session.open(path, OpenOptions::APPEND).unwrap();
        file.write(&noise(1, 90_000)).unwrap();
        assert_eq!(file.write(&noise(2, 20_000)), Err(Errno::NoSpace));
        assert!(session.read(path).unwrap() == noise(1, 90_000));
        drop(file);
        session.files.unlink(path.as_bytes()).unwrap();
        session.write(path, noise(2, 90_000)).unwrap();
        assert!((0..100).any(|number| session.write(&format!("{path}{number}"), "") == Err(Errno::NoSpace)));
    }
}

#[test]
fn holes_and_copies_store_no_bytes() {
    let session = Session::in_memory();
    session.write("original", noise(1, 300_000)).unwrap();
    let original = session.open("original", OpenOptions::READ_WRITE).unwrap();
    original.set_len(1 << 40).unwrap();
    session.commit();
    for path in ["copy", "/tmp/copy"] {
        let copy = session.open(path, OpenOptions::WRITE).unwrap();
        copy.copy_from(&original).unwrap();
        assert_eq!(copy.metadata().unwrap().size, 1 << 40);
    }
    session.commit();
    assert_eq!(session.number("SELECT sum(length(bytes)) FROM chunk_data"), 300_000);
    assert_eq!(original.set_len(u64::MAX), Err(Errno::FileTooLarge));
}

#[test]
fn a_large_write_spills_and_its_chunks_are_reclaimed() {
    let session = Session::in_memory();
    let file = session.open("big", OpenOptions::WRITE).unwrap();
    (0..72).for_each(|seed| file.write(&noise(seed, 1 << 20)).unwrap());
    assert!(session.number("SELECT sum(length) FROM extent") > 60 << 20);
    session.commit();
    drop(file);
    session.files.unlink(b"big").unwrap();
    session.commit();
    session.write("next", "").unwrap();
    session.commit();
    assert_eq!(session.number("SELECT count(*) FROM chunk_data"), 0);
}

#[test]
fn appends_from_several_threads_stay_whole() {
    let volume = Volume::in_memory().unwrap();
    std::thread::scope(|scope| {
        for letter in b'a'..=b'd' {
            let volume = volume.clone();
            scope.spawn(move || {
                let session = Session::on(volume);
                for _ in 0..200 {
                    session.open("log", OpenOptions::APPEND).unwrap().write(&[letter; 100]).unwrap();
                    session.commit();
                }
            });
        }
    });
    let log = Session::on(volume).read("log").unwrap();
    assert_eq!(log.len(), 80_000);
    assert!(log.chunks(100).all(|record| record == [record[0]; 100]));
}

#[test]
fn a_file_that_was_open_without_a_name_is_gone_after_a_restart() {
    let folder = Folder::new("orphan");
    let session = Session::on(folder.open());
    let file = session.open("nameless", OpenOptions::WRITE).unwrap();
    file.write(&noise(1, 100_000)).unwrap();
    session.files.unlink(b"nameless").unwrap();
    session.volume.close().unwrap();
    assert_eq!(file.write(b"late"), Err(Errno::Io));
    let session = Session::on(folder.open());
    session.commit();
    assert_eq!(session.files.usage(b".").unwrap().used_bytes, 0);
    assert_eq!(session.number("SELECT count(*) FROM inode"), 1);
}

#[test]
fn a_volume_has_one_owner_and_leaves_one_file() {
    let folder = Folder::new("locked");
    let volume = folder.open();
    assert!(matches!(Volume::open(&folder.volume_path()), Err(VolumeError::Locked)));
    volume.close().unwrap();
    drop(folder.open());
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 1);
}

#[test]
fn a_foreign_damaged_or_newer_file_is_refused_and_left_untouched() {
    let folder = Folder::new("refused");
    drop(folder.open());
    let path = folder.volume_path();
    let sound = fs::read(&path).unwrap();
    let with_byte = |offset: usize, byte| [&sound[..offset], &[byte], &sound[offset + 1..]].concat();
    let refusal = |content: &[u8]| {
        fs::write(&path, content).unwrap();
        let error = Volume::open(&path).err().unwrap();
        assert!(fs::read(&path).unwrap() == content);
        error
    };
    assert!(matches!(refusal(b"some text"), VolumeError::Foreign));
    assert!(matches!(refusal(&with_byte(68, 0)), VolumeError::Foreign));
    assert!(matches!(refusal(&with_byte(63, 2)), VolumeError::TooNew { found: 2, supported: 1 }));
    assert!(matches!(refusal(&sound[..sound.len() / 2]), VolumeError::Corrupt(_)));
    // The first table's page, which follows the header's and the pointer map.
    assert!(matches!(refusal(&with_byte(2 * 4096, 0xff)), VolumeError::Corrupt(_)));
}

#[test]
fn a_damaged_chunk_is_an_error_and_not_wrong_bytes() {
    let session = Session::in_memory();
    session.write("file", noise(1, 5000)).unwrap();
    session.commit();
    session
        .volume
        .with_database(|database| database.execute("UPDATE chunk_data SET bytes = zeroblob(5000)", ()))
        .unwrap();
    session.volume.sleep();
    assert_eq!(session.read("file"), Err(Errno::Io));
}
