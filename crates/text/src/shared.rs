//! What several of these commands have in common.

pub mod argument;
pub mod input;
pub mod lines;
pub mod marks;
pub mod order;
pub mod portion;
pub mod random;
pub mod ranges;
pub mod width;
