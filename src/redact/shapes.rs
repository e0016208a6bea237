//! Well-known kinds of key, which are hidden even if the host never named them.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use bstr::ByteSlice;

use super::starts_one_of;

/// No key is longer. It bounds what a stream holds back.
const LONGEST_BODY: usize = 16 << 10;

/// What follows a prefix.
#[derive(Clone, Copy)]
enum Body {
    /// At least this many letters, digits and these other characters. The prefix is hidden with it.
    Token(usize, &'static str),
    /// `= value`, where the value is AWS's 40 characters.
    Setting,
    /// Lines of base64, up to the closing line. The lines around them stay.
    Pem,
}

#[rustfmt::skip]
const SHAPES: &[(&[&str], Body)] = &[
    // OpenAI and Anthropic
    (&["sk-"], Body::Token(20, "")),
    (&["sk-admin-", "sk-ant-", "sk-proj-", "sk-svcacct-"], Body::Token(20, "_-")),
    // GitHub
    (&["gho_", "ghp_", "ghr_", "ghs_", "ghu_"], Body::Token(30, "")),
    (&["github_pat_"], Body::Token(22, "_")),
    // AWS
    (&["AKIA", "ASIA"], Body::Token(16, "")),
    (&["aws_secret_access_key", "AWS_SECRET_ACCESS_KEY", "SecretAccessKey"], Body::Setting),
    // Slack
    (&["xapp-", "xoxa-", "xoxb-", "xoxe-", "xoxp-", "xoxr-", "xoxs-"], Body::Token(10, "-")),
    (&["hooks.slack.com/services/"], Body::Token(20, "/")),
    (&[
        "-----BEGIN PRIVATE KEY-----", "-----BEGIN DSA PRIVATE KEY-----", "-----BEGIN EC PRIVATE KEY-----",
        "-----BEGIN ENCRYPTED PRIVATE KEY-----", "-----BEGIN OPENSSH PRIVATE KEY-----",
        "-----BEGIN PGP PRIVATE KEY BLOCK-----", "-----BEGIN RSA PRIVATE KEY-----",
    ], Body::Pem),
];

struct Prefixes {
    sorted: Vec<&'static str>,
    bodies: Vec<Body>,
    longest: usize,
    finder: AhoCorasick,
}

static PREFIXES: LazyLock<Prefixes> = LazyLock::new(|| {
    let mut all: Vec<_> =
        SHAPES.iter().flat_map(|(prefixes, body)| prefixes.iter().map(|prefix| (*prefix, *body))).collect();
    all.sort_unstable_by_key(|(prefix, _)| *prefix);
    let (sorted, bodies): (Vec<_>, _) = all.into_iter().unzip();
    let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&sorted);
    let longest = sorted.iter().map(|prefix| prefix.len()).max().unwrap_or(0);
    Prefixes { finder: finder.expect("a few short prefixes fit"), sorted, bodies, longest }
});

/// A prefix, and what came of reading on from it.
struct Candidate {
    start: usize,
    key: Option<Range<usize>>,
    /// The data ended while the key could still have gone on.
    is_open: bool,
}

pub fn spans(data: &[u8]) -> impl Iterator<Item = Range<usize>> {
    candidates(data).filter_map(|candidate| candidate.key)
}

pub fn undecided_from(data: &[u8]) -> Option<usize> {
    let mut tails = data.len().saturating_sub(PREFIXES.longest)..data.len();
    let may_start = |&start: &usize| starts_word(data, start) && starts_one_of(&data[start..], &PREFIXES.sorted);
    // A backslash is held too, since a prefix counts after an escape such as `\n`.
    let in_prefix = || tails.find(|start| may_start(start) || data[*start..] == *b"\\");
    candidates(data).find(|candidate| candidate.is_open).map(|candidate| candidate.start).or_else(in_prefix)
}

fn candidates(data: &[u8]) -> impl Iterator<Item = Candidate> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let found =
            PREFIXES.finder.find_iter(&data[position..]).find(|found| starts_word(data, position + found.start()))?;
        let (start, body_start) = (position + found.start(), position + found.end());
        let rest = &data[body_start..data.len().min(body_start + LONGEST_BODY)];
        let body = PREFIXES.bodies[found.pattern().as_usize()];
        let (read, key) = body.read(rest);
        position = body_start + read;
        let key = key.map(
            |key| if matches!(body, Body::Token(..)) { start } else { body_start + key.start }..body_start + key.end,
        );
        Some(Candidate { start, key, is_open: position == data.len() && read < LONGEST_BODY })
    })
}

/// So that `task-...` holds no key, while `\nsk-...` in JSON does.
fn starts_word(data: &[u8], start: usize) -> bool {
    match data[..start] {
        [.., b'\\', _] => true,
        [.., before] => !before.is_ascii_alphanumeric() || data[start] == b'-',
        [] => true,
    }
}

fn run_length(text: &[u8], others: &str) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || others.as_bytes().contains(byte)).count()
}

impl Body {
    /// How much of `text` it took to decide, and where in that the key is.
    fn read(self, text: &[u8]) -> (usize, Option<Range<usize>>) {
        match self {
            Self::Token(shortest, others) => {
                let length = run_length(text, others);
                (length, (length >= shortest).then_some(0..length))
            }
            Self::Setting => {
                let start = text.find_not_byteset(" \t=:\"'").unwrap_or(text.len());
                let end = start + run_length(&text[start..], "/+");
                (end, (end - start == 40).then_some(start..end))
            }
            Self::Pem => {
                // It may be indented, numbered, quoted in JSON or part of a diff, and have headers.
                let lines = &text[..text.find("-----").unwrap_or(text.len())];
                let lines = &lines[..run_length(lines, "+/= \t\r\n\\:,<>-")];
                let is_base64 = |word: &[u8]| word.len() >= 20 && run_length(word, "+/=\\") >= 20;
                let start = lines.len() - lines.trim_ascii_start().len();
                let body = lines.trim_ascii();
                // A last backslash that escapes what follows stays, or JSON around the key would no longer parse.
                let escape = body.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2;
                let key = start..start + body.len() - escape;
                (lines.len(), lines.fields().any(is_base64).then_some(key))
            }
        }
    }
}
