//! Paths, permissions and the system's files. The errors are those that Linux gives.

use tenantbox_fs::Errno::*;
use tenantbox_fs::{Device, FileKind, OpenOptions, Opened};

use crate::support::{ROOMY, Session, read_rest};

/// With `file`, `dir/inner`, and symlinks to both and to nothing.
fn furnished() -> Session {
    let session = Session::in_memory();
    session.write("file", "text").unwrap();
    session.files.mkdir_all(b"dir/inner").unwrap();
    for (target, name) in [("file", "to-file"), ("dir/inner", "to-inner"), ("missing", "dangling"), ("loop", "loop")] {
        session.files.symlink(target.as_bytes(), name.as_bytes()).unwrap();
    }
    session
}

#[test]
fn paths_resolve_through_symlinks_and_mounts() {
    let Session { files, .. } = furnished();
    files.symlink(b"/workspace/to-inner", b"/tmp/back").unwrap();
    files.symlink(b"/", b"root").unwrap();
    for (path, expected) in [
        ("to-inner/..", Ok("/workspace/dir")),
        ("/tmp/back/../../file", Ok("/workspace/file")),
        ("../../..//bin/./ls", Ok("/usr/bin/ls")),
        ("root", Ok("/")),
        ("root/tmp/", Ok("/tmp")),
        ("file/", Err(NotDirectory)),
        ("to-file/", Err(NotDirectory)),
        ("file/..", Err(NotDirectory)),
        ("missing/..", Err(NotFound)),
        ("dangling", Err(NotFound)),
        ("", Err(NotFound)),
        ("loop", Err(SymlinkLoop)),
        (&"n".repeat(256), Err(NameTooLong)),
        (&"./".repeat(2048), Err(NameTooLong)),
    ] {
        assert_eq!(files.realpath(path.as_bytes()), expected.map(Vec::from), "{path}");
    }
    assert!(files.lstat(b"to-inner").unwrap().is_symlink());
    assert!(files.lstat(b"to-inner/").unwrap().is_dir());
}

#[test]
fn changes_to_names_fail_as_on_linux() {
    let session = furnished();
    let files = &session.files;
    assert_eq!(files.mkdir(b"dangling", 0o777), Err(Exists));
    assert_eq!(files.mkdir_all(b"file/below"), Err(NotDirectory));
    assert_eq!(files.rmdir(b"dir"), Err(NotEmpty));
    assert_eq!(files.rmdir(b"dir/inner/."), Err(Invalid));
    assert_eq!(files.rmdir(b"to-inner/"), Err(NotDirectory));
    assert_eq!(files.unlink(b"dir"), Err(IsDirectory));
    assert_eq!(files.rename(b"dir", b"dir/inner/self"), Err(Invalid));
    assert_eq!(files.rename(b"dir", b"file"), Err(NotDirectory));
    assert_eq!(files.rename(b"file", b"dir"), Err(IsDirectory));
    assert_eq!(files.rename(b"file", b"new/"), Err(NotDirectory));
    assert_eq!(files.rename(b"file", b"/tmp/file"), Err(CrossDevice));
    assert_eq!(files.link(b"dir", b"twin"), Err(NotPermitted));
    assert_eq!(session.write("new/", ""), Err(IsDirectory));
    assert_eq!(session.read("dir"), Err(IsDirectory));
    assert_eq!(session.open("dangling", OpenOptions::CREATE_NEW).err(), Some(Exists));
    session.write("dangling", "through").unwrap();
    assert_eq!(session.read("missing").unwrap(), b"through");
}

#[test]
fn modes_and_owners_bind_scripts_but_not_the_host() {
    let session = furnished();
    let files = &session.files;
    for path in ["/new", "/etc/passwd", "/usr/bin/ls", "/home/new", "/dev/sda"] {
        assert_eq!(session.write(path, ""), Err(PermissionDenied), "{path}");
    }
    for path in ["/tmp/new", "/var/tmp/new", "/home/user/new"] {
        assert_eq!(session.write(path, ""), Ok(()), "{path}");
    }
    assert_eq!(files.chmod(b"/tmp", 0o700), Err(NotPermitted));
    assert_eq!(files.rmdir(b"/workspace"), Err(PermissionDenied));
    files.chmod(b"file", 0o200).unwrap();
    assert_eq!(session.read("file"), Err(PermissionDenied));
    files.chmod(b"dir", 0o500).unwrap();
    assert_eq!(files.rmdir(b"dir/inner"), Err(PermissionDenied));
    files.chmod(b"dir", 0o600).unwrap();
    assert_eq!(files.stat(b"dir/inner").err(), Some(PermissionDenied));
    assert_eq!(files.read_dir(b"dir").unwrap().len(), 1);

    let host = Session::with(session.volume.clone(), ROOMY, None);
    assert_eq!(host.read("file").unwrap(), b"text");
    assert_eq!(host.files.rmdir(b"dir/inner"), Ok(()));
}

#[test]
fn any_descriptor_has_a_name() {
    let Session { files, .. } = Session::in_memory();
    for (path, number) in [("/dev/stderr", 2), ("/dev/fd/63", 63)] {
        assert_eq!(files.stat(path.as_bytes()).unwrap().kind, FileKind::Fifo);
        let opened = files.open(path.as_bytes(), OpenOptions::WRITE).unwrap();
        assert!(matches!(opened, Opened::Device(device) if device == Device::Descriptor(number)));
    }
    assert_eq!(files.stat(b"/dev/fd/063").err(), Some(NotFound));
    assert_eq!(files.open(b"/dev/tty", OpenOptions::READ).err(), Some(NoDevice));
}

#[test]
fn the_working_directory_follows_a_rename() {
    let mut session = furnished();
    session.files.chdir(b"to-inner").unwrap();
    assert_eq!(session.files.cwd(), b"/workspace/dir/inner");
    session.files.rename(b"/workspace/dir", b"/workspace/moved").unwrap();
    assert_eq!(session.files.realpath(b".").unwrap(), b"/workspace/moved/inner");
    session.files.rmdir(b"../inner").unwrap();
    assert_eq!(session.write("new", ""), Err(NotFound));
}

#[test]
fn nothing_can_be_put_deeper_than_a_path_reaches() {
    let Session { files, .. } = Session::in_memory();
    let deep = "a/".repeat(2000);
    files.mkdir_all(deep.as_bytes()).unwrap();
    assert_eq!(files.rename(b"a", "b".repeat(200).as_bytes()), Err(NameTooLong));
    files.symlink(deep.as_bytes(), b"down").unwrap();
    assert_eq!(files.mkdir(format!("down/{}", "b".repeat(200)).as_bytes(), 0o777), Err(NameTooLong));
}

#[test]
fn an_open_file_outlives_its_name() {
    let session = furnished();
    let file = session.open("file", OpenOptions::READ).unwrap();
    session.files.unlink(b"file").unwrap();
    session.commit();
    session.volume.sleep();
    assert_eq!(read_rest(&file).unwrap(), b"text");
}

#[test]
fn sessions_share_only_the_workspace() {
    let first = furnished();
    first.write("/tmp/own", "").unwrap();
    let second = Session::on(first.volume.clone());
    assert_eq!(second.read("file").unwrap(), b"text");
    assert_eq!(second.read("/tmp/own"), Err(NotFound));
}
