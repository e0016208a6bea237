//! C's `printf` conversions for numbers.
