//! A tenant's calls by their idempotency keys, so that none runs twice.
//!
//! An answer is kept for a while, as memory allows. Its key is remembered for longer, and a retry that comes too late
//! for the answer is refused.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::call::Call;
use super::meter::{Charge, Meter};
use super::refusal::{Answer, Refusal};
use super::run::Key;
use crate::error::Code;
use crate::sync::lock;

const ANSWER_LIFETIME: Duration = Duration::from_secs(60);
/// At least. It is twice as long at most.
pub const KEY_LIFETIME: Duration = Duration::from_secs(600);
const KEPT_BYTES: u64 = 32 << 20;
/// What a call costs beside its answer.
const CALL_BYTES: u64 = 1024;

pub struct Ledger {
    kept: Arc<Meter>,
    pages: Mutex<Pages>,
}

#[derive(Default)]
struct Pages {
    calls: HashMap<Key, Arc<Call>>,
    /// Oldest first.
    ended: VecDeque<(Key, Instant, Option<Charge>)>,
    forgotten: Recent,
    /// An abort travels on another connection, and can overtake its call.
    aborted_early: Recent,
}

impl Ledger {
    pub fn new(total_kept: &Arc<Meter>) -> Self {
        Self { kept: Meter::new(KEPT_BYTES, Some(total_kept)), pages: Mutex::default() }
    }

    /// Of all the calls that it remembers.
    pub fn keys(&self) -> Vec<Key> {
        let Pages { calls, forgotten, .. } = &*lock(&self.pages);
        calls.keys().chain(&forgotten.young).chain(&forgotten.old).copied().collect()
    }

    /// The earlier call of which a request is a retry.
    pub fn earlier(&self, key: Key, fingerprint: &blake3::Hash) -> Answer<Option<Arc<Call>>> {
        lock(&self.pages).earlier(key, fingerprint)
    }

    /// Gives the earlier call instead, if a retry has come in since [`earlier`](Self::earlier) was asked.
    pub fn enter(&self, key: Key, fingerprint: &blake3::Hash, call: &Arc<Call>) -> Answer<Option<Arc<Call>>> {
        let mut pages = lock(&self.pages);
        let earlier = pages.earlier(key, fingerprint)?;
        if earlier.is_none() {
            pages.calls.insert(key, call.clone());
            if pages.aborted_early.contains(key) {
                call.interrupt.abort();
            }
        }
        Ok(earlier)
    }

    /// Makes room for the answer among the tenant's own. The newest is kept whatever its size.
    pub fn note_end(&self, key: Key, answer_bytes: usize) {
        let mut pages = lock(&self.pages);
        let charge = loop {
            let charge = self.kept.charge(answer_bytes as u64 + CALL_BYTES);
            if charge.is_some() || !pages.forget_oldest() {
                break charge;
            }
        };
        pages.ended.push_back((key, Instant::now(), charge));
    }

    pub fn call(&self, key: Key) -> Option<Arc<Call>> {
        lock(&self.pages).calls.get(&key).cloned()
    }

    pub fn abort(&self, key: Key) {
        let mut pages = lock(&self.pages);
        let Some(call) = pages.calls.get(&key).cloned() else { return pages.aborted_early.insert(key) };
        drop(pages);
        call.interrupt.abort();
    }

    pub fn abort_all(&self) {
        let calls = Vec::from_iter(lock(&self.pages).calls.values().cloned());
        calls.iter().for_each(|call| call.interrupt.abort());
    }

    pub fn sweep(&self) {
        let mut pages = lock(&self.pages);
        while pages.ended.front().is_some_and(|(_, ended, _)| ended.elapsed() > ANSWER_LIFETIME) {
            pages.forget_oldest();
        }
        if pages.calls.is_empty() {
            (pages.calls, pages.ended) = Default::default();
        }
        pages.forgotten.age();
        pages.aborted_early.age();
    }

    pub fn is_empty(&self) -> bool {
        let pages = lock(&self.pages);
        pages.calls.is_empty() && pages.forgotten.is_empty() && pages.aborted_early.is_empty()
    }
}

impl Pages {
    fn earlier(&self, key: Key, fingerprint: &blake3::Hash) -> Answer<Option<Arc<Call>>> {
        match self.calls.get(&key) {
            Some(call) if call.fingerprint.as_ref() == Some(fingerprint) => Ok(Some(call.clone())),
            Some(_) => Err(Refusal::conflict(
                Code::InvalidArgument,
                "This idempotency key belongs to another request. Give each request a key of its own.",
            )),
            None if self.forgotten.contains(key) => Err(Refusal::already_run()),
            None => Ok(None),
        }
    }

    /// Says whether there was one.
    fn forget_oldest(&mut self) -> bool {
        let Some((key, ..)) = self.ended.pop_front() else { return false };
        self.calls.remove(&key);
        self.forgotten.insert(key);
        true
    }
}

/// A set that forgets by generations, and so needs no time for each key.
struct Recent {
    young: HashSet<Key>,
    old: HashSet<Key>,
    since: Instant,
}

impl Default for Recent {
    fn default() -> Self {
        Self { young: HashSet::new(), old: HashSet::new(), since: Instant::now() }
    }
}

impl Recent {
    fn insert(&mut self, key: Key) {
        self.young.insert(key);
    }

    fn contains(&self, key: Key) -> bool {
        self.young.contains(&key) || self.old.contains(&key)
    }

    fn age(&mut self) {
        if self.since.elapsed() > KEY_LIFETIME {
            (self.old, self.since) = (std::mem::take(&mut self.young), Instant::now());
        }
    }

    fn is_empty(&self) -> bool {
        self.young.is_empty() && self.old.is_empty()
    }
}
