//! What the text must go on with for a step to lead anywhere. It spares most attempts and most backtracking.

use super::Step;
use crate::class::ByteSet;
use crate::regex::look::Look;
use crate::regex::tree::Enclosure;
use crate::regex::{Pace, RegexError};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::regex) struct Outlook {
    /// The bytes that the step can make use of next.
    pub(in crate::regex) bytes: ByteSet,
    /// It leads to a match whatever comes next.
    pub(in crate::regex) accepts: bool,
}

impl Outlook {
    const UNKNOWN: Self = Self::of(ByteSet::ALL);

    const fn of(bytes: ByteSet) -> Self {
        Self { bytes, accepts: false }
    }

    fn of_byte(byte: u8) -> Self {
        Self::of(ByteSet::of_ranges(&[byte, byte]))
    }

    fn or(self, other: Self) -> Self {
        Self { bytes: self.bytes.union(other.bytes), accepts: self.accepts || other.accepts }
    }

    /// The end of the text is never ruled out.
    #[inline]
    pub(in crate::regex) fn allows(&self, text: &[u8], position: usize) -> bool {
        self.accepts || text.get(position).is_none_or(|&byte| self.bytes.contains(byte))
    }
}

pub(super) fn of_each(steps: &[Step], pace: Pace) -> Result<Vec<Outlook>, RegexError> {
    pace.reserve(steps.len() * size_of::<Outlook>())?;
    let mut outlooks = vec![Outlook::default(); steps.len()];
    let has_loops = steps.iter().enumerate().any(|(index, step)| matches!(step, Step::Jump(to) if *to < index));
    loop {
        pace.poll()?;
        let mut has_changed = false;
        for (index, step) in steps.iter().enumerate().rev() {
            let outlook = of_step(step, index, &outlooks);
            has_changed |= std::mem::replace(&mut outlooks[index], outlook) != outlook;
        }
        if !(has_loops && has_changed) {
            return Ok(outlooks);
        }
    }
}

fn of_step(step: &Step, index: usize, outlooks: &[Outlook]) -> Outlook {
    let next = outlooks.get(index + 1).copied().unwrap_or_default();
    let on_a_condition = |outlook: Outlook| if outlook.accepts { Outlook::UNKNOWN } else { outlook };
    match step {
        Step::Byte(byte) => Outlook::of_byte(*byte),
        Step::Literal { bytes, ignore_case } => {
            let first = bytes.first().map_or(next, |&byte| Outlook::of_byte(byte));
            if *ignore_case { Outlook::of(first.bytes.with_both_cases()) } else { first }
        }
        Step::One(class) => Outlook::of(class.first_bytes()),
        Step::Run(run) if run.repetition.min > 0 => Outlook::of(run.class.first_bytes()),
        Step::Run(run) => Outlook::of(run.class.first_bytes()).or(next),
        Step::Look(Look::TextEnd) => Outlook::default(),
        Step::Look(Look::LineEnd | Look::LastLineEnd) => Outlook::of_byte(b'\n'),
        Step::Look(_) | Step::SearchStart | Step::NotEmpty => on_a_condition(next),
        Step::Fork { preferred, other, .. } => outlooks[*preferred].or(outlooks[*other]),
        Step::Jump(target) => outlooks[*target],
        Step::Save(_) | Step::EndIteration { .. } => next,
        Step::Enclosed { enclosure: Enclosure::Atomic, .. } => Outlook::UNKNOWN,
        Step::Enclosed { next, .. } => on_a_condition(outlooks[*next]),
        Step::BackReference { .. } | Step::Retreat(_) | Step::Call(_) => Outlook::UNKNOWN,
        Step::Accept => Outlook { bytes: ByteSet::default(), accepts: true },
    }
}
