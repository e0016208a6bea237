use std::cmp::Ordering;

/// One of the six comparisons, as the test that it makes of an order.
#[derive(Clone, Copy)]
pub struct Comparison(fn(Ordering) -> bool);

impl Comparison {
    /// Anything unknown is equality, which has many spellings.
    pub fn parse(spelling: &str) -> Self {
        Self(match spelling {
            "<" | "lt" => Ordering::is_lt,
            "<=" | "le" => Ordering::is_le,
            ">" | "gt" => Ordering::is_gt,
            ">=" | "ge" => Ordering::is_ge,
            "!=" | "ne" => Ordering::is_ne,
            _ => Ordering::is_eq,
        })
    }

    pub fn holds(self, order: Ordering) -> bool {
        (self.0)(order)
    }
}
