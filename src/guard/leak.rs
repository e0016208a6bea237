//! Requests that would carry a secret away in a variable.

use bstr::ByteSlice;
use tenantbox_fs::path;

use super::paths::is_among;
use super::{Blocked, Check};

const SENDERS: &[&str] = &["curl", "wget"];
/// Each runs a command that is among its arguments.
const RUNNERS: &[&str] = &["command", "env", "exec", "nice", "nohup", "stdbuf", "time", "timeout", "xargs"];

/// A variable that is named like a secret must not reach a command that can send it away.
pub fn check<'a>(words: impl Iterator<Item = &'a [u8]>, variables: impl FnOnce() -> Vec<Vec<u8>>) -> Check {
    let mut names = words.map(path::basename);
    let sends = |name| is_among(name, SENDERS);
    if !names.next().is_some_and(|first| sends(first) || (is_among(first, RUNNERS) && names.any(sends))) {
        return Ok(());
    }
    let Some(name) = variables().into_iter().find(|name| is_named_like_a_secret(name)) else { return Ok(()) };
    let advice = "Leave it out: the host adds credentials to the requests that need them.";
    Err(Blocked::credential(format_args!(
        "${} looks like a secret, and cannot be sent in a request. {advice}",
        name.as_bstr()
    )))
}

fn is_named_like_a_secret(name: &[u8]) -> bool {
    const ENDINGS: [&str; 6] = ["apikey", "credential", "passwd", "password", "secret", "token"];
    const PAGING: &[&str] = &["continuation", "cursor", "next", "page"];
    let camel_case = name.chunk_by(|before, byte| !(before.is_ascii_lowercase() && byte.is_ascii_uppercase()));
    let words: Vec<_> = camel_case
        .flat_map(|piece| piece.split(|byte| !byte.is_ascii_alphabetic()))
        .map(<[u8]>::to_ascii_lowercase)
        .collect();
    let is_secret = |word: &Vec<u8>| {
        let singular = word.strip_suffix(b"s").unwrap_or(word);
        word == b"pass" || singular == b"key" || ENDINGS.iter().any(|ending| singular.ends_with_str(ending))
    };
    words.iter().any(is_secret) && !words.iter().any(|word| is_among(word, PAGING))
}
