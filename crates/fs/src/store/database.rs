//! A connection whose statements are compiled once.

use rusqlite::{Connection, OptionalExtension, Params, Result, Row};

const CACHED_STATEMENTS: usize = 48;

pub(super) struct Database(pub Connection);

impl Database {
    pub fn new(connection: Connection) -> Self {
        connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        Self(connection)
    }

    pub fn run(&self, sql: &str, parameters: impl Params) -> Result<()> {
        self.0.prepare_cached(sql)?.execute(parameters).map(drop)
    }

    pub fn first<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnOnce(&Row) -> Result<T>,
    ) -> Result<Option<T>> {
        self.0.prepare_cached(sql)?.query_row(parameters, read).optional()
    }

    pub fn all<T, C: FromIterator<T>>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<C> {
        self.0.prepare_cached(sql)?.query_map(parameters, read)?.collect()
    }

    pub fn pragma(&self, name: &str) -> Result<i64> {
        self.0.pragma_query_value(None, name, |row| row.get(0))
    }

    /// rusqlite's own transactions compile `BEGIN` and `COMMIT` anew each time, which a small commit would notice.
    pub fn transaction<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.run("BEGIN IMMEDIATE", ())?;
        let _unless_committed = Rollback(&self.0);
        let value = work()?;
        self.run("COMMIT", ())?;
        Ok(value)
    }
}

struct Rollback<'a>(&'a Connection);

impl Drop for Rollback<'_> {
    fn drop(&mut self) {
        if !self.0.is_autocommit() {
            _ = self.0.execute_batch("ROLLBACK");
        }
    }
}
