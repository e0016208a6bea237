//! `--delete`: the members that stay move up within the file.

use std::io::SeekFrom;

use tenantbox_command::{OpenOptions, Result, Writer};

use super::Tar;
use super::create::write_end;
use super::selection::Selection;
use crate::transfer;

impl Tar<'_, '_> {
    pub(super) fn delete(&mut self) -> Result<()> {
        let (names, budget) = (&self.options.names, self.context.budget);
        let mut archive = self.open_in_place(OpenOptions::READ)?;
        let mut selection = Selection::new(names);
        let mut kept = Vec::new();
        while let Some(member) = self.next_member(&mut archive)? {
            if names.given.is_empty() || selection.pick(&member, budget)?.is_none() {
                kept.push(archive.member_start..archive.member_end());
            }
        }
        if self.status != 0 {
            return Ok(());
        }
        let target = self.context.process.open(&self.options.archive, OpenOptions::READ_WRITE)?;
        let mut writer = Writer::new(target.clone(), budget);
        let mut length = 0;
        for range in kept {
            archive.input.seek(SeekFrom::Start(range.start))?;
            length += transfer::copy(&mut archive.input, &mut writer, range.end - range.start)?;
        }
        let length = write_end(&mut writer, length)?;
        target.file().map_or(Ok(()), |file| file.set_len(length))?;
        self.report_missing(&selection);
        Ok(())
    }
}
