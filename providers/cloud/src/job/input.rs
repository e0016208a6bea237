//! Takes a script's stdin to the sandbox, holding only a few parts of it at a time.

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::{Bytes, BytesMut};
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use tenantbox_machine::Input;

use crate::http::Outcome;
use crate::shell::Shell;

const UPLOADS_AT_ONCE: usize = 4;

pub enum Delivery {
    /// In base64, still to be sent with the command.
    Inline(String),
    /// In so many numbered files.
    Uploaded(usize),
}

/// `job` is the path that the job's files start with.
pub async fn deliver(shell: &dyn Shell, job: &str, input: Input) -> Outcome<Delivery> {
    let limits = shell.limits();
    let mut parts = Parts { input: input.fuse(), held: Bytes::new(), size: limits.upload_bytes };
    let first = parts.next().await.unwrap_or_default();
    if first.len() <= limits.inline_bytes && first.len() < limits.upload_bytes {
        return Ok(Delivery::Inline(BASE64_STANDARD.encode(first)));
    }
    let rest = stream::unfold(parts, |mut parts| async { Some((parts.next().await?, parts)) });
    let upload = |(number, part)| async move { shell.upload(&format!("{job}.in.{number}"), part).await };
    let uploads = stream::iter([first]).chain(rest).enumerate().map(upload).buffer_unordered(UPLOADS_AT_ONCE);
    uploads.try_fold(0, |count, ()| async move { Ok(count + 1) }).boxed().await.map(Delivery::Uploaded)
}

/// All but the last have the same size.
struct Parts {
    input: stream::Fuse<Input>,
    held: Bytes,
    size: usize,
}

impl Parts {
    async fn next(&mut self) -> Option<Bytes> {
        let mut part = BytesMut::new();
        while part.len() < self.size {
            if self.held.is_empty() {
                let Some(chunk) = self.input.next().await else { break };
                self.held = chunk;
            }
            part.extend_from_slice(&self.held.split_to(self.held.len().min(self.size - part.len())));
        }
        (!part.is_empty()).then(|| part.freeze())
    }
}
