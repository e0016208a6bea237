//! Moves runs of changed lines over equal neighbours, which changes how a diff reads but not what it does.

use tenantbox_command::{Budget, Stop};

use super::run_end;

/// A run of changed lines on one side.
struct Run<'r> {
    classes: &'r [usize],
    changed: &'r mut [bool],
    start: usize,
    end: usize,
    /// How many unchanged lines come before it, which is the same for the place that faces it on the other side.
    gap: usize,
}

/// Joins runs where they can meet. Each then goes as far down as it can, unless it could face a change on the way.
pub fn tidy(classes: &[usize], changed: &mut [bool], other_side: &[bool], budget: &Budget) -> Result<(), Stop> {
    let faces_change: Vec<_> = other_side.split(|&is_changed| !is_changed).map(|run| !run.is_empty()).collect();
    let mut run = Run { classes, changed, start: 0, end: 0, gap: 0 };
    while run.move_to_next() {
        let facing_end = loop {
            budget.poll()?;
            let length = run.end - run.start;
            while run.slide_up() {}
            let mut facing_end = faces_change[run.gap].then_some(run.end);
            while run.slide_down() {
                facing_end = faces_change[run.gap].then_some(run.end).or(facing_end);
            }
            if run.end - run.start == length {
                break facing_end;
            }
        };
        while facing_end.is_some_and(|end| end < run.end) && run.slide_up() {}
    }
    Ok(())
}

impl Run<'_> {
    fn move_to_next(&mut self) -> bool {
        let Some(distance) = self.changed[self.end..].iter().position(|&is_changed| is_changed) else { return false };
        self.gap += distance;
        self.start = self.end + distance;
        self.end = run_end(self.changed, self.start);
        true
    }

    fn slide_up(&mut self) -> bool {
        if self.start == 0 || self.classes[self.start - 1] != self.classes[self.end - 1] {
            return false;
        }
        self.changed.swap(self.start - 1, self.end - 1);
        self.start =
            self.changed[..self.start - 1].iter().rposition(|&is_changed| !is_changed).map_or(0, |last| last + 1);
        self.end -= 1;
        self.gap -= 1;
        true
    }

    fn slide_down(&mut self) -> bool {
        if self.classes.get(self.end) != Some(&self.classes[self.start]) {
            return false;
        }
        self.changed.swap(self.start, self.end);
        self.start += 1;
        self.end = run_end(self.changed, self.end);
        self.gap += 1;
        true
    }
}
