//! What our scripts in a sandbox print: lines such as `@tenantbox out 7 aGk= .`, whose dot shows that they are whole.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use futures_util::StreamExt;
use tokio::time::timeout;

use crate::http::{Chunks, lines};
use crate::shell::COMMAND_TIMEOUT;

/// How long the end of a reply is waited for, after its last frame.
const TAIL_TIMEOUT: Duration = Duration::from_secs(3);

pub enum Frame {
    Stdout(u64, Bytes),
    Stderr(u64, Bytes),
    /// With the number of files that the script filled, which shows whether any went missing on the way.
    Exit(i32, u64),
    /// The script still runs, or has more output.
    More,
    /// Our files are gone, or cannot be written.
    Lost,
    Folders {
        is_root: bool,
        paths: Bytes,
    },
    Lack(String),
}

pub struct Frames {
    lines: Chunks,
}

impl Frames {
    pub fn of(output: Chunks) -> Self {
        Self { lines: lines(output) }
    }

    /// The error is the last thing that was said in place of a frame, in the sandbox's or the server's words.
    pub async fn next(&mut self) -> Result<Frame, String> {
        let mut said = Bytes::new();
        let search = async {
            while let Some(line) = self.lines.next().await {
                let line = line.map_err(|error| error.to_string())?;
                match parse(&line) {
                    Some(frame) => return Ok(frame),
                    None if line.trim_ascii().is_empty() || line.starts_with(b"@tenantbox ") => {}
                    None => said = line,
                }
            }
            Err(String::from_utf8_lossy(&said).into())
        };
        timeout(COMMAND_TIMEOUT, search).await.unwrap_or_else(|_| Err("the sandbox fell silent".into()))
    }

    /// Reads to the end in the background, since only then can the connection be used again.
    pub fn finish(mut self) {
        tokio::spawn(timeout(TAIL_TIMEOUT, async move { while let Some(Ok(_)) = self.lines.next().await {} }));
    }
}

fn parse(line: &[u8]) -> Option<Frame> {
    // A maker's shell may have printed something without ending its line.
    let (_, frame) = str::from_utf8(line).ok()?.trim_end().strip_suffix(" .")?.rsplit_once("@tenantbox ")?;
    let decode = |text: &str| BASE64_STANDARD.decode(text).ok().map(Bytes::from);
    Some(match frame.splitn(3, ' ').collect::<Vec<_>>()[..] {
        ["out", number, data] => Frame::Stdout(number.parse().ok()?, decode(data)?),
        ["err", number, data] => Frame::Stderr(number.parse().ok()?, decode(data)?),
        ["exit", code, files] => Frame::Exit(code.parse().ok()?, files.parse().ok()?),
        ["more"] => Frame::More,
        ["lost"] => Frame::Lost,
        ["folders", user, paths] => Frame::Folders { is_root: user == "0", paths: decode(paths)? },
        ["lacks", what] => Frame::Lack(what.into()),
        _ => return None,
    })
}
