//! Deciding which file a patch is for, and which way round it goes.

use bstr::ByteSlice;
use tenantbox_command::fs::path;
use tenantbox_command::{Result, quote};

use super::header::{Move, Presence};
use super::options::Verbosity;
use super::{Job, Patcher};

const FILE_TYPE_BITS: u32 = 0o170_000;
const REGULAR_FILE: u32 = 0o100_000;
const RULE: &str = "--------------------------";

/// The two differ for a rename or a copy.
pub struct Target {
    pub source: Vec<u8>,
    pub destination: Vec<u8>,
}

impl Patcher<'_, '_> {
    /// Marks the job as skipped if it cannot be done. There is still a target if its hunks should be kept as rejects.
    pub(super) fn choose_target(&mut self, job: &mut Job) -> Result<Option<Target>> {
        let names = self.candidates(job)?;
        let existing = best_name(names.iter().filter(|name| self.store.stat(name).is_some()));
        let moved = job.after().name.clone().filter(|name| job.header.moves.is_some() && names.contains(name));
        let mut source = job.before().name.clone().filter(|name| moved.is_some() && names.contains(name));
        source = source.filter(|name| self.store.stat(name).is_some()).or(existing);
        if let Some(name) = source.as_ref().or(names.last()).cloned()
            && (self.question_direction(job, &name)? || self.options.target.is_some())
        {
            source = Some(name);
        }
        let is_created = job.before().presence != Presence::Present;
        let source = source.or_else(|| best_name(names.iter().filter(|_| is_created)));
        if let (None, Some(moves)) = (&source, job.header.moves) {
            job.is_skipped = true;
            let verb = if moves == Move::Rename { "rename" } else { "copy" };
            return self.say(format_args!("Cannot {verb} file without two valid file names\n")).map(|()| None);
        }
        if source.is_none() || self.options.verbosity == Verbosity::Verbose {
            self.show_preamble(job, source.is_none())?;
        }
        let Some(source) = source else { return self.give_up(job).map(|()| None) };
        if job.is_skipped || !self.is_supported(job, &source)? {
            job.is_skipped = true;
            return Ok(None);
        }
        self.inspect_file(job, &source)?;
        Ok(Some(Target { destination: moved.unwrap_or_else(|| source.clone()), source }))
    }

    fn inspect_file(&mut self, job: &mut Job, name: &[u8]) -> Result<()> {
        let shown = quote::for_shell(name);
        match self.store.stat(name) {
            Some(metadata) if !metadata.is_file() => {
                self.say(format_args!("File {shown} is not a regular file -- refusing to patch\n"))?;
                job.is_skipped = true;
            }
            Some(metadata) if !metadata.permits(2) && self.options.output.is_none() => {
                self.say(format_args!("File {shown} is read-only; trying to patch anyway\n"))?;
            }
            _ => {}
        }
        Ok(())
    }

    /// The names that the file may have. A patch may not reach outside the working directory.
    fn candidates(&mut self, job: &Job) -> Result<Vec<Vec<u8>>> {
        if let Some(target) = self.options.target {
            return Ok(vec![target.to_vec()]);
        }
        let mut named: Vec<_> = job.header.sides.iter().filter_map(|side| side.name.clone()).collect();
        named.dedup();
        if named.is_empty() {
            named.extend(job.header.index_name.clone());
        }
        let (safe, dangerous): (Vec<_>, _) = named.into_iter().partition(|name| self.store.is_within_reach(name));
        for name in dangerous {
            self.say(format_args!("Ignoring potentially dangerous file name {}\n", quote::for_shell(&name)))?;
        }
        Ok(safe)
    }

    fn is_supported(&mut self, job: &Job, name: &[u8]) -> Result<bool> {
        let mut modes = job.header.sides.iter().filter_map(|side| side.mode);
        let unsupported = match job.header.is_binary {
            true => "git binary diffs",
            false if modes.any(|mode| mode & FILE_TYPE_BITS != REGULAR_FILE) => "git diffs of links",
            false => return Ok(true),
        };
        self.say(format_args!("File {}: {unsupported} are not supported.\n", quote::for_shell(name)))?;
        Ok(false)
    }

    /// Says whether the patch would create a file that is there, or remove one that is not.
    fn question_direction(&mut self, job: &mut Job, name: &[u8]) -> Result<bool> {
        let (action, state) =
            match (self.store.stat(name).map(|file| file.size), job.before().presence, job.after().presence) {
                (Some(1..), Presence::Absent, _) | (Some(0), Presence::Absent, Presence::Empty) => {
                    ("create", "already exists")
                }
                (None, Presence::Absent, _)
                | (Some(0), Presence::Empty, _)
                | (.., Presence::Present)
                | (Some(1..), ..) => return Ok(false),
                (None, ..) => ("delete", "does not exist"),
                (Some(0), ..) => ("empty out", "is already empty"),
            };
        let (when, name) = (if job.is_reversed { ", when reversed," } else { "" }, quote::for_shell(name));
        self.offer_to_reverse(job, &format!("The next patch{when} would {action} the file {name},\nwhich {state}!"))?;
        Ok(true)
    }

    /// Reverses the job, skips it or lets it go ahead, as the options say.
    pub(super) fn offer_to_reverse(&mut self, job: &mut Job, doubt: &str) -> Result<()> {
        if self.options.is_forward_only {
            job.is_skipped = true;
            self.say(format_args!("{doubt}  Skipping patch.\n"))
        } else if self.options.is_forced {
            self.tell(format_args!("{doubt}  Applying it anyway.\n"))
        } else if self.options.is_batch {
            job.is_reversed = !job.is_reversed;
            self.say(format_args!("{doubt}  {} -R.\n", if job.is_reversed { "Assuming" } else { "Ignoring" }))
        } else {
            job.is_skipped = true;
            let verb = if job.is_reversed { "Ignore" } else { "Assume" };
            self.say(format_args!("{doubt}  {verb} -R? [n] \nApply anyway? [n] \n"))?;
            self.tell("Skipping patch.\n")
        }
    }

    fn show_preamble(&mut self, job: &Job, is_lost: bool) -> Result<()> {
        if is_lost {
            self.tell(format_args!("can't find file to patch at input line {}\n", self.reader.position + 1))?;
            self.tell(match self.options.strip {
                None => "Perhaps you should have used the -p or --strip option?\n",
                Some(_) => "Perhaps you used the wrong -p or --strip option?\n",
            })?;
        }
        if job.header.preamble.is_empty() {
            return Ok(());
        }
        self.say(format_args!("The text leading up to this was:\n{RULE}\n"))?;
        job.header.preamble.iter().try_for_each(|line| self.say(format_args!("|{}", line.as_bstr())))?;
        self.say(format_args!("{RULE}\n"))
    }

    fn give_up(&mut self, job: &mut Job) -> Result<()> {
        job.is_skipped = true;
        if self.options.is_forced || self.options.is_batch {
            return self.say("No file to patch.  Skipping patch.\n");
        }
        self.say("File to patch: \nSkip this patch? [y] \n")?;
        self.tell("Skipping patch.\n")
    }
}

/// The one with the fewest directories, and then the shortest.
fn best_name<'n>(names: impl Iterator<Item = &'n Vec<u8>>) -> Option<Vec<u8>> {
    names.min_by_key(|name| (path::components(name).count(), path::basename(name).len(), name.len())).cloned()
}
