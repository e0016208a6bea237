//! Scripts and source code, told by their `#!` line or by lines that are typical of a language.

use bstr::ByteSlice;
use tenantbox_command::fs::path;
use tenantbox_command::{Budget, Result};
use tenantbox_pattern::{Regex, RegexOptions, Syntax};

use super::encoding::Text;
use super::{Format, binary};

/// Typical lines are looked for in this much of the start.
const SEARCHED_BYTES: usize = 8192;
const PLAIN: &str = "text/plain";
const HTML: &str = "text/html";
const SHELL: &str = "text/x-shellscript";
const PYTHON: &str = "text/x-script.python";
const JAVASCRIPT: &str = "application/javascript";

/// A pattern, a name and a MIME type. The first that matches wins.
const LANGUAGES: &[(&str, &str, &str)] = &[
    (r"\`<\?xml version=.1\.0", "XML 1.0 document", "text/xml"),
    (r"\`<\?php", "PHP script", "text/x-php"),
    (r"\`@(echo|ECHO) (off|OFF)", "DOS batch file", "text/x-msdos-batch"),
    (r"<!(DOCTYPE|doctype) (html|HTML)|<(html|HTML|head|title|script|style|table)[ >]|<a href=", "HTML document", HTML),
    ("\\`--- .*\n\\+\\+\\+ .*\n@@|\\`diff --git ", "unified diff output", "text/x-diff"),
    (r"\`diff ", "diff output", "text/x-diff"),
    (r"^from\s+[A-Za-z0-9_.]+\s+import|^\s*def +\w+ *\([A-Za-z0-9_, ]*\):$", "Python script", PYTHON),
    (r#"^class \w+(\(.*\))?:$|^if __name__ ==|\`""""#, "Python script", PYTHON),
    (r#"^import .* from ["']|^export (const|default|function|class|let|var) "#, "JavaScript source", JAVASCRIPT),
    (r#"^(const|var|let) .*require\(|^module\.exports|^["']use strict["']"#, "JavaScript source", JAVASCRIPT),
    (r"^import .*;$", "Java source", "text/x-java"),
    (
        r"^using namespace |^namespace \w+ *\{|^template *<|^class \w+\s*\{|^\s*(public|private):",
        "C++ source",
        "text/x-c++",
    ),
    (r#"^#include\s*[<"]|^#pragma |^#\s*ifn?def\s+\w+$|^struct \w+|\bmain *\(.*\)\s*\{"#, "C source", "text/x-c"),
    (r"^(CFLAGS|LDFLAGS|VPATH|SUBDIRS|all:|\.PRECIOUS)", "makefile script", "text/x-makefile"),
];

/// The patterns of [`LANGUAGES`], compiled when the first text file needs them.
#[derive(Default)]
pub struct Languages(Vec<Option<Regex>>);

impl Languages {
    pub fn identify(&mut self, bytes: &[u8], text: Option<&Text>, budget: &Budget) -> Result<Format> {
        let script = bytes.strip_prefix(b"#!").and_then(|rest| interpreter(rest.lines().next()?));
        let Some(text) = text else {
            let binary_script = |(name, mime_type)| Format::new(format!("{name} executable (binary data)"), mime_type);
            return Ok(script.map_or(Format::new("data", binary::UNKNOWN), binary_script));
        };
        let (encoding, remarks) = (text.encoding, text.remarks());
        Ok(match script {
            Some((name, mime_type @ "text/x-perl")) => Format::new(format!("{name} text executable"), mime_type),
            Some((name, JAVASCRIPT)) => Format::new(format!("{name} executable, {encoding} text{remarks}"), JAVASCRIPT),
            Some((name, mime_type)) => Format::new(format!("{name}, {encoding} text executable{remarks}"), mime_type),
            None => match self.guess(text.content.as_bytes(), budget)? {
                Some((name, PYTHON)) => Format::new(format!("{name}, {encoding} text executable{remarks}"), PYTHON),
                Some((name, mime_type)) => Format::new(format!("{name}, {encoding} text{remarks}"), mime_type),
                None => Format::new(format!("{encoding} text{remarks}"), PLAIN),
            },
        })
    }

    fn guess(&mut self, content: &[u8], budget: &Budget) -> Result<Option<(&'static str, &'static str)>> {
        if self.0.is_empty() {
            let options = RegexOptions { syntax: Syntax::Extended, multiline: true, ..RegexOptions::default() };
            self.0 = LANGUAGES.iter().map(|(pattern, ..)| Regex::new(pattern.as_bytes(), options).ok()).collect();
        }
        for (regex, &(_, name, mime_type)) in self.0.iter().zip(LANGUAGES) {
            if let Some(regex) = regex
                && regex.is_match(&content[..content.len().min(SEARCHED_BYTES)], budget)?
            {
                return Ok(Some((name, mime_type)));
            }
        }
        Ok(None)
    }
}

/// The kind of script and its MIME type, given what follows `#!`.
fn interpreter(line: &[u8]) -> Option<(String, &'static str)> {
    let line = Some(line.trim_ascii()).filter(|line| line.starts_with(b"/"))?;
    let command = line.strip_prefix(b"/usr/bin/env ").unwrap_or(line);
    let program = command.fields().next()?;
    let (name, mime_type) = match path::basename(program) {
        b"sh" if program == b"/bin/sh" => ("POSIX shell script", SHELL),
        b"bash" => ("Bourne-Again shell script", SHELL),
        b"zsh" => ("Paul Falstad's zsh script", SHELL),
        b"node" | b"nodejs" => ("Node.js script", JAVASCRIPT),
        b"perl" => ("Perl script", "text/x-perl"),
        b"ruby" => ("Ruby script", "text/x-ruby"),
        b"php" => ("PHP script", "text/x-php"),
        b"awk" => ("awk script", "text/x-awk"),
        b"gawk" => ("GNU awk script", "text/x-gawk"),
        name if name.starts_with(b"python") => ("Python script", PYTHON),
        _ => return Some((format!("a {} script", command.as_bstr()), PLAIN)),
    };
    Some((name.into(), mime_type))
}
