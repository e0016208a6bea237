//! What passes between the host and the program. Both are compiled with this file.
//!
//! A frame is its kind in one byte, its channel and its payload's length in four each, and the payload. Each side may
//! have [`WINDOW`] chunks of a channel under way, so a slow reader holds up no other channel and fills no memory.

pub const HEADER_BYTES: usize = 9;
/// The most that a chunk holds.
pub const CHUNK_BYTES: usize = 32 << 10;
/// The longest argument that Linux takes.
pub const MOST_SCRIPT_BYTES: usize = (128 << 10) - 1;
pub const WINDOW: usize = 8;
pub const MOST_CHANNELS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The program's first frame. When it listens, the payload is the port.
    Ready,
    /// From the host, a script to run. From the program, a connection.
    Open,
    /// A chunk.
    Data,
    /// A chunk of a script's stderr.
    Stderr,
    /// One chunk has been passed on, so another may be sent.
    Taken,
    /// No more chunks follow. From a script, the payload is its exit code.
    End,
    /// From the host, which frees the channel. From the program, which has lost the connection and asks for that.
    Close,
}

pub struct Header {
    pub kind: Kind,
    pub channel: u32,
    pub length: usize,
}

impl Header {
    pub fn decode(bytes: [u8; HEADER_BYTES]) -> Option<Self> {
        use Kind::*;
        let [code, c0, c1, c2, c3, length @ ..] = bytes;
        let kind = [Ready, Open, Data, Stderr, Taken, End, Close].into_iter().find(|&kind| kind as u8 == code)?;
        Some(Self { kind, channel: u32::from_be_bytes([c0, c1, c2, c3]), length: u32::from_be_bytes(length) as usize })
    }
}

pub fn encode(kind: Kind, channel: u32, payload: &[u8]) -> Vec<u8> {
    [&[kind as u8][..], &channel.to_be_bytes(), &(payload.len() as u32).to_be_bytes(), payload].concat()
}
