//! Lists of rules in the syntax of `.gitignore`, with ripgrep's `{a,b}`.

use bstr::ByteSlice;
use tenantbox_budget::{Budget, Stop};

use crate::{Extent, Regex, RegexOptions, Syntax};

/// Far longer than any path. A rule grows several times over as it becomes a regex.
const LONGEST_RULE: usize = 32 << 10;

#[derive(Default)]
pub struct IgnoreRules(Vec<Rule>);

struct Rule {
    regex: Regex,
    is_negated: bool,
    is_for_directories: bool,
    /// Otherwise it is matched against the last part of a path alone.
    has_slash: bool,
}

impl IgnoreRules {
    /// Leaves out the lines that are malformed, as git does.
    pub fn from_file(content: &[u8], budget: &Budget) -> Result<Self, Stop> {
        let mut rules = Self::default();
        for line in content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(content).lines() {
            budget.poll()?;
            if line.len() <= LONGEST_RULE {
                _ = rules.add(line, false);
            }
        }
        Ok(rules)
    }

    /// Fails with a message if the glob is malformed.
    pub fn add(&mut self, line: &[u8], ignore_case: bool) -> Result<(), String> {
        let rule = if line.ends_with(b"\\ ") { line } else { line.trim_ascii_end() };
        if rule.is_empty() || rule.starts_with(b"#") {
            return Ok(());
        }
        let (is_negated, rule) = rule.strip_prefix(b"!").map_or((false, rule), |rest| (true, rest));
        let (is_for_directories, rule) = rule.strip_suffix(b"/").map_or((false, rule), |rest| (true, rest));
        let malformed = |why: &str| format!("error parsing glob '{}': {why}", line.as_bstr());
        let pattern = translate(rule.strip_prefix(b"/").unwrap_or(rule)).map_err(malformed)?;
        let options =
            RegexOptions { syntax: Syntax::Perl, ignore_case, extent: Extent::Whole, ..RegexOptions::default() };
        let regex = Regex::new(&pattern, options).map_err(|error| malformed(&error.to_string()))?;
        self.0.push(Rule { regex, is_negated, is_for_directories, has_slash: rule.contains(&b'/') });
        Ok(())
    }

    pub fn has_plain_rule(&self) -> bool {
        self.0.iter().any(|rule| !rule.is_negated)
    }

    /// Whether the last rule that matches is a plain one, as opposed to one after `!`.
    pub fn verdict(&self, relative: &[u8], is_directory: bool, budget: &Budget) -> Result<Option<bool>, Stop> {
        let name = relative.rsplit_once_str("/").map_or(relative, |(_, name)| name);
        for rule in self.0.iter().rev().filter(|rule| is_directory || !rule.is_for_directories) {
            if rule.regex.is_match(if rule.has_slash { relative } else { name }, budget)? {
                return Ok(Some(!rule.is_negated));
            }
        }
        Ok(None)
    }
}

/// A glob with `**` and `{a,b}`, as a Perl regex.
fn translate(mut glob: &[u8]) -> Result<Vec<u8>, &'static str> {
    let (mut regex, mut open_braces, mut starts_component) = (b"(?s)".to_vec(), 0usize, true);
    while let Some(&byte) = glob.split_off_first() {
        match (byte, glob) {
            (b'*', [b'*']) if starts_component => {
                regex.extend(b".+");
                break;
            }
            (b'*', [b'*', b'/', rest @ ..]) if starts_component => {
                regex.extend(b"(?:.*/)?");
                glob = rest;
                continue;
            }
            (b'*', _) => regex.extend(b"[^/]*"),
            (b'?', _) => regex.extend(b"[^/]"),
            (b'[', _) => translate_bracket(&mut glob, &mut regex).ok_or("unclosed character class; missing ']'")?,
            (b'{', _) => {
                open_braces += 1;
                regex.extend(b"(?:");
            }
            (b',', _) if open_braces > 0 => regex.push(b'|'),
            (b'}', _) if open_braces > 0 => {
                open_braces -= 1;
                regex.push(b')');
            }
            (b'\\', _) => push_literal(*glob.split_off_first().ok_or("dangling '\\'")?, &mut regex),
            _ => push_literal(byte, &mut regex),
        }
        starts_component = byte == b'/' || open_braces > 0 && matches!(byte, b'{' | b',');
    }
    if open_braces == 0 {
        Ok(regex)
    } else {
        Err("unclosed alternate group; missing '}' (maybe escape '{' with '[{]'?)")
    }
}

fn translate_bracket(glob: &mut &[u8], regex: &mut Vec<u8>) -> Option<()> {
    regex.push(b'[');
    if let [b'!' | b'^', rest @ ..] = glob {
        regex.push(b'^');
        *glob = rest;
    }
    let (members, rest) = glob.split_at(1 + glob.get(1..)?.find_byte(b']')?);
    members.iter().for_each(|&byte| if byte == b'-' { regex.push(byte) } else { push_literal(byte, regex) });
    regex.push(b']');
    *glob = &rest[1..];
    Some(())
}

fn push_literal(byte: u8, regex: &mut Vec<u8>) {
    regex.extend(byte.is_ascii_punctuation().then_some(b'\\'));
    regex.push(byte);
}
