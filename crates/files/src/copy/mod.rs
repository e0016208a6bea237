//! The commands that give files a new place: `cp`, `mv`, `ln` and `install`.

mod backup;
mod copier;
pub mod cp;
mod destination;
pub mod install;
pub mod ln;
pub mod mv;
mod overwrite;
