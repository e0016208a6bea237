//! The lines of `-t` and `-v`.

use tenantbox_command::{Context, Result};
use tenantbox_format::mode;
use tenantbox_format::time::{self, TimeZone};

use super::header::{Account, Member, kind};
use super::options::{Operation, Options};
use super::{Tar, shown};

pub struct Listing {
    /// 0 shows nothing, 1 the name, and more the details.
    level: usize,
    /// Standard output may be taken by the archive or by the members' content.
    uses_stderr: bool,
    /// Of "owner/group size". It only grows, since the lines to come are not known.
    account_width: usize,
    zone: TimeZone,
}

impl Listing {
    pub fn new(context: &Context, operation: Operation, options: &Options) -> Self {
        Self {
            level: options.verbosity + usize::from(operation == Operation::List),
            uses_stderr: options.extracting.to_stdout || (operation == Operation::Create && options.archive == b"-"),
            account_width: 19,
            zone: time::zone(context.env.get("TZ").filter(|_| !options.shows_utc)),
        }
    }

    pub fn is_shown(&self) -> bool {
        self.level > 0
    }

    fn details(&mut self, member: &Member, options: &Options) -> String {
        let letter = match member.kind {
            kind::FILE | kind::SPARSE => '-',
            kind::HARD_LINK => 'h',
            kind::SYMLINK => 'l',
            kind::CHARACTER_DEVICE => 'c',
            kind::BLOCK_DEVICE => 'b',
            kind::DIRECTORY => 'd',
            kind::FIFO => 'p',
            _ => '?',
        };
        let spell = |account: &Account| {
            if options.uses_ids || account.name.is_empty() { account.id.to_string() } else { shown(&account.name) }
        };
        let (accounts, size) = (format!("{}/{} ", spell(&member.owner), spell(&member.group)), member.size.to_string());
        self.account_width = self.account_width.max(accounts.len() + size.len());
        let gap = " ".repeat(self.account_width - accounts.len() - size.len());
        let format: &[u8] = if options.shows_seconds { b"%F %T" } else { b"%F %R" };
        let time = time::at_seconds(member.modified, &self.zone).map(|time| shown(&time::strftime(format, &time)));
        let time = time.unwrap_or_else(|| member.modified.to_string());
        format!("{letter}{} {accounts}{gap}{size} {time} ", mode::render(member.mode))
    }
}

impl Tar<'_, '_> {
    /// `member` has been renamed, but is usually shown under the name that it had before.
    pub(super) fn list(&mut self, member: &Member, original_name: &[u8]) -> Result<()> {
        let name = if self.options.shows_transformed { &member.name } else { original_name };
        let line = match (self.listing.level, member.kind) {
            (0, _) => return Ok(()),
            (1, _) => format!("{}\n", shown(name)),
            (_, kind) => {
                let link = match kind {
                    kind::SYMLINK => format!(" -> {}", shown(&member.link)),
                    kind::HARD_LINK => format!(" link to {}", shown(&member.link)),
                    _ => String::new(),
                };
                format!("{}{}{link}\n", self.listing.details(member, self.options), shown(name))
            }
        };
        if self.listing.uses_stderr {
            self.context.write_stderr(line.as_bytes());
            return Ok(());
        }
        self.context.stdout.write(line.as_bytes())
    }
}
