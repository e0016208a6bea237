//! What `--stats` and `--json` count.

use std::time::Duration;

#[derive(Default)]
pub(super) struct Totals {
    pub(super) elapsed: Duration,
    pub(super) searches: u64,
    pub(super) searches_with_match: u64,
    pub(super) bytes_searched: u64,
    pub(super) bytes_printed: u64,
    pub(super) matched_lines: u64,
    pub(super) matches: u64,
}

impl Totals {
    pub(super) fn add(&mut self, other: &Self) {
        self.elapsed += other.elapsed;
        self.searches += other.searches;
        self.searches_with_match += other.searches_with_match;
        self.bytes_searched += other.bytes_searched;
        self.bytes_printed += other.bytes_printed;
        self.matched_lines += other.matched_lines;
        self.matches += other.matches;
    }

    pub(super) fn as_text(&self, overall: Duration) -> String {
        let Self { searches, searches_with_match, bytes_searched, bytes_printed, matched_lines, matches, .. } = self;
        let (searching, overall) = (self.elapsed.as_secs_f64(), overall.as_secs_f64());
        format!(
            "\n{matches} matches\n{matched_lines} matched lines\n{searches_with_match} files contained matches\n\
             {searches} files searched\n{bytes_printed} bytes printed\n{bytes_searched} bytes searched\n\
             {searching:.6} seconds spent searching\n{overall:.6} seconds\n"
        )
    }
}
