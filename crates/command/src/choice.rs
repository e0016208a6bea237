use tenantbox_format::quote;

use crate::{Error, Result};

/// The meaning of an option's value, which may be cut short as long as only one meaning starts that way.
/// Synonyms stand next to each other in `choices`.
pub fn choose<T: Copy + PartialEq>(option: &str, given: &[u8], choices: &[(&str, T)]) -> Result<T> {
    let exact = choices.iter().find(|(word, _)| word.as_bytes() == given);
    let mut started = choices.iter().filter(|(word, _)| word.as_bytes().starts_with(given));
    let problem = match exact.or_else(|| started.next()) {
        Some(&(_, meaning)) if exact.is_some() || started.all(|(_, other)| *other == meaning) => return Ok(meaning),
        Some(_) => "ambiguous",
        None => "invalid",
    };
    let mut message = format!("{problem} argument {} for ‘{option}’\nValid arguments are:", quote::curly(given));
    for synonyms in choices.chunk_by(|left, right| left.1 == right.1) {
        let words: Vec<_> = synonyms.iter().map(|(word, _)| format!("‘{word}’")).collect();
        message += &format!("\n  - {}", words.join(", "));
    }
    Err(Error::usage(message))
}
