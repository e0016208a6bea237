//! `sqlite3`: the command-line shell of SQLite, on a copy of the database in memory.
//!
//! The library never sees a path. A file's bytes are handed to it, and what it has made of them is written back when
//! the database is closed.

mod columns;
mod database;
mod dot;
mod dump;
mod failure;
mod functions;
mod import;
mod like;
mod meter;
mod options;
mod printer;
mod quadratic;
mod schema;
mod shell;
mod snippet;
mod stretch;
mod values;

use tenantbox_command::{Context, Result, Status};

use self::database::Database;
use self::options::Options;
use self::shell::Shell;

pub fn main(context: &mut Context) -> Result<Status> {
    let options = Options::parse(context)?;
    let database = match Database::open(context, options.path, options.is_read_only) {
        Ok(database) => database,
        Err(failure) => return failure.report(context),
    };
    let mut shell = Shell::new(context, database, &options);
    let outcome = shell.run(&options);
    // However the script ended, what it committed is kept.
    match shell.close() {
        Ok(()) => outcome,
        Err(failure) => failure.report(context),
    }
}
