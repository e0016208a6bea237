//! File modes, octal and symbolic.
