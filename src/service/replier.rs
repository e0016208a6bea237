//! The way from the thread that did the work back to the request that asked for it.

use std::sync::Arc;

use serde::Serialize;

use super::refusal::{Answer, Refusal};
use super::wire::Payload;
use super::{Service, call};
use crate::error::{Reply, Result};

type Settle = Box<dyn FnOnce(Answer<Payload>) + Send>;

/// Answers a request exactly once, even if it is dropped unanswered. The result is encoded on the thread that made it.
pub struct Replier {
    service: Arc<Service>,
    settle: Option<Settle>,
}

impl Replier {
    pub fn new(service: &Arc<Service>, settle: impl FnOnce(Answer<Payload>) + Send + 'static) -> Self {
        Self { service: service.clone(), settle: Some(Box::new(settle)) }
    }

    pub fn json<T: Serialize + 'static>(self) -> Reply<T> {
        self.with(Payload::json)
    }

    pub fn with<T: 'static>(self, encode: impl FnOnce(T) -> Payload + Send + 'static) -> Reply<T> {
        Box::new(move |outcome| self.send(outcome.map(encode)))
    }

    pub fn send(mut self, outcome: Result<Payload>) {
        self.settle(outcome);
    }

    fn settle(&mut self, outcome: Result<Payload>) {
        if let Some(settle) = self.settle.take() {
            settle(outcome.map_err(|error| Refusal::from(error).hiding(&self.service.config.data_dir)));
        }
    }
}

impl Drop for Replier {
    fn drop(&mut self) {
        if self.settle.is_some() {
            self.settle(Err(call::command_ended()));
        }
    }
}
