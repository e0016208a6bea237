//! A request's body. It is held whole, since all of it is searched for secrets before any is sent.

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use tenantbox_net::{Failure, Limits};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

/// A machine's bodies together have the room of the largest that is allowed. The others wait.
pub struct Uploads {
    limits: Limits,
    kibibytes: Semaphore,
}

pub struct Upload<'a> {
    pub bytes: Bytes,
    _room: Option<SemaphorePermit<'a>>,
}

impl Uploads {
    pub fn new(limits: Limits) -> Self {
        Self { limits, kibibytes: Semaphore::new(kibibytes(limits.request_bytes) as usize) }
    }

    pub async fn read(&self, body: Incoming) -> Result<Upload<'_>, Failure> {
        if body.is_end_stream() {
            return Ok(Upload { bytes: Bytes::new(), _room: None });
        }
        timeout(self.limits.timeout, self.read_all(body)).await.unwrap_or(Err(Failure::TimedOut))
    }

    async fn read_all(&self, mut body: Incoming) -> Result<Upload<'_>, Failure> {
        let most = self.limits.request_bytes;
        let expected = body.size_hint().exact().unwrap_or(most);
        if expected > most {
            return Err(Failure::RequestTooLarge(most));
        }
        let mut room = self.kibibytes.acquire_many(kibibytes(expected)).await.map_err(|_| Failure::Reset)?;
        let mut bytes = Vec::new();
        while let Some(frame) = body.frame().await {
            let data = frame.map_err(|_| Failure::CutShort)?.into_data().unwrap_or_default();
            if (bytes.len() + data.len()) as u64 > most {
                return Err(Failure::RequestTooLarge(most));
            }
            bytes.extend_from_slice(&data);
        }
        Ok(Upload { _room: room.split(kibibytes(bytes.len() as u64) as usize), bytes: bytes.into() })
    }
}

fn kibibytes(bytes: u64) -> u32 {
    bytes.div_ceil(1024).try_into().unwrap_or(u32::MAX)
}
