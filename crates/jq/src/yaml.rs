//! YAML as values. Each container that is read carries a [`Layout`] with its comments, styles and anchors, which
//! travels with it through a filter and guides how it is written.

mod aliases;
mod emitter;
mod layout;
mod loader;
mod scalar;

pub use aliases::refresh_aliases;
pub use emitter::{Format, emit};
pub use layout::{Layout, Look, Slot, Style};
pub use loader::{Document, load};
pub use scalar::{default_tag, resolve, spelling, text_of};
