use bstr::ByteSlice;
use tenantbox_command::{Args, Budget, Context, Error, Result};
use tenantbox_pattern::{Extent, Regex, RegexError, RegexOptions, Syntax};

use super::{about, options};
use crate::matches::list;

const MISSING: &str = "error: The following required arguments were not provided:
    <PATTERN>

For more information try --help";
const NEWLINE_NEEDS_MULTILINE: &str = r#"the literal '"\n"' is not allowed in a regex

Consider enabling multiline mode with the --multiline flag (or -U for short).
When multiline mode is enabled, new line characters can be matched."#;
const PCRE2_HINT: &str = "

Consider enabling PCRE2 with the --pcre2 flag, which can handle backreferences
and look-around.";

/// Takes the first operand if no option gives a pattern.
pub(super) fn compile(context: &Context, args: &mut Args) -> Result<Regex> {
    let read = |file| context.read_input(file).map_err(|error| about(file, error));
    let files = args.values("-f").map(read).collect::<Result<Vec<_>>>()?;
    let given = args.values("-e").map(|pattern| -> &[u8] { pattern });
    let mut patterns = list(given.chain(files.iter().flat_map(|content| content.lines())), context.budget)?;
    if patterns.is_empty() && files.is_empty() {
        if args.operands.is_empty() {
            return Err(Error::failed(MISSING));
        }
        patterns.push(args.operands.remove(0));
    }

    let engine = options::choice(args, "--engine", &["default", "pcre2", "auto"])?;
    let compile = |syntax| compile_as(syntax, &patterns, args, context.budget);
    // ripgrep turns on PCRE2's Unicode classes, which is how Oniguruma's syntax differs from Perl's.
    let perl = || {
        compile(Syntax::Oniguruma)
            .map_err(|error| Error::failed(format_args!("PCRE2: error compiling pattern: {error}")))
    };
    let is_fixed = args.has("-F");
    if !is_fixed && (args.has("-P") || engine == Some("pcre2")) {
        return perl();
    }
    let needs_newline = |pattern: &&[u8]| pattern.contains(&b'\n') || !is_fixed && survey(pattern).has_newline;
    if !args.has("-U") && !args.has("--null-data") && patterns.iter().any(needs_newline) {
        return Err(Error::failed(NEWLINE_NEEDS_MULTILINE));
    }
    compile(if is_fixed { Syntax::Fixed } else { Syntax::Rust }).or_else(|error| {
        let message = error.to_string();
        let hint = if message.contains("look-around") || message.contains("backreferences") { PCRE2_HINT } else { "" };
        if engine == Some("auto") { perl() } else { Err(Error::failed(message + hint)) }
    })
}

fn compile_as(
    syntax: Syntax,
    patterns: &[&[u8]],
    args: &Args,
    budget: &Budget,
) -> std::result::Result<Regex, RegexError> {
    let has_uppercase = |pattern: &&[u8]| match syntax {
        Syntax::Fixed => pattern.chars().any(char::is_uppercase),
        _ => survey(pattern).has_uppercase,
    };
    let options = RegexOptions {
        syntax,
        ignore_case: match args.last_of(&["-i", "-S", "-s"]) {
            Some("-S") => !patterns.iter().any(has_uppercase),
            other => other == Some("-i"),
        },
        utf8: !args.has("--no-unicode"),
        multiline: true,
        extent: match args.last_of(&["-w", "-x"]) {
            Some("-w") => Extent::Words,
            Some(_) => Extent::Whole,
            None => Extent::Anywhere,
        },
        ..RegexOptions::default()
    };
    if syntax == Syntax::Fixed || !(args.has("-U") && args.has("--multiline-dotall")) {
        return Regex::any_of(patterns, options, budget);
    }
    let flagged: Vec<_> = patterns.iter().map(|pattern| [b"(?s)", *pattern].concat()).collect();
    Regex::any_of(&flagged.iter().map(Vec::as_slice).collect::<Vec<_>>(), options, budget)
}

/// What a regex spells out literally.
#[derive(Default)]
struct Survey {
    has_uppercase: bool,
    /// Outside any bracket.
    has_newline: bool,
}

fn survey(pattern: &[u8]) -> Survey {
    let (mut survey, mut open_brackets) = (Survey::default(), 0usize);
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        let rest = characters.as_bytes();
        match character {
            '\\' if rest.starts_with(b"p{") || rest.starts_with(b"P{") => _ = characters.find(|&next| next == '}'),
            '(' if rest.starts_with(b"?P<") => _ = characters.find(|&next| next == '>'),
            '\\' => survey.has_newline |= characters.next() == Some('n') && open_brackets == 0,
            '[' => open_brackets += 1,
            ']' => open_brackets = open_brackets.saturating_sub(1),
            _ => survey.has_uppercase |= character.is_uppercase(),
        }
    }
    survey
}
