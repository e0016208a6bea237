//! Reads a request's body, within a size and at a least speed.

use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::header::EXPECT;
use axum::http::{HeaderMap, StatusCode};
use bytes::Bytes;
use http_body_util::BodyExt;
use tokio::time::{Instant, timeout_at};

use super::account::Account;
use super::refusal::{Answer, Refusal};
use super::stall;
use crate::error::{Code, Error};

/// Of a body that is read only so that its sender hears the refusal, and not a broken pipe.
const MOST_DISCARDED_BYTES: u64 = 2 << 20;

pub struct Upload {
    body: Body,
    stall: Duration,
    deadline: Option<Instant>,
    received: u64,
    /// The client sends nothing until the first read.
    awaits_consent: bool,
}

/// The most bytes, and the cure for a body that has more.
pub type Cap = (u64, &'static str);

impl Upload {
    pub fn new(body: Body, headers: &HeaderMap, stall: Duration) -> Self {
        Self { body, stall, deadline: None, received: 0, awaits_consent: headers.contains_key(EXPECT) }
    }

    pub fn into_body(self) -> Body {
        self.body
    }

    pub async fn next(&mut self, (most_bytes, cure): Cap) -> Answer<Option<Bytes>> {
        loop {
            if self.received.saturating_add(self.body.size_hint().lower()) > most_bytes {
                let message = format!("The request's body is over {most_bytes} bytes. {cure}");
                return Err(Error::new(Code::TooLarge, message).into());
            }
            if self.body.is_end_stream() {
                return Ok(None);
            }
            self.awaits_consent = false;
            let deadline = self.deadline.unwrap_or_else(|| Instant::now() + self.stall);
            self.deadline = Some(deadline);
            let Some(frame) = timeout_at(deadline, self.body.frame()).await.map_err(|_| too_slow())? else {
                return Ok(None);
            };
            let frame = frame.map_err(|_| Error::invalid("The request's body was cut short. Send it again."))?;
            if let Ok(piece) = frame.into_data() {
                self.received += piece.len() as u64;
                self.deadline = Some(stall::extended(deadline, piece.len(), self.stall));
                if self.received <= most_bytes {
                    return Ok(Some(piece));
                }
            }
        }
    }

    /// It counts against the tenant's buffers for as long as the result lives. One of unknown size counts as the most.
    pub async fn read(&mut self, cap: Cap, account: Option<&Account>) -> Answer<Bytes> {
        let size = self.body.size_hint().exact().unwrap_or(cap.0);
        let charge = account.filter(|_| size <= cap.0).map(|account| account.count_buffer(size)).transpose()?.flatten();
        let mut whole = Vec::new();
        while let Some(piece) = self.next(cap).await? {
            whole.extend_from_slice(&piece);
        }
        Ok(match charge {
            Some(charge) => charge.attach(whole.into()),
            None => whole.into(),
        })
    }

    pub async fn discard(mut self) {
        while !self.awaits_consent && matches!(self.next((MOST_DISCARDED_BYTES, "")).await, Ok(Some(_))) {}
    }
}

fn too_slow() -> Refusal {
    let message = "The request's body came too slowly. Send it again, or raise caps.stallMs in the service's config.";
    Refusal::new(StatusCode::REQUEST_TIMEOUT, Code::Timeout, message)
}
