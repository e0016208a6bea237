//! `-b`: an existing destination is renamed before it is replaced.

use tenantbox_command::fs::path;
use tenantbox_command::{Args, Env, Files, Result, choose, quote};

use crate::arguments::parse_number;
use crate::report::Explain;

pub const SHORT_OPTION: (&str, &str) = ("-b", "keep a backup of each destination that exists");
pub const LONG_OPTION: (&str, &str) = ("--backup[=CONTROL]", "the same, named as none, simple, existing or numbered");
pub const SUFFIX_OPTION: (&str, &str) = ("-S, --suffix=SUFFIX", "end simple backups with SUFFIX, not ~");

#[derive(Clone, Copy, PartialEq)]
enum Naming {
    Simple,
    /// Numbered if there are numbered backups already.
    Existing,
    Numbered,
}

const NAMINGS: &[(&str, Option<Naming>)] = &[
    ("none", None),
    ("off", None),
    ("simple", Some(Naming::Simple)),
    ("never", Some(Naming::Simple)),
    ("existing", Some(Naming::Existing)),
    ("nil", Some(Naming::Existing)),
    ("numbered", Some(Naming::Numbered)),
    ("t", Some(Naming::Numbered)),
];

pub struct Backup {
    naming: Naming,
    suffix: Vec<u8>,
}

impl Backup {
    pub fn from_args(args: &Args, env: &Env) -> Result<Option<Self>> {
        if args.last_of(&["-b", "--backup", "-S"]).is_none() {
            return Ok(None);
        }
        let naming = match (args.values("--backup").last(), env.get("VERSION_CONTROL")) {
            (Some(word @ [_, ..]), _) => choose("backup type", word, NAMINGS)?,
            (_, Some(word @ [_, ..])) => choose("$VERSION_CONTROL", word, NAMINGS)?,
            _ => Some(Naming::Existing),
        };
        let suffix = args.value("-S").or(env.get("SIMPLE_BACKUP_SUFFIX"));
        let suffix = suffix.filter(|suffix| !suffix.is_empty() && !suffix.contains(&b'/')).unwrap_or(b"~").to_vec();
        Ok(naming.map(|naming| Self { naming, suffix }))
    }

    pub fn is_numbered(&self) -> bool {
        self.naming == Naming::Numbered
    }

    pub fn name_for(&self, files: &Files, file: &[u8]) -> Vec<u8> {
        let file = path::trim_trailing_slashes(file);
        let highest = if self.naming == Naming::Simple { None } else { highest_number(files, file) };
        if highest.is_none() && self.naming != Naming::Numbered {
            return [file, &self.suffix].concat();
        }
        [file, format!(".~{}~", u128::from(highest.unwrap_or(0)) + 1).as_bytes()].concat()
    }

    /// Returns the backup's name.
    pub fn make(&self, files: &Files, file: &[u8]) -> Result<Vec<u8>> {
        let name = self.name_for(files, file);
        files.rename(file, &name).explain("cannot backup", file)?;
        Ok(name)
    }
}

fn highest_number(files: &Files, file: &[u8]) -> Option<u64> {
    let base = path::basename(file);
    let number = |name: &[u8]| parse_number(name.strip_prefix(base)?.strip_prefix(b".~")?.strip_suffix(b"~")?);
    files.read_dir(path::dirname(file)).ok()?.iter().filter_map(|entry| number(&entry.name)).max()
}

/// The line of `-v`, after its verb.
pub fn arrow(source: &[u8], destination: &[u8], backup: Option<&[u8]>) -> String {
    let note = backup.map(|backup| format!(" (backup: {})", quote::always(backup))).unwrap_or_default();
    format!("{} -> {}{note}", quote::always(source), quote::always(destination))
}
