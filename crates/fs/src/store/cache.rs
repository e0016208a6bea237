//! Recently used chunks. One bound covers the whole process, so idle tenants give way to busy ones.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{LazyLock, Mutex};

use foldhash::HashMap;

use crate::block::Block;
use crate::content::ChunkId;
use crate::lock;

const GENERATION_BYTES: usize = 48 << 20;
const BLOCK_FOOTPRINT: usize = 96;

static GENERATIONS: LazyLock<Mutex<Generations>> = LazyLock::new(Mutex::default);
static NEXT_OWNER: AtomicU64 = AtomicU64::new(0);

/// Not the chunk's hash: a quick read would then tell one tenant what another has stored.
type Key = (u64, ChunkId);

/// When the young generation is full, it replaces the old. A use moves a block back to the young.
#[derive(Default)]
struct Generations {
    young: HashMap<Key, Block>,
    young_bytes: usize,
    old: HashMap<Key, Block>,
}

impl Generations {
    fn insert(&mut self, key: Key, block: Block) {
        if self.young_bytes > GENERATION_BYTES {
            self.old = std::mem::take(&mut self.young);
            self.young_bytes = 0;
        }
        self.young_bytes += footprint(&block);
        if let Some(replaced) = self.young.insert(key, block) {
            self.young_bytes -= footprint(&replaced);
        }
    }
}

fn footprint(block: &Block) -> usize {
    BLOCK_FOOTPRINT + block.capacity()
}

/// One volume's share of the cache.
pub(super) struct ChunkCache {
    owner: u64,
}

impl ChunkCache {
    pub fn new() -> Self {
        Self { owner: NEXT_OWNER.fetch_add(1, Ordering::Relaxed) }
    }

    pub fn get(&self, id: ChunkId) -> Option<Block> {
        let (key, mut generations) = ((self.owner, id), lock(&GENERATIONS));
        if let Some(block) = generations.young.get(&key) {
            return Some(block.clone());
        }
        let block = generations.old.remove(&key)?;
        generations.insert(key, block.clone());
        Some(block)
    }

    pub fn insert(&self, id: ChunkId, block: Block) {
        lock(&GENERATIONS).insert((self.owner, id), block);
    }

    pub fn forget(&self, id: ChunkId) {
        let (key, generations) = ((self.owner, id), &mut *lock(&GENERATIONS));
        generations.young_bytes -= generations.young.remove(&key).as_ref().map_or(0, footprint);
        generations.old.remove(&key);
    }

    pub fn clear(&self) {
        let generations = &mut *lock(&GENERATIONS);
        let removed = generations.young.extract_if(|key, _| key.0 == self.owner);
        generations.young_bytes -= removed.map(|(_, block)| footprint(&block)).sum::<usize>();
        generations.old.retain(|key, _| key.0 != self.owner);
    }
}

impl Drop for ChunkCache {
    fn drop(&mut self) {
        self.clear();
    }
}
