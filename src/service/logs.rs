//! The log: a line of JSON on stderr for each event. A thread of its own writes it, so a slow reader holds up no request.

use std::io::{self, ErrorKind, Write};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use prometheus_client::metrics::counter::Counter;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

const MOST_WAITING_LINES: usize = 4096;
const PAUSE: Duration = Duration::from_millis(5);
const LONGEST_FLUSH: Duration = Duration::from_secs(1);

pub static DROPPED: LazyLock<Counter> = LazyLock::new(Counter::default);
static UNWRITTEN: AtomicUsize = AtomicUsize::new(0);

/// If `TENANTBOX_LOG` has asked for the library's own trace, that stays, and has these events too.
pub fn install(level: Level) -> io::Result<()> {
    let (queue, lines) = sync_channel(MOST_WAITING_LINES);
    thread::Builder::new().name("tenantbox-log".into()).spawn(move || write_lines(&lines))?;
    let format = tracing_subscriber::fmt::layer().json().flatten_event(true).with_target(false).with_span_list(false);
    let filter =
        Targets::new().with_target("tenantbox::service", level).with_target("tenantbox", level.min(Level::WARN));
    _ = tracing_subscriber::registry().with(format.with_writer(move || Queue(queue.clone()))).with(filter).try_init();
    Ok(())
}

pub fn flush() {
    let started = Instant::now();
    while UNWRITTEN.load(Ordering::SeqCst) > 0 && started.elapsed() < LONGEST_FLUSH {
        thread::sleep(PAUSE);
    }
}

/// It is given whole lines.
struct Queue(SyncSender<Vec<u8>>);

impl Write for Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        UNWRITTEN.fetch_add(1, Ordering::SeqCst);
        if self.0.try_send(line.into()).is_err() {
            UNWRITTEN.fetch_sub(1, Ordering::SeqCst);
            DROPPED.inc();
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_lines(lines: &Receiver<Vec<u8>>) {
    for line in lines {
        let mut rest = &line[..];
        while !rest.is_empty() {
            match io::stderr().write(rest) {
                Ok(written @ 1..) => rest = &rest[written..],
                // Node.js makes a pipe non-blocking.
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                    thread::sleep(PAUSE)
                }
                _ => break,
            }
        }
        UNWRITTEN.fetch_sub(1, Ordering::SeqCst);
    }
}
