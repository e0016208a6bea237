//! `-i inplace`: what is printed while a file is read takes its place.

use tenantbox_command::{Context, Errno, Files, OpenOptions, Result, Writer};

/// The new version of a file, under a temporary name. Dropping it leaves the file as it was.
pub struct Replacement {
    files: Files,
    path: Vec<u8>,
    temporary: Vec<u8>,
    real_stdout: Writer,
}

impl Replacement {
    /// Diverts standard output.
    pub fn begin(context: &mut Context, path: &[u8]) -> Result<Self> {
        let mode = context.files.stat(path)?.mode;
        let mut attempt = 0u64;
        let (temporary, writer) = loop {
            context.budget.poll()?;
            let temporary = [path, format!(".gawk.{attempt}").as_bytes()].concat();
            match context.open_writer(&temporary, OpenOptions::CREATE_NEW) {
                Err(Errno::Exists) => attempt += 1,
                opened => break (temporary, opened?),
            }
        };
        context.files.chmod(&temporary, mode)?;
        context.stdout.flush()?;
        let real_stdout = std::mem::replace(&mut context.stdout, writer);
        Ok(Self { files: context.files.clone(), path: path.to_vec(), temporary, real_stdout })
    }

    /// Gives standard output back, and keeps the old version under `backup_suffix` unless that is empty.
    pub fn commit(mut self, context: &mut Context, backup_suffix: &[u8]) -> Result<()> {
        context.stdout.flush()?;
        std::mem::swap(&mut context.stdout, &mut self.real_stdout);
        if !backup_suffix.is_empty() {
            self.files.rename(&self.path, &[&self.path, backup_suffix].concat())?;
        }
        Ok(self.files.rename(&self.temporary, &self.path)?)
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        _ = self.files.unlink(&self.temporary);
    }
}
