//! `zgrep`: `gzip -cdf FILE | grep` for each file.

use bstr::ByteSlice;
use tenantbox_command::{Context, Error, Result, Status, Stream, Usage, signal};

use crate::transfer;

static USAGE: Usage = Usage::new(
    "[OPTION]... PATTERN [FILE]...",
    "Search FILEs that may be compressed. The options are grep's, but for those that go through directories.",
    &[],
);

const LETTERS_WITH_VALUE: &[u8] = b"ABCDdefm";
const NAMES_WITH_VALUE: &str = "after-context before-context binary-files context devices file label max-count regexp";

/// The arguments, sorted just far enough to tell the files from what is for `grep`.
#[derive(Default)]
struct Request<'a> {
    options: Vec<&'a [u8]>,
    operands: Vec<&'a [u8]>,
    has_pattern: bool,
}

pub fn zgrep(context: &mut Context) -> Result<Status> {
    if matches!(context.args, [only] if only == b"--help" || only == b"--version") {
        context.parse(&USAGE)?;
    }
    let Request { mut options, mut operands, has_pattern } = Request::parse(context.args)?;
    if !has_pattern {
        let pattern = operands.first().ok_or_else(|| Error::usage("missing pattern"))?;
        options.extend([b"-e", *pattern]);
        operands.remove(0);
    }
    if operands.len() > 1 {
        options.insert(0, b"-H");
    } else if operands.is_empty() {
        operands.push(b"-");
    }
    let statuses = operands.iter().map(|file| search(context, &options, file)).collect::<Result<Vec<_>>>()?;
    let worst = statuses.iter().copied().max().unwrap_or(1);
    Ok(if worst == 1 && statuses.contains(&0) { 0 } else { worst })
}

fn search(context: &mut Context, options: &[&[u8]], file: &[u8]) -> Result<Status> {
    let (unpacked, pipe) = Stream::pipe(context.budget);
    let gzip = [b"gzip", &b"-cdfq"[..], b"--", file].map(Vec::from).into();
    let gzip = transfer::spawn_filter(context.process, gzip, context.process.stream(0), pipe)?;
    let mut grep = vec![b"grep".to_vec()];
    grep.extend((file != b"-").then(|| [b"--label=", file].concat()));
    grep.extend(options.iter().map(|option| option.to_vec()));
    let grep = transfer::spawn_filter(context.process, grep, unpacked, context.process.stream(1))?;
    match (grep.join()??, gzip.join()??) {
        (status, _) if status == 128 + signal::PIPE => Err(Error::BrokenPipe),
        (_, 1) => Ok(2),
        (status, _) => Ok(status),
    }
}

impl<'a> Request<'a> {
    fn parse(words: &'a [Vec<u8>]) -> Result<Self> {
        let mut request = Self::default();
        let mut words = words.iter().map(Vec::as_slice);
        while let Some(word) = words.next() {
            let needs_next = match word {
                b"--" => break,
                [b'-', b'-', name @ ..] => request.long(name)?,
                [b'-', letters @ ..] if !letters.is_empty() => request.short(letters)?,
                _ => {
                    request.operands.push(word);
                    continue;
                }
            };
            request.options.push(word);
            request.options.extend(words.by_ref().take(needs_next.into()));
        }
        request.operands.extend(words);
        Ok(request)
    }

    /// Says whether the next word is the option's value.
    fn long(&mut self, option: &[u8]) -> Result<bool> {
        let name = option.split_str("=").next().unwrap_or_default();
        if ["recursive", "directories", "include", "exclude", "null"].iter().any(|refused| name.contains_str(refused)) {
            return Err(Error::failed(format_args!("--{}: option not supported", option.as_bstr())));
        }
        self.has_pattern |= name == b"regexp" || name == b"file";
        Ok(NAMES_WITH_VALUE.as_bytes().fields().any(|known| known == option))
    }

    /// Says whether the next word is the last letter's value.
    fn short(&mut self, letters: &[u8]) -> Result<bool> {
        let with_value = letters.find_byteset(LETTERS_WITH_VALUE);
        let options = with_value.map_or(letters, |index| &letters[..=index]);
        if let Some(refused) = options.iter().find(|letter| b"drRzZ".contains(letter)) {
            return Err(Error::failed(format_args!("-{}: option not supported", char::from(*refused))));
        }
        self.has_pattern |= matches!(options.last(), Some(b'e' | b'f'));
        Ok(with_value == Some(letters.len() - 1))
    }
}
