//! Sizes with suffixes, such as `10K`.
