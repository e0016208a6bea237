//! `-d`: how the files differ from the members.

use tenantbox_command::{Errno, OpenOptions, Process, Reader, Result};

use super::header::{Member, kind};
use super::read::Archive;
use super::{Tar, shown};
use crate::transfer;

impl Tar<'_, '_> {
    pub(super) fn compare(&mut self) -> Result<()> {
        self.for_each_selected(|tar, stored, archive, process| {
            let member = tar.renamed_for_extraction(stored)?;
            tar.list(&member, &stored.name)?;
            let name = shown(&member.name);
            match differences(&member, archive, process).map_err(|error| error.errno()) {
                Ok(found) if found.is_empty() => return Ok(()),
                Ok(found) => {
                    found.iter().try_for_each(|difference| writeln!(tar.context.stdout, "{name}: {difference}"))?
                }
                Err(Ok(errno @ Errno::NotFound)) => {
                    tar.context.warn(format_args!("{name}: Warning: Cannot stat: {errno}"))
                }
                Err(cause) => tar.fail_to("open", &member.name, cause?),
            }
            tar.status = tar.status.max(1);
            Ok(())
        })
    }
}

fn differences(member: &Member, archive: &mut Archive, process: &Process) -> Result<Vec<String>> {
    let files = &process.files;
    let file = files.lstat(&member.name)?;
    let checks = match member.kind {
        kind::HARD_LINK => {
            let is_linked = files.lstat(&member.link)?.is_same_file(&file);
            return Ok((!is_linked).then(|| format!("Not linked to {}", shown(&member.link))).into_iter().collect());
        }
        kind::SYMLINK if file.is_symlink() => vec![(files.read_link(&member.name)? != member.link, "Symlink differs")],
        kind::DIRECTORY if file.is_dir() => vec![(file.mode != member.mode, "Mode differs")],
        kind::FILE if file.is_file() => vec![
            (file.mode != member.mode, "Mode differs"),
            (u64::from(file.owner) != member.owner.id, "Uid differs"),
            (u64::from(file.owner) != member.group.id, "Gid differs"),
            (file.modified.seconds() != member.modified, "Mod time differs"),
            (file.size != member.size, "Size differs"),
            (file.size == member.size && !has_same_content(member, archive, process)?, "Contents differ"),
        ],
        _ => vec![(true, "File type differs")],
    };
    Ok(checks.into_iter().filter(|(differs, _)| *differs).map(|(_, difference)| difference.into()).collect())
}

fn has_same_content(member: &Member, archive: &mut Archive, process: &Process) -> Result<bool> {
    let mut file = Reader::new(process.open(&member.name, OpenOptions::READ_IN_WALK)?, process.budget());
    let mut is_same = true;
    archive.content(|piece| {
        is_same &= transfer::take(&mut file, piece.len())? == piece;
        Ok(())
    })?;
    Ok(is_same)
}
