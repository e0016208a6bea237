//! Bytes that files, the cache and readers share.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use tenantbox_budget::uncharged;

/// Copied on a write only if someone else still holds it.
pub(crate) type Block = Arc<Vec<u8>>;

/// Hands part of a block to the running call, without a copy.
pub(crate) fn lend(block: Block, range: Range<usize>) -> Bytes {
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
        // The call did not pay for the block, so it gets no credit for being the last to hold it.
        uncharged(|| self.block = None);
    }
}
