//! The program's end of its stdin and stdout.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::sync::{Arc, Condvar, Mutex, PoisonError, mpsc};

use crate::frame::{self, HEADER_BYTES, Header, Kind, MOST_CHANNELS, MOST_SCRIPT_BYTES, WINDOW};
use crate::lock;

pub struct Host {
    /// Not `io::Stdout`, which would split a frame at its last newline.
    stdout: Mutex<File>,
    channels: Mutex<HashMap<u32, State>>,
    /// Signalled when a window widens or a channel closes.
    changed: Condvar,
}

struct State {
    window: usize,
    /// `None` once the host has sent its last chunk.
    chunks: Option<mpsc::Sender<Vec<u8>>>,
}

#[derive(Clone)]
pub struct Channel {
    host: Arc<Host>,
    id: u32,
}

/// What the host sends on a channel. Its window bounds it.
pub type Chunks = mpsc::Receiver<Vec<u8>>;

impl Host {
    pub fn greet(greeting: &[u8]) -> io::Result<Arc<Self>> {
        let stdout = Mutex::new(io::stdout().as_fd().try_clone_to_owned()?.into());
        let host = Self { stdout, channels: Mutex::default(), changed: Condvar::new() };
        host.write(Kind::Ready, 0, greeting);
        Ok(Arc::new(host))
    }

    /// Reads until the host has gone. `open` is given each channel that it opens, with the script.
    pub fn serve(self: &Arc<Self>, mut open: impl FnMut(Channel, Chunks, Vec<u8>)) {
        let mut stdin = io::stdin().lock();
        while let Some((Header { kind, channel: id, .. }, payload)) = read_frame(&mut stdin) {
            if kind == Kind::Open {
                let (channel, chunks) = self.add_channel(id);
                open(channel, chunks, payload);
                continue;
            }
            let mut channels = lock(&self.channels);
            match (kind, channels.get_mut(&id)) {
                (Kind::Data, Some(State { chunks: Some(chunks), .. })) => _ = chunks.send(payload),
                (Kind::End, Some(state)) => state.chunks = None,
                (Kind::Taken, Some(state)) => state.window += 1,
                (Kind::Close, _) => _ = channels.remove(&id),
                _ => {}
            }
            if matches!(kind, Kind::Taken | Kind::Close) {
                self.changed.notify_all();
            }
        }
    }

    /// Waits while too many are open.
    pub fn open(self: &Arc<Self>, id: u32) -> (Channel, Chunks) {
        drop(self.changed.wait_while(lock(&self.channels), |channels| channels.len() >= MOST_CHANNELS));
        let opened = self.add_channel(id);
        self.write(Kind::Open, id, &[]);
        opened
    }

    fn add_channel(self: &Arc<Self>, id: u32) -> (Channel, Chunks) {
        let (sender, chunks) = mpsc::channel();
        lock(&self.channels).insert(id, State { window: WINDOW, chunks: Some(sender) });
        (Channel { host: self.clone(), id }, chunks)
    }

    /// A failure means that the host has gone, which `serve` is about to see.
    fn write(&self, kind: Kind, channel: u32, payload: &[u8]) {
        _ = lock(&self.stdout).write_all(&frame::encode(kind, channel, payload));
    }
}

impl Channel {
    /// Waits for room in the window. Says whether the channel is still open.
    pub fn send_chunk(&self, kind: Kind, chunk: &[u8]) -> bool {
        let is_full = |channels: &mut HashMap<u32, State>| channels.get(&self.id).is_some_and(|own| own.window == 0);
        let waited = self.host.changed.wait_while(lock(&self.host.channels), is_full);
        let mut channels = waited.unwrap_or_else(PoisonError::into_inner);
        let Some(own) = channels.get_mut(&self.id) else { return false };
        own.window -= 1;
        drop(channels);
        self.signal(kind, chunk);
        true
    }

    /// Sends a frame that needs no room in the window.
    pub fn signal(&self, kind: Kind, payload: &[u8]) {
        self.host.write(kind, self.id, payload);
    }

    /// Writes the host's chunks to `sink`, up to the last.
    pub fn pour(&self, chunks: &Chunks, mut sink: impl Write) -> io::Result<()> {
        chunks.iter().try_for_each(|chunk| sink.write_all(&chunk).map(|()| self.signal(Kind::Taken, &[])))
    }

    pub fn wait_until_closed(&self) {
        drop(self.host.changed.wait_while(lock(&self.host.channels), |channels| channels.contains_key(&self.id)));
    }
}

fn read_frame(stdin: &mut impl Read) -> Option<(Header, Vec<u8>)> {
    let mut header = [0; HEADER_BYTES];
    stdin.read_exact(&mut header).ok()?;
    let header = Header::decode(header).filter(|header| header.length <= MOST_SCRIPT_BYTES)?;
    let mut payload = vec![0; header.length];
    stdin.read_exact(&mut payload).ok()?;
    Some((header, payload))
}
