//! Reads SQL and dot-commands, and runs them.

use std::ffi::CString;

use bstr::ByteSlice;
use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::{Batch, Connection, Statement, ffi};
use tenantbox_command::{Budget, Context, OpenOptions, Reader, Status, Writer};

use super::database::Database;
use super::failure::{Failure, Result};
use super::meter::{metered, metered_knowing};
use super::options::{Options, Step};
use super::printer::{Printer, Style};
use super::stretch::{ValueLimit, after_comments};

const DEEPEST_READ: usize = 25;

pub struct Shell<'a, 'b> {
    pub context: &'b mut Context<'a>,
    pub database: Database,
    pub style: Style,
    pub bails: bool,
    pub echoes: bool,
    pub shows_changes: bool,
    pub redirection: Option<Redirection>,
    open_scripts: usize,
}

/// What `.output` or `.once` has opened.
pub struct Redirection {
    pub file: Writer,
    /// Counts `.once` itself too.
    pub commands_left: usize,
}

impl<'a, 'b> Shell<'a, 'b> {
    pub fn new(context: &'b mut Context<'a>, database: Database, options: &Options) -> Self {
        let Options { bails, echoes, .. } = *options;
        let style = Style::default();
        Self { context, database, style, bails, echoes, shows_changes: false, redirection: None, open_scripts: 0 }
    }

    pub fn run(&mut self, options: &Options) -> tenantbox_command::Result<Status> {
        if let Some(Err(failure)) = options.init_file.map(|path| self.run_file(path)) {
            failure.report(self.context)?;
        }
        for step in &options.steps {
            match step {
                Step::Set(setting) => setting.apply(&mut self.style),
                Step::Run(command) => match self.run_command(command) {
                    Err(failure) if options.bails => return failure.report(self.context),
                    Err(failure) => _ = failure.report(self.context)?,
                    Ok(()) => {}
                },
            }
        }
        let outcome = match options.commands.as_slice() {
            [] => self.run_script(self.context.stdin()),
            commands => commands.iter().try_for_each(|command| self.run_command(command)),
        };
        outcome.map_or_else(|failure| failure.report(self.context), |()| Ok(0))
    }

    pub fn close(mut self) -> Result<()> {
        let flushed = self.end_redirection();
        self.database.close().and(flushed)
    }

    pub fn out(&mut self) -> &mut Writer {
        self.parts().0
    }

    /// The output and the database, to be used together.
    pub fn parts(&mut self) -> (&mut Writer, &Database) {
        (
            self.redirection.as_mut().map_or(&mut self.context.stdout, |redirection| &mut redirection.file),
            &self.database,
        )
    }

    pub fn end_redirection(&mut self) -> Result<()> {
        Ok(self.redirection.take().map_or(Ok(()), |mut redirection| redirection.file.flush())?)
    }

    pub fn open_input(&self, path: &[u8]) -> Result<Reader> {
        self.context.open_reader(path, OpenOptions::READ).map_err(|_| cannot_open(path))
    }

    pub fn run_file(&mut self, path: &[u8]) -> Result<()> {
        if self.open_scripts == DEEPEST_READ {
            return Err(Failure::Message(format!("Input nesting limit ({DEEPEST_READ}) reached. Check recursion.")));
        }
        let input = self.open_input(path)?;
        self.open_scripts += 1;
        let outcome = self.context.budget.nest(|| self.run_script(input));
        self.open_scripts -= 1;
        outcome
    }

    /// Goes on after an error unless `.bail` is on, and fails at the end.
    fn run_script(&mut self, input: Reader) -> Result<()> {
        let mut script = Script { input, lines_read: 0 };
        let mut has_failed = false;
        while let Some((line, command)) = script.next_command(self.context.budget)? {
            if self.echoes {
                self.out().write_line(&command)?;
            }
            if let Err(failure) = self.run_command(&command) {
                failure.report_at(self.context, line)?;
                has_failed = true;
            }
            if has_failed && self.bails {
                break;
            }
            if script.input.buffered().is_empty() {
                // Whoever feeds us may be waiting for the answer.
                self.context.stdout.flush()?;
            }
        }
        if has_failed { Err(Failure::Message(String::new())) } else { Ok(()) }
    }

    fn run_command(&mut self, command: &[u8]) -> Result<()> {
        let outcome = match command.strip_prefix(b".") {
            Some(dot_command) => self.run_dot_command(dot_command),
            None => self.run_sql(command),
        };
        if let Some(redirection) = &mut self.redirection {
            redirection.file.flush()?;
            redirection.commands_left -= 1;
        }
        self.redirection.take_if(|redirection| redirection.commands_left == 0);
        outcome
    }

    fn run_sql(&mut self, sql: &[u8]) -> Result<()> {
        let sql = str::from_utf8(sql).map_err(|_| Failure::error("the SQL is not valid UTF-8"))?;
        let (style, shows_changes) = (self.style.clone(), self.shows_changes);
        let (out, Database { connection, budget, .. }) = self.parts();
        let mut batch = Batch::new(connection, sql);
        while let Some(mut statement) =
            metered_knowing(budget, !connection.is_autocommit(), || batch.next())?.map_err(Failure::Prepare)?
        {
            let _until_done = metered(budget, || ValueLimit::new(connection, &statement))?.map_err(Failure::Prepare)?;
            print_rows(connection, &mut statement, out, &style, budget)?;
        }
        if shows_changes {
            writeln!(out, "changes: {}   total_changes: {}", connection.changes(), connection.total_changes())?;
        }
        Ok(())
    }
}

pub fn cannot_open(path: &[u8]) -> Failure {
    Failure::error(format_args!("cannot open \"{}\"", path.as_bstr()))
}

/// Runs a statement. The rows that came before an error are printed too.
pub fn print_rows(
    connection: &Connection,
    statement: &mut Statement,
    out: &mut Writer,
    style: &Style,
    budget: &Budget,
) -> Result<()> {
    let may_have_written = !(connection.is_autocommit() && statement.readonly());
    let count = statement.column_count();
    let mut printer = Printer::new(out, style, budget, statement.column_names().map(String::from).collect());
    let mut rows = statement.raw_query();
    loop {
        match metered_knowing(budget, may_have_written, || rows.next())? {
            Ok(Some(row)) => {
                printer.row(&(0..count).map(|index| row.get_ref(index)).collect::<rusqlite::Result<Vec<_>>>()?)?
            }
            ended => {
                printer.finish()?;
                return ended.map(drop).map_err(Failure::Step);
            }
        }
    }
}

struct Script {
    input: Reader,
    lines_read: u64,
}

impl Script {
    /// A dot-command, or as many lines as it takes to end a statement. It comes with the number of its first line.
    fn next_command(&mut self, budget: &Budget) -> Result<Option<(u64, Vec<u8>)>> {
        let (mut first_line, mut sql) = (0, Vec::new());
        while let Some(line) = self.input.line(b'\n')? {
            self.lines_read += 1;
            let line = line.lines().next().unwrap_or_default();
            if sql.is_empty() {
                first_line = self.lines_read;
                match line {
                    [b'.', ..] => return Ok(Some((first_line, line.into()))),
                    [b'#', ..] => continue,
                    _ => sql.extend_from_slice(line.trim_ascii_start()),
                }
            } else {
                budget.grow(&mut sql, line.len() + 1)?;
                sql.push(b'\n');
                sql.extend_from_slice(line);
            }
            if after_comments(&sql).is_empty() {
                sql.clear();
            } else if (line.contains(&b';') || line.contains_str("*/")) && is_complete(&sql) {
                break;
            }
        }
        Ok((!sql.is_empty()).then_some((first_line, sql)))
    }
}

#[expect(unsafe_code, reason = "rusqlite does not wrap this function")]
fn is_complete(sql: &[u8]) -> bool {
    // SAFETY: the string ends with a NUL, and outlives the call.
    CString::new(sql).map_or(true, |sql| unsafe { ffi::sqlite3_complete(sql.as_ptr()) } != 0)
}
