//! Cuts a streamed body into records of a bounded size.

use std::{future, io};

use bytes::Bytes;
use futures_util::stream::{BoxStream, Stream, StreamExt, TryStreamExt};
use serde_json::Value;
use tokio_util::codec::{AnyDelimiterCodec, FramedRead, LengthDelimitedCodec};
use tokio_util::io::StreamReader;

const MOST_RECORD_BYTES: usize = 8 << 20;

pub type Chunks = BoxStream<'static, io::Result<Bytes>>;

pub fn lines(chunks: Chunks) -> Chunks {
    let codec = AnyDelimiterCodec::new_with_max_length(b"\n".to_vec(), Vec::new(), MOST_RECORD_BYTES);
    FramedRead::new(StreamReader::new(chunks), codec).map_err(io::Error::other).boxed()
}

/// NDJSON, or server-sent events of one line each. Other lines are passed over.
pub fn json_lines(chunks: Chunks) -> impl Stream<Item = io::Result<Value>> {
    lines(chunks).try_filter_map(|line| {
        future::ready(Ok(serde_json::from_slice(line.strip_prefix(b"data:").unwrap_or(&line)).ok()))
    })
}

/// The Connect protocol's: a byte of flags, the length, and JSON.
pub fn envelopes(chunks: Chunks) -> impl Stream<Item = io::Result<Value>> {
    let mut codec = LengthDelimitedCodec::builder();
    codec.length_field_offset(1).max_frame_length(MOST_RECORD_BYTES);
    codec.new_read(StreamReader::new(chunks)).map(|frame| Ok(serde_json::from_slice(&frame?)?))
}
