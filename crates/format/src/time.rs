//! Time zones, `strftime`, and dates as people write them.
