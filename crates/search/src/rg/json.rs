//! The messages of `--json`, one to a line.

use std::ops::Range;
use std::time::Duration;

use tenantbox_command::Result;

use super::print::Printer;
use super::totals::Totals;
use crate::select::Line;

/// A control character takes six bytes, and the string is copied once.
const MOST_GROWTH: usize = 12;

pub(super) fn line(printer: &mut Printer, name: &[u8], line: &Line, spans: &[Range<usize>]) -> Result<()> {
    printer.matcher.budget.reserve(line.text.len().saturating_mul(MOST_GROWTH))?;
    let (path, lines, offset) = (data(name), data(line.text), line.offset);
    if printer.bytes_printed == 0 {
        printer.write(format!("{{\"type\":\"begin\",\"data\":{{\"path\":{path}}}}}\n").as_bytes())?;
    }
    let kind = if line.is_selected { "match" } else { "context" };
    let number = or_null(printer.matcher.options.selection.counts_lines.then_some(line.number));
    printer.write(format!(r#"{{"type":"{kind}","data":{{"path":{path},"lines":{lines},"#).as_bytes())?;
    printer.write(format!(r#""line_number":{number},"absolute_offset":{offset},"submatches":["#).as_bytes())?;
    for (index, Range { start, end }) in spans.iter().cloned().enumerate() {
        let (comma, text) = (if index == 0 { "" } else { "," }, data(&line.text[start..end]));
        printer.write(format!(r#"{comma}{{"match":{text},"start":{start},"end":{end}}}"#).as_bytes())?;
    }
    printer.write(b"]}}\n")
}

pub(super) fn end(name: &[u8], binary_offset: Option<u64>, totals: &Totals) -> String {
    let (path, offset, stats) = (data(name), or_null(binary_offset), stats(totals));
    format!(r#"{{"type":"end","data":{{"path":{path},"binary_offset":{offset},"stats":{stats}}}}}"#) + "\n"
}

pub(super) fn summary(totals: &Totals, overall: Duration) -> String {
    format!(r#"{{"data":{{"elapsed_total":{},"stats":{}}},"type":"summary"}}"#, duration(overall), stats(totals)) + "\n"
}

fn stats(totals: &Totals) -> String {
    let counts = [
        ("searches", totals.searches),
        ("searches_with_match", totals.searches_with_match),
        ("bytes_searched", totals.bytes_searched),
        ("bytes_printed", totals.bytes_printed),
        ("matched_lines", totals.matched_lines),
        ("matches", totals.matches),
    ];
    let counts = counts.map(|(name, count)| format!(r#""{name}":{count}"#)).join(",");
    format!(r#"{{"elapsed":{},{counts}}}"#, duration(totals.elapsed))
}

fn duration(time: Duration) -> String {
    format!(r#"{{"secs":{},"nanos":{},"human":"{:.6}s"}}"#, time.as_secs(), time.subsec_nanos(), time.as_secs_f64())
}

fn or_null(number: Option<u64>) -> String {
    number.map_or("null".into(), |number| number.to_string())
}

/// Text if it is UTF-8, and Base64 if not.
fn data(bytes: &[u8]) -> String {
    match std::str::from_utf8(bytes) {
        Ok(text) => format!(r#"{{"text":{}}}"#, serde_json::Value::from(text)),
        Err(_) => format!(r#"{{"bytes":"{}"}}"#, bytes.chunks(3).flat_map(base64_group).collect::<String>()),
    }
}

fn base64_group(bytes: &[u8]) -> [char; 4] {
    const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let bits = (0..3).fold(0, |bits, index| bits << 8 | usize::from(bytes.get(index).copied().unwrap_or(0)));
    std::array::from_fn(|index| if index <= bytes.len() { DIGITS[bits >> (18 - 6 * index) & 63].into() } else { '=' })
}
