//! A bounded queue of bytes between two tasks of a call.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Instant;

use bytes::Bytes;
use tenantbox_budget::{Budget, WaitList};

use crate::{Error, Result};

struct Pipe {
    queue: RefCell<Queue>,
    capacity: usize,
    has_reader: Cell<bool>,
    has_writer: Cell<bool>,
    waiters: WaitList,
    budget: Budget,
}

#[derive(Default)]
struct Queue {
    chunks: VecDeque<Bytes>,
    /// Small writes gather here, behind the chunks.
    tail: Vec<u8>,
    len: usize,
}

impl Queue {
    fn seal_tail(&mut self) {
        if !self.tail.is_empty() {
            self.chunks.push_back(std::mem::take(&mut self.tail).into());
        }
    }

    fn pop(&mut self) -> Bytes {
        let chunk = self.chunks.pop_front().unwrap_or_else(|| std::mem::take(&mut self.tail).into());
        self.len -= chunk.len();
        chunk
    }
}

pub(crate) struct PipeReader(Rc<Pipe>);
pub(crate) struct PipeWriter(Rc<Pipe>);

pub(crate) fn pipe(budget: &Budget, capacity: usize) -> (PipeReader, PipeWriter) {
    let pipe = Rc::new(Pipe {
        queue: RefCell::default(),
        capacity,
        has_reader: Cell::new(true),
        has_writer: Cell::new(true),
        waiters: WaitList::default(),
        budget: budget.clone(),
    });
    (PipeReader(pipe.clone()), PipeWriter(pipe))
}

impl PipeReader {
    /// Says whether a read would return at once.
    pub(crate) fn wait_until_readable(&self, until: Option<Instant>) -> Result<bool> {
        let pipe = &self.0;
        while pipe.queue.borrow().len == 0 && pipe.has_writer.get() {
            if until.is_some_and(|until| Instant::now() >= until) {
                return Ok(false);
            }
            pipe.waiters.wait_until(&pipe.budget, until)?;
        }
        Ok(true)
    }

    pub(crate) fn read(&self) -> Result<Bytes> {
        self.wait_until_readable(None)?;
        self.0.waiters.wake_all(&self.0.budget);
        Ok(self.0.queue.borrow_mut().pop())
    }

    pub(crate) fn unread(&self, chunk: Bytes) {
        let mut queue = self.0.queue.borrow_mut();
        queue.len += chunk.len();
        queue.chunks.push_front(chunk);
    }
}

impl PipeWriter {
    pub(crate) fn has_reader(&self) -> bool {
        self.0.has_reader.get()
    }

    pub(crate) fn write(&self, data: &[u8]) -> Result<()> {
        self.push(data.len(), |queue| {
            self.0.budget.grow(&mut queue.tail, data.len())?;
            queue.tail.extend_from_slice(data);
            Ok(())
        })
    }

    pub(crate) fn write_chunk(&self, chunk: Bytes) -> Result<()> {
        self.push(chunk.len(), |queue| {
            // A file's chunk is not counted against the call, though the queue keeps it alive.
            self.0.budget.reserve(queue.len)?;
            queue.seal_tail();
            queue.chunks.push_back(chunk);
            Ok(())
        })
    }

    /// A write goes in whole, so that two writers never interleave within one. Then it waits for room.
    fn push(&self, len: usize, add: impl FnOnce(&mut Queue) -> Result<()>) -> Result<()> {
        let pipe = &self.0;
        if !pipe.has_reader.get() {
            return Err(Error::BrokenPipe);
        }
        add(&mut pipe.queue.borrow_mut())?;
        pipe.queue.borrow_mut().len += len;
        pipe.waiters.wake_all(&pipe.budget);
        while pipe.queue.borrow().len > pipe.capacity {
            if !pipe.has_reader.get() {
                return Err(Error::BrokenPipe);
            }
            pipe.waiters.wait(&pipe.budget)?;
        }
        Ok(())
    }
}

impl Drop for PipeReader {
    fn drop(&mut self) {
        self.0.has_reader.set(false);
        self.0.waiters.wake_all(&self.0.budget);
    }
}

impl Drop for PipeWriter {
    fn drop(&mut self) {
        self.0.has_writer.set(false);
        self.0.waiters.wake_all(&self.0.budget);
    }
}
