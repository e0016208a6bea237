//! Why a snapshot or a call cannot be gone back to.

use bstr::ByteSlice;
use tenantbox_fs::HistoryError;

use crate::error::{Code, Error};
use crate::home::Home;

const MOST_NAMED_PATHS: usize = 10;

impl Home {
    pub(super) fn explain(&self, error: HistoryError) -> Error {
        let (code, message) = match error {
            HistoryError::Volume(error) => return self.tenant().failed(error),
            HistoryError::NoSnapshot(id) => {
                (Code::NotFound, format!("This tenant has no snapshot {id:?}. See listSnapshots()."))
            }
            HistoryError::TooManySnapshots(most) => {
                (Code::ResourceLimit, format!("A tenant can have {most} snapshots. Remove some with deleteSnapshot."))
            }
            HistoryError::Forgotten => (
                Code::NotFound,
                "The history no longer reaches back to that call. Restore a snapshot instead, which does not expire."
                    .into(),
            ),
            HistoryError::TooManyPaths => {
                (Code::TooLarge, "That call changed more paths than are recorded. Use a snapshot instead.".into())
            }
            HistoryError::Shared(path) => refusal(&format!("another call changed {} while it ran", path.as_bstr())),
            HistoryError::ChangedSince(paths) => refusal(&format!("a later call changed {}", name_some(&paths))),
            HistoryError::OverQuota => (
                Code::QuotaExceeded,
                "The earlier files do not fit in the quota. Remove some files, or raise sandbox.limits.volumeBytes."
                    .into(),
            ),
        };
        self.sandbox.redactor.error(Error::new(code, message))
    }
}

fn refusal(cause: &str) -> (Code, String) {
    let cure = "Undo later calls first, or restore a snapshot.";
    (Code::InvalidArgument, format!("The call cannot be undone, since {cause}. Nothing was changed. {cure}"))
}

fn name_some(paths: &[Vec<u8>]) -> String {
    let named = paths.iter().take(MOST_NAMED_PATHS).map(|path| path.to_str_lossy()).collect::<Vec<_>>().join(", ");
    match paths.len().saturating_sub(MOST_NAMED_PATHS) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
