//! `-i`: the output goes to a new file, which takes the original's name only once it is complete.

use bstr::ByteSlice;
use tenantbox_command::fs::{Metadata, path};
use tenantbox_command::{Context, Errno, Error, Files, OpenOptions, Result, Writer};

/// If it is dropped unfinished, the original stays as it was.
pub(super) struct Rewrite<'a> {
    files: &'a Files,
    target: Vec<u8>,
    draft: Option<Vec<u8>>,
}

impl<'a> Rewrite<'a> {
    pub(super) fn start(context: &Context<'a>, target: Vec<u8>, original: &Metadata) -> Result<(Self, Writer)> {
        let mut attempt = 0u64;
        loop {
            context.budget.poll()?;
            let draft = path::join(path::dirname(&target), format!("sed{attempt:06}").as_bytes());
            match context.open_writer(&draft, OpenOptions::CREATE_NEW) {
                Ok(writer) => {
                    context.files.chmod(&draft, original.mode)?;
                    return Ok((Self { files: context.files, target, draft: Some(draft) }, writer));
                }
                Err(Errno::Exists) => attempt += 1,
                Err(errno) => {
                    return Err(Error::failed(format_args!(
                        "couldn't open temporary file {}: {errno}",
                        draft.as_bstr()
                    )));
                }
            }
        }
    }

    /// Each `*` in `backup_suffix` stands for the file's name. With none, the name comes first.
    pub(super) fn finish(mut self, backup_suffix: &[u8]) -> Result<()> {
        let template =
            if backup_suffix.contains(&b'*') { backup_suffix.to_vec() } else { [b"*", backup_suffix].concat() };
        if template != b"*" {
            self.rename(&self.target, &template.replace("*", &self.target))?;
        }
        if let Some(draft) = &self.draft {
            self.rename(draft, &self.target)?;
        }
        self.draft = None;
        Ok(())
    }

    fn rename(&self, from: &[u8], to: &[u8]) -> Result<()> {
        let renamed = self.files.rename(from, to);
        renamed.map_err(|errno| Error::failed(format_args!("cannot rename {}: {errno}", from.as_bstr())))
    }
}

impl Drop for Rewrite<'_> {
    fn drop(&mut self) {
        if let Some(draft) = &self.draft {
            _ = self.files.unlink(draft);
        }
    }
}
