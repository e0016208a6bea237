//! Cuts off a client that is too slow to send its request or to take its answer.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Instant, Sleep, sleep};

/// A client that moves less than this in a second uses up its time.
const LEAST_BYTES_PER_SECOND: f64 = 32_768.0;

/// The deadline of a client that has just moved `bytes`. It is never more than `stall` away.
pub fn extended(deadline: Instant, bytes: usize, stall: Duration) -> Instant {
    (deadline + Duration::from_secs_f64(bytes as f64 / LEAST_BYTES_PER_SECOND)).min(Instant::now() + stall)
}

/// A connection whose writes fail once its client has fallen too far behind.
pub struct Impatient {
    stream: TcpStream,
    stall: Duration,
    /// Set while there is something that the client has not made room for.
    deadline: Option<Pin<Box<Sleep>>>,
}

impl Impatient {
    pub fn new(stream: TcpStream, stall: Duration) -> Self {
        Self { stream, stall, deadline: None }
    }
}

impl AsyncRead for Impatient {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Impatient {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(self: Pin<&mut Self>, context: &mut Context, pieces: &[IoSlice]) -> Poll<io::Result<usize>> {
        let Self { stream, stall, deadline } = self.get_mut();
        let Poll::Ready(written) = Pin::new(stream).poll_write_vectored(context, pieces)? else {
            let timer = deadline.get_or_insert_with(|| Box::pin(sleep(*stall)));
            return timer.as_mut().poll(context).map(|()| Err(io::ErrorKind::TimedOut.into()));
        };
        if let Some(timer) = deadline {
            let later = extended(timer.deadline(), written, *stall);
            timer.as_mut().reset(later);
            deadline.take_if(|_| written == pieces.iter().map(|piece| piece.len()).sum::<usize>());
        }
        Poll::Ready(Ok(written))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
