//! Guardrails. They judge what a script does, not how it is spelled, at three points: the parsed script before it
//! starts, each command once its arguments are expanded, and each access to a file.

mod commands;
mod fork_bomb;
mod leak;
mod paths;
mod policy;
mod script;

use std::fmt;
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use serde::Serialize;
use tenantbox_budget::{Budget, Stop};
use tenantbox_fs::{self as fs, Errno, Files, Protection, TreeChange};

pub use self::policy::Policy;
use crate::file_methods;
use crate::redact::MARKER;
use crate::sandbox::Sandbox;

#[derive(Clone, Copy, Debug, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Category {
    Destructive,
    Credential,
    Network,
    Policy,
}

/// A refusal. The reason is for a model, and says what to do instead.
#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct Blocked {
    pub category: Category,
    pub reason: String,
}

type Check = Result<(), Blocked>;

impl Blocked {
    fn destructive(reason: impl fmt::Display) -> Self {
        Self { category: Category::Destructive, reason: reason.to_string() }
    }

    fn credential(reason: impl fmt::Display) -> Self {
        Self { category: Category::Credential, reason: reason.to_string() }
    }

    pub fn policy(reason: impl fmt::Display) -> Self {
        Self { category: Category::Policy, reason: reason.to_string() }
    }

    fn protected_read(path: &[u8]) -> Self {
        let advice = "Work without its content, or ask the user for what you need.";
        Self::credential(format_args!("{} holds credentials and cannot be read. {advice}", path.as_bstr()))
    }
}

/// The first refusal in a call.
pub type Verdict = Arc<OnceLock<Blocked>>;

pub struct Guard {
    pub sandbox: Arc<Sandbox>,
    pub verdict: Verdict,
    /// The script to stop at a refusal. A file method has none.
    pub budget: Option<Budget>,
}

impl Guard {
    /// A model that rewrites a file from what it was shown would lose the secrets in it, which it saw as the marker.
    pub fn check_rewrite(&self, files: &Files, path: &[u8], content: &[u8]) -> Result<(), Stop> {
        self.check_rewrite_of(path, content, |most_bytes| file_methods::read(files, path, most_bytes).ok())
    }

    /// `read` gives the file as it is, unless it has more than so many bytes.
    pub fn check_rewrite_of(
        &self,
        path: &[u8],
        content: &[u8],
        read: impl FnOnce(u64) -> Option<Vec<u8>>,
    ) -> Result<(), Stop> {
        let count_markers = |text: &[u8]| text.find_iter(MARKER).count();
        let Sandbox { redactor, limits, policy, .. } = &*self.sandbox;
        if count_markers(content) == 0 || policy.is_protected(path) {
            return Ok(());
        }
        let old = read(limits.read_file_bytes.max(limits.write_file_bytes)).unwrap_or_default();
        if !redactor.would_change(&old) || count_markers(content) <= count_markers(&old) {
            return Ok(());
        }
        let advice = "Change only the other lines, for example with sed -i.";
        let path = path.as_bstr();
        self.enforce(Err(Blocked::credential(format_args!(
            "{path} holds a secret, which this write would replace with {MARKER}. {advice}"
        ))))
    }

    /// Such an edit cannot match, since the file has the secret where the model was shown the marker.
    pub fn check_edit(&self, path: &[u8], content: &[u8], old_text: &[u8]) -> Result<(), Stop> {
        if !old_text.contains_str(MARKER)
            || content.contains_str(old_text)
            || !self.sandbox.redactor.would_change(content)
        {
            return Ok(());
        }
        let path = path.as_bstr();
        self.enforce(Err(Blocked::credential(format_args!(
            "{path} holds a secret where you see {MARKER}. Leave that out of the edit, and change the text beside it."
        ))))
    }

    /// An attachment leaves the sandbox byte for byte, so it cannot be redacted.
    pub fn check_upload(&self, path: &[u8], content: &[u8]) -> Result<(), Stop> {
        if !self.sandbox.redactor.contains_secret(content) {
            return Ok(());
        }
        let path = path.as_bstr();
        self.enforce(Err(Blocked::credential(format_args!(
            "{path} holds a secret, and cannot be uploaded. Upload a copy without it."
        ))))
    }

    pub fn enforce(&self, check: Check) -> Result<(), Stop> {
        let Err(Blocked { category, reason }) = check else { return Ok(()) };
        self.verdict.get_or_init(|| Blocked { category, reason: self.sandbox.redactor.text(reason) });
        Err(self.budget.as_ref().map_or(Stop::Blocked, |budget| budget.stop(Stop::Blocked)))
    }

    fn is_custom(&self, name: &[u8]) -> bool {
        self.sandbox.custom_commands.iter().any(|custom| custom.as_bytes() == name)
    }

    pub fn check_variables(&self, argv: &[Vec<u8>], variables: impl FnOnce() -> Vec<Vec<u8>>) -> Result<(), Stop> {
        self.enforce(leak::check(argv.iter().map(Vec::as_slice), variables))
    }

    pub fn check_command(&self, argv: &[Vec<u8>], files: &Files) -> Result<(), Stop> {
        self.enforce(self.sandbox.policy.check_command(argv))?;
        if !argv.first().is_some_and(|name| commands::is_watched(name) && !self.is_custom(name)) {
            return Ok(());
        }
        let words: Vec<_> = argv.iter().map(|word| Some(&word[..])).collect();
        let words = commands::skip_wrappers(&words);
        self.enforce(commands::check(words, Some(files.cwd())).and_then(|()| commands::check_power(words)))
    }
}

impl fs::Guard for Guard {
    fn protection(&self, path: &[u8]) -> Protection {
        if self.sandbox.policy.is_protected(path) { Protection::Protected } else { Protection::Unlisted }
    }

    fn block_read(&self, path: &[u8]) {
        _ = self.enforce(Err(Blocked::protected_read(path)));
    }

    fn check_device_write(&self, path: &[u8]) -> fs::Result<()> {
        self.enforce(paths::check_device_write(path)).map_err(|_| Errno::PermissionDenied)
    }

    fn check_tree_change(&self, path: &[u8], change: TreeChange) -> fs::Result<()> {
        self.enforce(paths::check_tree_change(path, change)).map_err(|_| Errno::PermissionDenied)
    }
}
