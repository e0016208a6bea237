use std::rc::Rc;

use tenantbox_fs::Errno::PermissionDenied;
use tenantbox_fs::{OpenOptions, TreeChange, Volume};

use crate::support::{Folder, ROOMY, Recorder, Session};

fn guarded(volume: Volume) -> (Session, Rc<Recorder>) {
    let guard = Rc::new(Recorder::default());
    let session = Session::with(volume, ROOMY, Some(guard.clone()));
    session.files.mkdir_all(b"home/.aws").unwrap();
    session.write("home/.aws/credentials", "key").unwrap();
    (session, guard)
}

#[test]
fn the_guard_sees_resolved_paths() {
    let (session, guard) = guarded(Volume::in_memory().unwrap());
    session.files.symlink(b"home/.aws/credentials", b"key").unwrap();
    session.files.symlink(b"/dev/disk/first", b"disk").unwrap();
    assert_eq!(session.open("key", OpenOptions::READ_IN_WALK).err(), Some(PermissionDenied));
    assert_eq!(session.read("key"), Err(PermissionDenied));
    assert_eq!(session.write("disk", ""), Err(PermissionDenied));
    assert!(session.files.open(b"/dev/null", OpenOptions::WRITE).is_ok());
    assert_eq!(session.files.check_tree_change(b"home/../..", TreeChange::Whole), Err(PermissionDenied));
    assert_eq!(*guard.0.borrow(), ["/workspace/home/.aws/credentials", "/dev/disk/first", "/"]);
}

#[test]
fn protection_outlasts_new_names_and_restarts() {
    let folder = Folder::new("guard");
    guarded(folder.open()).0.files.link(b"home/.aws/credentials", b"linked").unwrap();
    guarded(folder.open()).0.files.unlink(b"home/.aws/credentials").unwrap();
    guarded(folder.open()).0.files.rename(b"home/.aws/credentials", b"renamed").unwrap();
    guarded(folder.open()).0.files.rename(b"home/.aws", b"parent").unwrap();
    let (session, _) = guarded(folder.open());
    for path in ["linked", "renamed", "parent/credentials"] {
        assert_eq!(session.read(path), Err(PermissionDenied), "{path}");
        assert_eq!(Session::with(session.volume.clone(), ROOMY, None).read(path).unwrap(), b"key");
    }
    session.files.rename(b"renamed", b"exempt").unwrap();
    assert_eq!(session.read("exempt").unwrap(), b"key");
}
