//! Bytes that files, the cache and readers share.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use tenantbox_budget::{charge, uncharged};

/// Copied on a write only if someone else still holds it.
pub(crate) type Block = Arc<Vec<u8>>;

/// Hands part of a block to the running call, without a copy. The call pays for it while it holds it, since the
/// loan keeps the block alive beyond the cache's bound.
pub(crate) fn lend(block: Block, range: Range<usize>) -> Bytes {
    charge(range.len() as isize);
    Bytes::from_owner(Loan { block: Some(block), range })
}

struct Loan {
    block: Option<Block>,
    range: Range<usize>,
}

impl AsRef<[u8]> for Loan {
    fn as_ref(&self) -> &[u8] {
        self.block.as_ref().and_then(|block| block.get(self.range.clone())).unwrap_or_default()
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        charge(-(self.range.len() as isize));
        uncharged(|| self.block = None);
    }
}
