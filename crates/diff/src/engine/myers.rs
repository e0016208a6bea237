//! The linear-space search of Eugene Myers, "An O(ND) Difference Algorithm and Its Variations" (1986).
//!
//! A point `(x, y)` stands after `x` old items and `y` new ones, on the diagonal `x - y`. Paths grow one edit at a time
//! from both corners of a region. Where they meet is on a shortest path, and splits the region in two.

use tenantbox_command::{Budget, Stop};

use super::Change;

/// After at least this many edits from each corner, a split that is good will do for one that is best.
const LEAST_PATIENCE: isize = 4096;

#[derive(Clone, Copy)]
struct Point {
    x: isize,
    y: isize,
}

#[derive(Clone, Copy)]
struct Region {
    start: Point,
    end: Point,
    is_minimal: bool,
}

/// How far the paths from one corner have come.
struct Frontier {
    /// The `x` reached on each diagonal, shifted by `origin`.
    reach: Vec<isize>,
    origin: isize,
    /// What a diagonal holds before any path has come to it.
    unreached: isize,
    low: isize,
    high: isize,
}

impl Frontier {
    fn restart(&mut self, corner: Point) {
        (self.low, self.high) = (corner.x - corner.y, corner.x - corner.y);
        self.set(self.low, corner.x);
    }

    #[inline]
    fn get(&self, diagonal: isize) -> isize {
        self.reach[(diagonal + self.origin) as usize]
    }

    #[inline]
    fn set(&mut self, diagonal: isize, x: isize) {
        self.reach[(diagonal + self.origin) as usize] = x;
    }

    #[inline]
    fn covers(&self, diagonal: isize) -> bool {
        (self.low..=self.high).contains(&diagonal)
    }

    fn diagonals(&self) -> impl Iterator<Item = isize> + use<> {
        let high = self.high;
        (0..(high - self.low) / 2 + 1).map(move |step| high - 2 * step)
    }

    /// Moves on to the diagonals that one more edit reaches within the region.
    fn advance(&mut self, region: &Region) {
        if self.low > region.start.x - region.end.y {
            self.low -= 1;
            self.set(self.low - 1, self.unreached);
        } else {
            self.low += 1;
        }
        if self.high < region.end.x - region.start.y {
            self.high += 1;
            self.set(self.high + 1, self.unreached);
        } else {
            self.high -= 1;
        }
    }
}

struct Search<'s> {
    old: &'s [usize],
    new: &'s [usize],
    forward: Frontier,
    backward: Frontier,
    patience: isize,
    budget: &'s Budget,
}

/// Reports the deletions and insertions that turn `old` into `new`, in no particular order.
pub fn edit(
    old: &[usize],
    new: &[usize],
    is_minimal: bool,
    budget: &Budget,
    mut report: impl FnMut(Change),
) -> Result<(), Stop> {
    let diagonals = old.len() + new.len() + 3;
    let frontier =
        |unreached| Frontier { reach: vec![0; diagonals], origin: new.len() as isize + 1, unreached, low: 0, high: 0 };
    let patience = LEAST_PATIENCE.max(2 << (diagonals.ilog2() / 2));
    let mut search = Search { old, new, forward: frontier(-1), backward: frontier(isize::MAX), patience, budget };
    let end = Point { x: old.len() as isize, y: new.len() as isize };
    let mut pending = vec![Region { start: Point { x: 0, y: 0 }, end, is_minimal }];
    while let Some(mut region) = pending.pop() {
        region.start = search.follow_matches(region.start, region.end);
        region.end = search.follow_matches_back(region.end, region.start);
        let Region { start, end, .. } = region;
        if start.x == end.x || start.y == end.y {
            report(Change { old: start.x as usize..end.x as usize, new: start.y as usize..end.y as usize });
        } else {
            pending.extend(search.split(&region)?);
        }
    }
    Ok(())
}

impl Search<'_> {
    #[inline]
    fn follow_matches(&self, Point { mut x, mut y }: Point, limit: Point) -> Point {
        while x < limit.x && y < limit.y && self.old[x as usize] == self.new[y as usize] {
            (x, y) = (x + 1, y + 1);
        }
        Point { x, y }
    }

    #[inline]
    fn follow_matches_back(&self, Point { mut x, mut y }: Point, limit: Point) -> Point {
        while x > limit.x && y > limit.y && self.old[x as usize - 1] == self.new[y as usize - 1] {
            (x, y) = (x - 1, y - 1);
        }
        Point { x, y }
    }

    fn split(&mut self, region: &Region) -> Result<[Region; 2], Stop> {
        self.forward.restart(region.start);
        self.backward.restart(region.end);
        // The parity of the distance between the corners says on whose turn the paths can meet.
        let meets_going_forward = (self.forward.low - self.backward.low) % 2 != 0;
        let mut edits = 0;
        while region.is_minimal || edits < self.patience {
            let meeting = match self.step_forward(region, meets_going_forward)? {
                None => self.step_backward(region, !meets_going_forward)?,
                found => found,
            };
            if let Some(middle) = meeting {
                return Ok(halves(region, middle, [true, true]));
            }
            edits += 1;
        }
        Ok(self.split_at_furthest(region))
    }

    fn step_forward(&mut self, region: &Region, can_meet: bool) -> Result<Option<Point>, Stop> {
        self.forward.advance(region);
        for diagonal in self.forward.diagonals() {
            self.budget.poll()?;
            let x = self.forward.get(diagonal + 1).max(self.forward.get(diagonal - 1) + 1);
            let point = self.follow_matches(Point { x, y: x - diagonal }, region.end);
            self.forward.set(diagonal, point.x);
            if can_meet && self.backward.covers(diagonal) && self.backward.get(diagonal) <= point.x {
                return Ok(Some(point));
            }
        }
        Ok(None)
    }

    fn step_backward(&mut self, region: &Region, can_meet: bool) -> Result<Option<Point>, Stop> {
        self.backward.advance(region);
        for diagonal in self.backward.diagonals() {
            self.budget.poll()?;
            let x = self.backward.get(diagonal - 1).min(self.backward.get(diagonal + 1) - 1);
            let point = self.follow_matches_back(Point { x, y: x - diagonal }, region.start);
            self.backward.set(diagonal, point.x);
            if can_meet && self.forward.covers(diagonal) && point.x <= self.forward.get(diagonal) {
                return Ok(Some(point));
            }
        }
        Ok(None)
    }

    /// Splits where a path has come furthest from its corner.
    fn split_at_furthest(&self, region: &Region) -> [Region; 2] {
        let Region { start, end, .. } = *region;
        let furthest = |frontier: &Frontier, corner: Point| {
            let progress = |diagonal: isize| {
                let x = frontier.get(diagonal).min(end.x).min(end.y + diagonal).max(start.x).max(start.y + diagonal);
                ((2 * x - diagonal - corner.x - corner.y).abs(), Point { x, y: x - diagonal })
            };
            frontier
                .diagonals()
                .map(progress)
                .fold((-1, corner), |best, next| if next.0 > best.0 { next } else { best })
        };
        let (ahead, behind) = (furthest(&self.forward, start), furthest(&self.backward, end));
        if ahead.0 > behind.0 {
            halves(region, ahead.1, [true, false])
        } else {
            halves(region, behind.1, [false, true])
        }
    }
}

fn halves(region: &Region, middle: Point, is_minimal: [bool; 2]) -> [Region; 2] {
    [
        Region { start: region.start, end: middle, is_minimal: is_minimal[0] },
        Region { start: middle, end: region.end, is_minimal: is_minimal[1] },
    ]
}
