//! Which lines count as equal.

use std::borrow::Cow;

use tenantbox_command::Args;

pub struct Equality {
    ignores_case: bool,
    ignores_all_space: bool,
    ignores_space_amount: bool,
    ignores_trailing_space: bool,
    /// The distance between tab stops, if tabs equal the spaces that they fill.
    tab_size: Option<usize>,
}

impl Equality {
    pub fn new(args: &Args, tab_size: usize) -> Self {
        Self {
            ignores_case: args.has("-i"),
            ignores_all_space: args.has("-w"),
            ignores_space_amount: args.has("-b"),
            ignores_trailing_space: args.has("-Z") || args.has("-b") || args.has("-w"),
            tab_size: args.has("-E").then_some(tab_size),
        }
    }

    pub fn is_exact(&self) -> bool {
        !self.ignores_case && !self.ignores_trailing_space && self.tab_size.is_none()
    }

    /// At most how many bytes [`normalize`](Self::normalize) allocates for each of a line.
    pub fn growth(&self) -> usize {
        const WIDEST_GAP: usize = " 18446744073709551615 ".len();
        if self.tab_size.is_some() { WIDEST_GAP } else { usize::from(!self.is_exact()) }
    }

    /// The same for any two lines that are equal.
    pub fn normalize<'t>(&self, mut line: &'t [u8]) -> Cow<'t, [u8]> {
        while self.ignores_trailing_space
            && let [rest @ .., last] = line
            && is_space(last)
        {
            line = rest;
        }
        let mut normal: Cow<[u8]> = if self.ignores_all_space {
            line.iter().copied().filter(|byte| !is_space(byte)).collect()
        } else if self.ignores_space_amount {
            let runs = line.chunk_by(|left, right| is_space(left) && is_space(right));
            runs.map(|run| if is_space(&run[0]) { b' ' } else { run[0] }).collect()
        } else {
            self.tab_size.map_or(line.into(), |size| spell_out_gaps(line, size).into())
        };
        if self.ignores_case {
            normal.to_mut().make_ascii_lowercase();
        }
        normal
    }
}

/// Writes each run of spaces and tabs as a space, its width and a space: a tab may be too wide to expand.
fn spell_out_gaps(line: &[u8], tab_size: usize) -> Vec<u8> {
    let is_gap = |byte: &u8| matches!(byte, b' ' | b'\t');
    let (mut spelled, mut column) = (Vec::new(), 0);
    for run in line.chunk_by(|left, right| is_gap(left) == is_gap(right)) {
        let start = column;
        run.iter().for_each(|&byte| column += if byte == b'\t' { tab_size - column % tab_size } else { 1 });
        if is_gap(&run[0]) {
            spelled.extend(format!(" {} ", column - start).bytes());
        } else {
            spelled.extend(run);
        }
    }
    spelled
}

fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}
