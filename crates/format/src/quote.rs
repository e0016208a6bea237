//! Names inside messages, quoted as coreutils quotes them.

use std::fmt::Write;

use bstr::ByteSlice;

/// Quoting can make a text twelve times as long, so a message shows no more of one than this.
const MOST_SHOWN: usize = 64 << 10;

fn shown(text: &[u8], quote: impl FnOnce(&[u8]) -> String) -> String {
    if text.len() > MOST_SHOWN { quote(&text[..MOST_SHOWN]) + "..." } else { quote(text) }
}

/// `‘text’`: how GNU shows a bad argument, and how `find` and `mkdir` show a path.
pub fn curly(text: &[u8]) -> String {
    shown(text, in_curly_quotes)
}

fn in_curly_quotes(text: &[u8]) -> String {
    let mut quoted = String::from("‘");
    for (start, end, character) in text.char_indices() {
        match character {
            '\\' => quoted.push_str("\\\\"),
            _ if is_printable(character, end - start) => quoted.push(character),
            _ => text[start..end].iter().for_each(|&byte| push_escape(&mut quoted, byte)),
        }
    }
    quoted + "’"
}

/// `'name'`, as in "cannot remove 'name'". A shell reads it back as the same bytes.
pub fn always(name: &[u8]) -> String {
    shown(name, in_quotes)
}

fn in_quotes(name: &[u8]) -> String {
    let is_plain = name.char_indices().all(|(start, end, character)| is_printable(character, end - start));
    if is_plain && name.contains(&b'\'') && name.find_byteset(b"\"$`\\!#&()*;<=>?[^{|}~").is_none() {
        return format!("\"{}\"", name.as_bstr());
    }
    let mut quoted = String::from("'");
    let mut in_escapes = false;
    for (start, end, character) in name.char_indices() {
        let needs_escape = !is_printable(character, end - start);
        if needs_escape != in_escapes && character != '\'' {
            quoted.push_str(if needs_escape { "'$'" } else { "''" });
        }
        in_escapes = needs_escape;
        match character {
            '\'' => quoted.push_str("'\\''"),
            _ if needs_escape => name[start..end].iter().for_each(|&byte| push_escape(&mut quoted, byte)),
            _ => quoted.push(character),
        }
    }
    quoted + "'"
}

/// The bare name unless it needs quotes, as in "cat: name: No such file or directory".
pub fn if_needed(name: &[u8]) -> String {
    shown(name, if name.contains(&b':') { in_quotes } else { for_shell })
}

/// The bare word unless a shell would misread it.
pub fn for_shell(word: &[u8]) -> String {
    let is_safe = |(start, end, character): (usize, usize, char)| match character {
        '#' | '~' => start > 0,
        '{' | '}' => word.len() > 1,
        _ => is_printable(character, end - start) && !" !\"$&'()*;<=>?[\\^`|".contains(character),
    };
    if !word.is_empty() && word.char_indices().all(is_safe) { word.as_bstr().to_string() } else { in_quotes(word) }
}

/// Invalid UTF-8 decodes to the replacement character, which is otherwise three bytes long.
fn is_printable(character: char, encoded_length: usize) -> bool {
    !character.is_control() && character.len_utf8() == encoded_length
}

fn push_escape(text: &mut String, byte: u8) {
    _ = match byte {
        7..=13 => write!(text, "\\{}", char::from(b"abtnvfr"[usize::from(byte) - 7])),
        _ => write!(text, "\\{byte:03o}"),
    };
}
