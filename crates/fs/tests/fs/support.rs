use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use tenantbox_fs::Errno::PermissionDenied;
use tenantbox_fs::{
    Call, Commit, File, FileKind, Files, Guard, Mounts, OpenOptions, Opened, Programs, Protection, Quotas, Result,
    TreeChange, Volume, path,
};

pub const ROOMY: Quotas = Quotas { volume_bytes: 1 << 30, scratch_bytes: 1 << 30 };

/// A folder on the host that is removed with this value.
pub struct Folder(pub PathBuf);

impl Folder {
    pub fn new(name: &str) -> Self {
        let path = std::env::temp_dir().join(format!("tenantbox-fs-{}-{name}", std::process::id()));
        std::fs::create_dir_all(&path).unwrap();
        Self(path)
    }

    pub fn volume_path(&self) -> PathBuf {
        self.0.join("tenant.db")
    }

    pub fn open(&self) -> Volume {
        Volume::open(&self.volume_path()).unwrap()
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        _ = std::fs::remove_dir_all(&self.0);
    }
}

/// Protects `.aws/credentials`, refuses all else that it is asked, and keeps the paths.
#[derive(Default)]
pub struct Recorder(pub RefCell<Vec<String>>);

impl Guard for Recorder {
    fn protection(&self, path: &[u8]) -> Protection {
        match path {
            b"/workspace/exempt" => Protection::Exempt,
            _ if path.ends_with(b"/.aws/credentials") => Protection::Protected,
            _ => Protection::Unlisted,
        }
    }

    fn block_read(&self, path: &[u8]) {
        self.0.borrow_mut().push(String::from_utf8_lossy(path).into());
    }

    fn check_device_write(&self, path: &[u8]) -> Result<()> {
        self.block_read(path);
        Err(PermissionDenied)
    }

    fn check_tree_change(&self, path: &[u8], _: TreeChange) -> Result<()> {
        self.check_device_write(path)
    }
}

pub struct Session {
    pub volume: Volume,
    pub files: Files,
    pub call: Call,
}

impl Session {
    pub fn in_memory() -> Self {
        Self::on(Volume::in_memory().unwrap())
    }

    pub fn on(volume: Volume) -> Self {
        Self::with(volume, ROOMY, Some(Rc::new(Recorder::default())))
    }

    pub fn with(volume: Volume, quotas: Quotas, guard: Option<Rc<dyn Guard>>) -> Self {
        let programs = Programs::new([(b"ls".to_vec(), "a program".into())]);
        let call = Call::default();
        Self { files: Files::new(&Mounts::new(&volume, &programs, quotas), &call, guard), volume, call }
    }

    pub fn open(&self, path: &str, options: OpenOptions) -> Result<File> {
        match self.files.open(path.as_bytes(), options)? {
            Opened::File(file) => Ok(file),
            Opened::Device(device) => panic!("{path} is {device:?}"),
        }
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> Result<()> {
        self.open(path, OpenOptions::WRITE)?.write(content.as_ref())
    }

    pub fn read(&self, path: &str) -> Result<Vec<u8>> {
        read_rest(&self.open(path, OpenOptions::READ)?)
    }

    pub fn commit(&self) -> Commit {
        self.volume.commit(&self.call, |_, _| Ok(())).unwrap().0
    }

    pub fn number(&self, sql: &str) -> i64 {
        self.volume.with_database(|database| database.query_row(sql, (), |row| row.get(0))).unwrap()
    }

    /// Everything under `root` by its relative path, with its kind, mode, links and a hash of its content.
    pub fn listing(&self, root: &str) -> BTreeMap<String, String> {
        let mut listing = BTreeMap::new();
        let mut waiting = vec![root.as_bytes().to_vec()];
        while let Some(directory) = waiting.pop() {
            for entry in self.files.read_dir(&directory).unwrap() {
                let path = String::from_utf8(path::join(&directory, &entry.name)).unwrap();
                let metadata = self.files.lstat(path.as_bytes()).unwrap();
                assert_eq!(entry.kind, metadata.kind);
                let content = match entry.kind {
                    FileKind::File => self.read(&path).unwrap(),
                    FileKind::Symlink => self.files.read_link(path.as_bytes()).unwrap(),
                    _ => Vec::new(),
                };
                let facts = (metadata.kind, metadata.mode, metadata.links, metadata.size, blake3::hash(&content));
                listing.insert(path[root.len()..].to_owned(), format!("{facts:?}"));
                waiting.extend(metadata.is_dir().then(|| path.into_bytes()));
            }
        }
        listing
    }
}

pub fn read_rest(file: &File) -> Result<Vec<u8>> {
    let mut all = Vec::new();
    loop {
        match file.read_chunk()? {
            chunk if chunk.is_empty() => return Ok(all),
            chunk => all.extend_from_slice(&chunk),
        }
    }
}

/// Bytes that no other seed gives, so that they share no chunk.
pub fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    blake3::Hasher::new().update(&seed.to_le_bytes()).finalize_xof().fill(&mut bytes);
    bytes
}
