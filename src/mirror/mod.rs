//! Keeps a machine's `/workspace` the same as the volume's.

#[derive(Default)]
pub struct Mirror;
