use bstr::ByteSlice;
use tenantbox_command::Status;

use super::Args;
use crate::flow::Flow;
use crate::name::{Name, known};
use crate::shell::Shell;
use crate::text::{decimal, parse_integer};

/// What the next step through the arguments found.
enum Found {
    End,
    Option(u8, Option<Vec<u8>>),
    Unknown(u8),
    MissingValue(u8),
}

pub(super) fn getopts(shell: &mut Shell, args: Args) -> Flow<Status> {
    let [letters, variable, given @ ..] = shell.parse_options(args, "")?.operands else {
        return Err(shell.show_usage());
    };
    let (letters, is_silent) = letters.strip_prefix(b":").map_or((&letters[..], false), |letters| (letters, true));
    let positional = shell.positional.clone();
    let count = if given.is_empty() { positional.len() } else { given.len() };
    let word =
        |index: usize| if given.is_empty() { positional.get(index) } else { given.get(index) }.map(Vec::as_slice);

    let next_word =
        shell.variables.text(&known::OPTIND).and_then(parse_integer).and_then(|index| usize::try_from(index).ok());
    let mut index = next_word.unwrap_or(1).saturating_sub(1).min(count);
    let mut offset = shell.getopts_offset;
    let found = step(word, letters, &mut index, &mut offset);
    shell.set(&known::OPTIND, &decimal(index + 1))?;
    shell.getopts_offset = offset;

    let complain = |problem: &str, letter: u8| {
        if shell.variables.text(&known::OPTERR) != Some(b"0") {
            shell.say(format_args!("{}: {problem} -- {}", shell.script.name.as_bstr(), [letter].as_bstr()));
        }
        (b'?', None)
    };
    let status = Status::from(matches!(found, Found::End));
    let (result, value) = match found {
        Found::End => (b'?', None),
        Found::Option(letter, value) => (letter, value),
        Found::Unknown(letter) if is_silent => (b'?', Some(vec![letter])),
        Found::MissingValue(letter) if is_silent => (b':', Some(vec![letter])),
        Found::Unknown(letter) => complain("illegal option", letter),
        Found::MissingValue(letter) => complain("option requires an argument", letter),
    };
    match value {
        Some(value) => shell.set(&known::OPTARG, &value)?,
        None => shell.variables.unset(&known::OPTARG),
    }
    let variable = Name::parse(variable).ok_or_else(|| shell.invalid_identifier(variable))?;
    shell.set(&variable, &[result]).map(|()| status)
}

/// `offset` is how many letters of the word at `index` have been taken.
fn step<'a>(word: impl Fn(usize) -> Option<&'a [u8]>, letters: &[u8], index: &mut usize, offset: &mut usize) -> Found {
    let taken = std::mem::take(offset);
    let Some([b'-', cluster @ ..]) = word(*index) else { return Found::End };
    if cluster == b"-" {
        *index += 1;
        return Found::End;
    }
    let taken = if taken < cluster.len() { taken } else { 0 };
    let [letter, rest @ ..] = &cluster[taken..] else { return Found::End };
    let takes_value =
        letters.find_byte(*letter).filter(|_| *letter != b':').map(|position| letters.get(position + 1) == Some(&b':'));
    if rest.is_empty() || takes_value == Some(true) {
        *index += 1;
    } else {
        *offset = taken + 1;
    }
    match (takes_value, word(*index)) {
        (None, _) => Found::Unknown(*letter),
        (Some(false), _) => Found::Option(*letter, None),
        (Some(true), _) if !rest.is_empty() => Found::Option(*letter, Some(rest.to_vec())),
        (Some(true), Some(value)) => {
            *index += 1;
            Found::Option(*letter, Some(value.to_vec()))
        }
        (Some(true), None) => Found::MissingValue(*letter),
    }
}
