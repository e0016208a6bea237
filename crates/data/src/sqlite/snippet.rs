//! Takes away FTS5's `snippet`, which takes time for the square of a row's hits and cannot be stopped.
//!
//! The authorizer would not do: a table's `rank` can name the function without a statement calling it.
#![expect(unsafe_code, reason = "rusqlite has no interface to FTS5's functions")]

use std::ffi::c_int;
use std::ptr::null_mut;

use rusqlite::{Connection, Error, Result, ffi};

pub fn refuse(connection: &Connection) -> Result<()> {
    let mut api: *mut ffi::fts5_api = null_mut();
    let mut statement = null_mut();
    // SAFETY: this is how SQLite's manual says to get the interface, which lives as long as the connection. `api`
    // outlives the statement that writes to it, and each call accepts a statement that failed to be prepared.
    let code = unsafe {
        ffi::sqlite3_prepare_v2(connection.handle(), c"SELECT fts5(?)".as_ptr(), -1, &raw mut statement, null_mut());
        ffi::sqlite3_bind_pointer(statement, 1, (&raw mut api).cast(), c"fts5_api_ptr".as_ptr(), None);
        ffi::sqlite3_step(statement);
        ffi::sqlite3_finalize(statement);
        let create = api.as_ref().and_then(|api| api.xCreateFunction);
        create.map_or(ffi::SQLITE_ERROR, |create| create(api, c"snippet".as_ptr(), null_mut(), Some(explain), None))
    };
    if code == ffi::SQLITE_OK { Ok(()) } else { Err(Error::SqliteFailure(ffi::Error::new(code), None)) }
}

unsafe extern "C" fn explain(
    _: *const ffi::Fts5ExtensionApi,
    _: *mut ffi::Fts5Context,
    call: *mut ffi::sqlite3_context,
    _: c_int,
    _: *mut *mut ffi::sqlite3_value,
) {
    // SAFETY: SQLite passes the context of the call that it is making, and copies the message.
    unsafe { ffi::sqlite3_result_error(call, c"snippet() is not available here: use highlight()".as_ptr(), -1) }
}
