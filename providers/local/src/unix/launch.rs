//! The command that starts a machine's relay, with or without confinement.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tenantbox_machine::{Error, Fault, Folders, Result, Spec};

#[cfg(target_os = "linux")]
use super::bubblewrap::Bubblewrap;
use super::folder::{self, Folder};

const PATH: &str = if cfg!(target_os = "macos") {
    "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
} else {
    "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
};

#[derive(Clone)]
pub enum Confinement {
    None,
    #[cfg(target_os = "linux")]
    Bubblewrap(Bubblewrap),
}

impl Confinement {
    pub fn new(is_unconfined: bool, read_only_paths: Vec<PathBuf>) -> Result<Self> {
        let unsupported = |message| Err(Error::new(Fault::Unsupported, message));
        match (is_unconfined, read_only_paths.is_empty()) {
            (true, true) => Ok(Self::None),
            (true, false) => unsupported(
                "An unconfined sandbox can write wherever the host can, so readOnlyPaths would bind nothing. Remove one.",
            ),
            #[cfg(target_os = "linux")]
            (false, _) => Bubblewrap::new(read_only_paths).map(Self::Bubblewrap),
            #[cfg(not(target_os = "linux"))]
            (false, _) => unsupported(
                "The local provider confines scripts with bubblewrap, which needs Linux. Use the docker provider, \
                or set sandbox.provider.unconfined if you trust every script.",
            ),
        }
    }

    /// Fails if confined scripts would see `real_path`, which is among `content` and is moved by `setting`.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables, reason = "only Linux confines"))]
    pub fn check_hidden(&self, real_path: &Path, content: &str, setting: &str) -> Result<()> {
        match self {
            Self::None => Ok(()),
            #[cfg(target_os = "linux")]
            Self::Bubblewrap(bubblewrap) => bubblewrap.check_hidden(real_path, content, setting),
        }
    }

    /// `prepare` is given the command first, while it still has the host's rights.
    pub fn command(
        &self,
        folder: &Folder,
        spec: &Spec,
        prepare: impl FnOnce(&mut Command),
    ) -> Result<(Command, Folders)> {
        let arguments = ["run".to_owned(), spec.lifetime.as_millis().to_string()];
        let (mut command, folders) = match self {
            Self::None => {
                let within = |name| folder.path().join(name).to_string_lossy().into_owned();
                let mut command = Command::new(folder.relay());
                prepare(&mut command);
                command.args(arguments).current_dir(within("workspace")).env_clear().env("TMPDIR", within("tmp"));
                (
                    command,
                    Folders { workspace: within("workspace"), home: within("home"), state: within(folder::STATE) },
                )
            }
            #[cfg(target_os = "linux")]
            Self::Bubblewrap(bubblewrap) => {
                (bubblewrap.command(folder, spec, &arguments, prepare)?, Folders::default())
            }
        };
        command.env("PATH", PATH).env("HOME", &folders.home);
        Ok((command, folders))
    }

    /// Why the relay did not start. `complaint` is its stderr.
    pub fn failure(&self, complaint: &str) -> Error {
        match self {
            Self::None => Error::new(Fault::Unreachable, format_args!("The local sandbox did not start: {complaint}")),
            #[cfg(target_os = "linux")]
            Self::Bubblewrap(_) => Bubblewrap::failure(complaint),
        }
    }
}

impl fmt::Display for Confinement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("unconfined"),
            #[cfg(target_os = "linux")]
            Self::Bubblewrap(bubblewrap) => write!(f, "confined, showing {:?}", bubblewrap.read_only_paths),
        }
    }
}
