//! `-x`: making files from members. Without `-P`, none is made outside the directory of extraction.

use tenantbox_command::fs::{self, Timestamp, path};
use tenantbox_command::{Errno, Error, Process, Result, quote};

use super::header::{Member, kind};
use super::options::Existing;
use super::read::Archive;
use super::{Tar, cannot, shown};
use crate::unpack::{self, Postponed};

fn climbs(name: &[u8]) -> bool {
    path::components(name).any(|component| component == b"..")
}

impl Tar<'_, '_> {
    pub(super) fn extract(&mut self) -> Result<()> {
        let mut postponed = Postponed::default();
        let outcome = self.for_each_selected(|tar, stored, archive, process| {
            let member = tar.renamed_for_extraction(stored)?;
            if !tar.options.keeps_absolute_names && climbs(&stored.name) {
                tar.fail(format_args!("{}: Member name contains '..'", shown(&stored.name)));
                return Ok(());
            } else if member.name.is_empty() {
                return Ok(());
            }
            tar.list(&member, &stored.name)?;
            if tar.options.extracting.to_stdout {
                return archive.content(|piece| tar.context.stdout.write(piece));
            }
            tar.extract_member(&member, archive, process, &mut postponed)
        });
        postponed.apply()?.into_iter().for_each(|(name, errno)| self.fail_to("restore", &name, errno));
        outcome
    }

    fn extract_member(
        &mut self,
        member: &Member,
        archive: &mut Archive,
        process: &Process,
        postponed: &mut Postponed,
    ) -> Result<()> {
        let (files, extracting) = (&process.files, &self.options.extracting);
        let (name, link) = (path::trim_trailing_slashes(&member.name), &member.link[..]);
        if !self.make_room(name, member, process) {
            return Ok(());
        }
        let mode = if extracting.ignores_umask { member.mode } else { member.mode & 0o777 & !files.umask() };
        let modified = (!extracting.skips_times).then(|| Timestamp::from_seconds(member.modified));
        let (outcome, action): (fs::Result<()>, _) = match member.kind {
            kind::DIRECTORY => {
                let made = if files.stat(name).is_ok_and(|found| found.is_dir()) {
                    Ok(())
                } else {
                    unpack::with_parents(process, name, || files.mkdir(name, 0o777))
                };
                (made.map(|()| postponed.directory(process, name, mode, modified)), "mkdir".into())
            }
            kind::SYMLINK => {
                let made = if link.starts_with(b"/") || climbs(link) {
                    postponed.symlink(process, name, link, modified)
                } else {
                    unpack::with_parents(process, name, || files.symlink(link, name))
                        .and_then(|()| files.set_times(name, None, modified, false))
                };
                (made, format!("create symlink to {}", quote::curly(link)))
            }
            kind::HARD_LINK if link == name => return Ok(()),
            kind::HARD_LINK => (
                unpack::with_parents(process, name, || files.link(link, name)),
                format!("hard link to {}", quote::curly(link)),
            ),
            kind::FILE => match unpack::create_file(process, name, 0o600) {
                Ok(mut file) => {
                    let written = archive.content(|piece| file.write(piece)).and_then(|()| file.flush());
                    self.explain_write(name, written)?;
                    (
                        files.set_times(name, None, modified, false).and_then(|()| files.chmod(name, mode)),
                        "utime".into(),
                    )
                }
                Err(errno) => (Err(errno), "open".into()),
            },
            kind::FIFO => (Err(Errno::NotPermitted), "mkfifo".into()),
            kind::CHARACTER_DEVICE | kind::BLOCK_DEVICE => (Err(Errno::NotPermitted), "mknod".into()),
            other => {
                self.fail(cannot(
                    "extract",
                    name,
                    format_args!("members of type '{}' are not supported", shown(&[other])),
                ));
                return Ok(());
            }
        };
        if let Err(errno) = outcome {
            self.fail_to(&action, name, errno);
        }
        Ok(())
    }

    fn explain_write(&mut self, name: &[u8], outcome: Result<()>) -> Result<()> {
        outcome.map_err(|error| match error {
            Error::Write(errno) => cannot("write", name, errno),
            // GNU says this once for the member, and once more as it gives up.
            Error::Failed(_) => {
                self.fail(&error);
                error
            }
            other => other,
        })
    }

    /// Removes what is in the member's way, and says whether to go on.
    fn make_room(&mut self, name: &[u8], member: &Member, process: &Process) -> bool {
        let Ok(existing) = process.files.lstat(name) else { return true };
        let is_directory = existing.is_dir() && member.kind == kind::DIRECTORY;
        match self.options.extracting.existing {
            _ if is_directory && self.options.extracting.spares_directories => false,
            Existing::Fail => !is_directory,
            Existing::Skip => {
                if self.listing.is_shown() {
                    self.context.warn(format_args!("{}: skipping existing file", shown(name)));
                }
                false
            }
            _ if is_directory || (member.kind == kind::HARD_LINK && member.link == name) => true,
            Existing::SkipIfNewer if existing.modified.seconds() >= member.modified => {
                self.context.warn(format_args!("Current {} is newer or same age", quote::curly(name)));
                false
            }
            // If it cannot be removed, making the new file fails and says why.
            Existing::Replace | Existing::SkipIfNewer => {
                _ = if existing.is_dir() { process.files.rmdir(name) } else { process.files.unlink(name) };
                true
            }
        }
    }
}
