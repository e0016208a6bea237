//! How `comm` and `join` notice that an input is not sorted.

use tenantbox_command::{Args, Context, Error, Result, Status};

pub const CHECK_ORDER: (&str, &str) = ("--check-order", "stop at the first line that is out of order");
pub const NO_CHECK_ORDER: (&str, &str) = ("--nocheck-order", "do not check the order");

/// By default, disorder counts only once a line has gone without a partner, and is reported once for each file.
pub struct OrderCheck {
    is_strict: Option<bool>,
    pub has_seen_unpaired: bool,
    has_warned: [bool; 2],
}

impl OrderCheck {
    pub fn from_args(args: &Args) -> Self {
        let is_strict = args.last_of(&["--check-order", "--nocheck-order"]).map(|option| option == "--check-order");
        Self { is_strict, has_seen_unpaired: false, has_warned: [false; 2] }
    }

    pub fn is_enabled(&self) -> bool {
        self.is_strict != Some(false)
    }

    #[inline]
    pub fn watches(&self, file: usize) -> bool {
        self.is_strict.unwrap_or(self.has_seen_unpaired) && !self.has_warned[file]
    }

    pub fn report(&mut self, context: &mut Context, file: usize, message: String) -> Result<()> {
        if self.is_strict == Some(true) {
            return Err(Error::failed(message));
        }
        self.has_warned[file] = true;
        context.warn(message);
        Ok(())
    }

    pub fn finish(&self) -> Result<Status> {
        if self.has_warned.contains(&true) { Err(Error::failed("input is not in sorted order")) } else { Ok(0) }
    }
}
