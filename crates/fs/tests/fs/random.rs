//! Seeded edits.

use tenantbox_fs::{OpenOptions, Result};

use crate::support::{Session, noise};

#[derive(Clone)]
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    /// Often at or beside the sizes at which the storage changes.
    pub fn size(&mut self) -> usize {
        [0, 30, 899, 5000, 65535, 131071, 150_000][self.below(7)] + self.below(3)
    }

    pub fn bytes(&mut self) -> Vec<u8> {
        noise(self.below(4) as u64, self.size())
    }

    fn path(&mut self) -> String {
        let names: Vec<_> = (0..=self.below(2)).map(|_| ["a", "b", "c", "d"][self.below(4)]).collect();
        names.join("/")
    }
}

pub fn random_edit(session: &Session, root: &str, random: &mut Random) -> Result<()> {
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
