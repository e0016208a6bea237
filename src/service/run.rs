//! One run of the service, and what it hands on to the next.
//!
//! A request can meet its connection just as the service closes it, and its client then cannot tell whether it has run.
//! So a service that has drained leaves its idempotency keys in a file, by which the next one can tell. A crash leaves
//! none, and the run after it has a new secret, so it knows the earlier leases for strangers.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Instant;
use std::{fs, io};

use super::ledger::KEY_LIFETIME;
use super::random_name;
use crate::error::Result;
use crate::sync::lock;

/// A hash that no client can foresee, so that a long key costs no more than a short one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key([u8; 8]);

type Secret = [u8; 32];
/// For how many more seconds of service each is remembered.
type Inherited = HashMap<Key, u64>;

pub struct Run {
    secret: Secret,
    lease_prefix: String,
    file: PathBuf,
    started: Instant,
    inherited: Mutex<Inherited>,
}

impl Run {
    pub fn begin(data_dir: &str) -> Result<Self> {
        let file = Path::new(data_dir).join("last-run");
        // A file that stayed would vouch for this run too, even if it crashed.
        let last = fs::read(&file).ok().filter(|_| fs::remove_file(&file).is_ok()).and_then(|content| decode(&content));
        let (secret, inherited) = match last {
            Some(last) => last,
            None => (blake3::hash(random_name()?.as_bytes()).into(), Inherited::new()),
        };
        let lease_prefix = blake3::hash(&secret).to_hex()[..16].into();
        Ok(Self { secret, lease_prefix, file, started: Instant::now(), inherited: Mutex::new(inherited) })
    }

    pub fn key(&self, tenant_id: &str, text: &[u8]) -> Key {
        let (mut hasher, mut key) = (blake3::Hasher::new_keyed(&self.secret), [0; 8]);
        hasher.update(&tenant_id.len().to_le_bytes()).update(tenant_id.as_bytes()).update(text);
        hasher.finalize_xof().fill(&mut key);
        Key(key)
    }

    pub fn new_lease(&self) -> Result<String> {
        Ok(self.lease_prefix.clone() + &random_name()?)
    }

    /// Whether a request that had run under this lease would be known by its key.
    pub fn knows_keys_of(&self, lease: &str) -> bool {
        lease.starts_with(&self.lease_prefix)
    }

    pub fn has_inherited(&self, key: Key) -> bool {
        lock(&self.inherited).contains_key(&key)
    }

    pub fn sweep(&self) {
        if self.started.elapsed() > KEY_LIFETIME {
            *lock(&self.inherited) = Inherited::new();
        }
    }

    /// No call may start after this.
    pub fn hand_on(&self, own: impl Iterator<Item = Key>) -> io::Result<()> {
        let (inherited, age) = (lock(&self.inherited), self.started.elapsed().as_secs());
        let older = inherited.iter().filter_map(|(key, seconds)| Some((*key, seconds.checked_sub(age)?)));
        let mut content = self.secret.to_vec();
        for (key, seconds) in older.chain(own.map(|key| (key, KEY_LIFETIME.as_secs()))) {
            content.extend([key.0, seconds.to_le_bytes()].as_flattened());
        }
        fs::write(&self.file, [blake3::hash(&content).as_bytes(), &content[..]].concat())
    }
}

/// A file that was cut short would deny calls that have run, so it starts with a hash of the rest.
fn decode(file: &[u8]) -> Option<(Secret, Inherited)> {
    let (_, content) = file.split_first_chunk::<32>().filter(|(hash, content)| blake3::hash(content) == **hash)?;
    let (secret, words) = content.split_first_chunk()?;
    let entries = words.as_chunks::<8>().0.as_chunks::<2>().0;
    Some((*secret, entries.iter().map(|[key, seconds]| (Key(*key), u64::from_le_bytes(*seconds))).collect()))
}
