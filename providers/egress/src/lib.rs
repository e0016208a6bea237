//! The proxy that is a machine's one way out to the allowed hosts.
