//! The input is a byte for the syntax, a byte of flags, and then a pattern and a text as fields.
#![no_main]

use tenantbox_budget::{Budget, Stop};
use tenantbox_pattern::{Captures, Extent, Regex, RegexOptions, Syntax};

const SYNTAXES: [Syntax; 11] = {
    use Syntax::*;
    [Basic, Extended, GrepBasic, GrepExtended, SedExtended, Awk, Emacs, Fixed, Perl, Rust, Oniguruma]
};
const EXTENTS: [Extent; 4] = [Extent::Anywhere, Extent::Anywhere, Extent::Words, Extent::Whole];
/// A regex takes up its faster engines only once it has seen enough text.
const LONG_TEXT_BYTES: usize = 256 << 10;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [syntax, flags, rest @ ..] = input else { return };
    let flag = |bit: u8| flags >> bit & 1 == 1;
    let options = RegexOptions {
        syntax: SYNTAXES[usize::from(*syntax) % SYNTAXES.len()],
        utf8: flag(0),
        ignore_case: flag(1),
        multiline: flag(2),
        longest: flag(3),
        not_empty: flag(4),
        extent: EXTENTS[usize::from(flags >> 5 & 3)],
    };
    let mut fields = tenantbox_fuzz::fields(rest);
    let (pattern, text) = (fields.next().unwrap_or_default(), fields.next().unwrap_or_default());
    let warms_up = flag(7);
    tenantbox_fuzz::within_budget(move |budget| {
        let Ok(regex) = Regex::new(&pattern, options) else { return };
        if warms_up {
            _ = regex.find_line(&text.repeat(LONG_TEXT_BYTES / text.len().max(1)), b'\n', &budget);
        }
        _ = search(&regex, &text, &budget);
    });
});

fn search(regex: &Regex, text: &[u8], budget: &Budget) -> Result<(), Stop> {
    regex.find_line(text, b'\n', budget)?;
    assert_eq!(regex.is_match(text, budget)?, regex.find_at(text, 0, budget)?.is_some());
    let mut captures = Captures::default();
    let mut from = 0;
    while regex.captures_at(text, from, &mut captures, budget)? {
        let mut groups = (0..=regex.group_count()).filter_map(|group| captures.get(group));
        assert!(groups.all(|span| span.end <= text.len()));
        from = captures.get(0).expect("a match has a span").end.max(from + 1);
    }
    Ok(())
}
