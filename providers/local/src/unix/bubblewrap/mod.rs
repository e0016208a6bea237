//! Confinement: new namespaces, no capabilities, and a view of the host that holds little but its programs.

mod account;
mod seccomp;
mod view;

use std::env;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tenantbox_machine::{Error, Fault, Network, Result, Spec};

use self::account::Account;
use self::view::View;
use super::folder::Folder;
use super::os;

/// Processes and threads together. Linux counts them for each user namespace.
const MOST_TASKS: u32 = 1024;
const ISOLATION: [&str; 7] = [
    "--unshare-all",
    // The one before only tries this.
    "--unshare-user",
    "--cap-drop",
    "ALL",
    "--as-pid-1",
    "--new-session",
    "--die-with-parent",
];
const OTHER_WAYS: &str = "Or use the docker provider, or set sandbox.provider.unconfined if you trust every script.";

#[derive(Clone)]
pub struct Bubblewrap {
    pub read_only_paths: Vec<PathBuf>,
}

impl Bubblewrap {
    pub fn new(read_only_paths: Vec<PathBuf>) -> Result<Self> {
        read_only_paths.iter().try_for_each(|path| view::check_read_only_path(path))?;
        Ok(Self { read_only_paths })
    }

    pub fn check_hidden(&self, real_path: &Path, content: &str, setting: &str) -> Result<()> {
        let holds_it = |shown: &PathBuf| shown.canonicalize().is_ok_and(|shown| real_path.starts_with(shown));
        let Some(shown) = view::program_folders().chain(self.read_only_paths.clone()).find(holds_it) else {
            return Ok(());
        };
        let cure = format!("Move {setting} out of it, or name less in sandbox.provider.readOnlyPaths.");
        let message = format!("Scripts can read {}, which holds {content}. {cure}", shown.display());
        Err(Error::new(Fault::InvalidSetting, message))
    }

    /// Runs the relay with `arguments`. `prepare` is given the command while it still has the host's rights.
    pub fn command(
        &self,
        folder: &Folder,
        spec: &Spec,
        arguments: &[String],
        prepare: impl FnOnce(&mut Command),
    ) -> Result<Command> {
        let unready = |error| os::failure("prepare the local sandbox", &error);
        let sandboxes = folder.path().parent().unwrap_or(folder.path());
        self.check_hidden(sandboxes, "other tenants' sandboxes", "TMPDIR")?;
        let mut account = Account::choose()?;
        let program = account.reach(&find_program()?).map_err(unready)?;
        let is_online = spec.network == Network::Open;
        let mut view = View::new(&mut account);
        view.add_system(is_online).and_then(|()| view.add_own(folder, is_online)).map_err(unready)?;
        self.read_only_paths.iter().try_for_each(|path| view.add_read_only(path))?;
        let mounts = view.finish();

        let mut command = Command::new(program);
        prepare(&mut command);
        command.env_clear().current_dir("/").args(ISOLATION).args(is_online.then_some("--share-net"));
        command.args(["--uid", view::USER_ID, "--gid", view::USER_ID, "--hostname", view::HOST_NAME]).args(mounts);
        seccomp::pass_filter(&mut command).map_err(unready)?;
        command.args([view::RELAY]).args(arguments).arg(MOST_TASKS.to_string());
        account.hand_over(folder).map_err(unready)?;
        account.assume(&mut command);
        Ok(command)
    }

    /// `complaint` is bubblewrap's stderr.
    pub fn failure(complaint: &str) -> Error {
        let signs = ["namespace", "uid map", "RTM_NEWADDR", "Operation not permitted", "Failed to make / slave"];
        let (fault, cure) = if signs.iter().any(|sign| complaint.contains(sign)) {
            let cure = "It needs unprivileged user namespaces. Allow them with the sysctls user.max_user_namespaces \
                and kernel.unprivileged_userns_clone, with an AppArmor profile for bwrap on Ubuntu 24.04 and later, \
                or with a looser seccomp profile if the host is in a container.";
            (Fault::Unsupported, cure)
        } else {
            (Fault::Unreachable, "Check readOnlyPaths, and that programs may run from TMPDIR.")
        };
        Error::new(fault, format_args!("bubblewrap could not start the sandbox ({complaint}). {cure} {OTHER_WAYS}"))
    }
}

fn find_program() -> Result<PathBuf> {
    let is_program = |path: &PathBuf| path.metadata().is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0);
    let search_path = env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
    let folders = env::split_paths(&search_path).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join("bwrap")).find(is_program).ok_or_else(|| {
        let cure = "Install it, as with `apt install bubblewrap` or `dnf install bubblewrap`.";
        let message =
            format!("The local provider needs bubblewrap, and there is no bwrap in PATH. {cure} {OTHER_WAYS}");
        Error::new(Fault::Unsupported, message)
    })
}
