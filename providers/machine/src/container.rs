//! What a sandbox is wherever it is a container, under Docker or in a pod.

use std::error::Error as StdError;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::sync::RwLock;
use tokio::time::timeout;

use crate::{Error, Fault, Finished, Machine, Result, Spec, input_of, run};

/// Public, and has bash, git, Python 3.12 with pip, and a C compiler.
const DEFAULT_IMAGE: &str = "docker.io/library/python:3.12-bookworm";
const LONGEST_IMAGE_NAME: usize = 512;

const USER_ID: u32 = 1000;

/// For the copy of the agent's files. It is made with the container, since only root could make it later.
pub const AGENT_FOLDER: &str = "/agent";

/// Enough to install packages, write anywhere, and end another user's process.
pub const ROOT_CAPABILITIES: [&str; 7] = ["CHOWN", "DAC_OVERRIDE", "FOWNER", "KILL", "SETFCAP", "SETGID", "SETUID"];

/// Its value is the name that the machine was created under.
pub const NAME_LABEL: &str = "tenantbox.sandbox";
/// Its value is the time, in seconds since 1970, after which any host may remove the machine.
pub const EXPIRY_LABEL: &str = "tenantbox.expires";
/// For a slow start, and for hosts whose clocks differ.
const EXPIRY_MARGIN_SECONDS: u64 = 120;

/// A script that fails, and prints why, in an image that lacks what every sandbox needs.
pub const CHECK_PROGRAMS: &str =
    r#"for name in tar sleep; do command -v $name >/dev/null || { echo "it has no $name"; exit 1; }; done"#;

pub fn image(spec: &Spec) -> &str {
    spec.image.as_deref().unwrap_or(DEFAULT_IMAGE)
}

pub fn check_image(spec: &Spec) -> Result<()> {
    let name = image(spec);
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-/:@[]".contains(&byte));
    if is_plain && (1..=LONGEST_IMAGE_NAME).contains(&name.len()) {
        return Ok(());
    }
    let message = "sandbox.provider.image is not the name of an image. Give one such as python:3.12.";
    Err(Error::new(Fault::InvalidSetting, message))
}

/// For an image that exists, but in which a sandbox could not start.
pub fn unfit_image(image: &str, cause: &str) -> Error {
    let cause = excerpt(cause);
    let cure = "Use a Linux image for this processor that has sh, tar and the basic commands";
    Error::new(Fault::Unsupported, format_args!("The image {image} cannot be a sandbox: {cause}. {cure}."))
}

/// Of the user that scripts run as, and of its group.
pub fn user_id(spec: &Spec) -> u32 {
    if spec.is_root { 0 } else { USER_ID }
}

/// The script of process 1, which ends the container after `seconds`. A waiting shell reaps orphans as an init would,
/// and no signal from inside reaches process 1, so a script's `pkill sleep` or `kill -9 -1` only restarts the wait.
pub fn keeper(seconds: u64) -> String {
    format!(
        "read now _ </proc/uptime; end=$((${{now%.*}} + {seconds} + 1)); \
         while read now _ </proc/uptime; left=$((end - ${{now%.*}})); [ $left -gt 0 ]; do \
         sleep $left || [ $? -gt 128 ] || exit; done"
    )
}

/// Whether it runs a script right now, which is fresher news than the state that its engine or cluster reports.
pub async fn answers(machine: &dyn Machine) -> bool {
    const PATIENCE: Duration = Duration::from_secs(10);
    let answer = timeout(PATIENCE, run(machine, ":", input_of(""))).await;
    matches!(answer, Ok(Ok(Finished { exit_code: 0, .. })))
}

/// Runs `script`, which starts with [`CHECK_PROGRAMS`], in a new machine.
pub async fn prepare(machine: &dyn Machine, image: &str, script: &str) -> Result<()> {
    const PATIENCE: Duration = Duration::from_secs(60);
    let finished = timeout(PATIENCE, run(machine, script, input_of(""))).await.map_err(|_| {
        Error::new(Fault::TimedOut, "The new sandbox timed out on its first command. Check the load of its host.")
    })?;
    match finished {
        Ok(Finished { exit_code: 0, .. }) => Ok(()),
        Ok(Finished { exit_code: 1, stdout, .. }) => Err(unfit_image(image, &String::from_utf8_lossy(&stdout))),
        Err(error) if error.fault != Fault::Gone => Err(error),
        _ => Err(unfit_image(image, "its shell ended at once, or had too little memory")),
    }
}

/// Rounded up, and no more than the 32 bits that a pod's deadline has.
pub fn lifetime_seconds(spec: &Spec) -> u64 {
    const TEN_YEARS: Duration = Duration::from_secs(10 * 365 * 24 * 3600);
    let lifetime = spec.lifetime.min(TEN_YEARS);
    lifetime.as_secs() + u64::from(lifetime.subsec_nanos() > 0)
}

/// In seconds since 1970.
pub fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

/// The [`EXPIRY_LABEL`] of a machine that has `seconds` to live.
pub fn expiry_after(seconds: u64) -> String {
    (now() + seconds + EXPIRY_MARGIN_SECONDS).to_string()
}

pub fn has_expired(label: Option<&String>) -> bool {
    label.and_then(|text| text.parse::<u64>().ok()).is_some_and(|expiry| expiry < now())
}

/// The error, and those that led to it.
pub fn causes<'a>(error: &'a (dyn StdError + 'static)) -> impl Iterator<Item = &'a (dyn StdError + 'static)> {
    std::iter::successors(Some(error), |&error| error.source())
}

/// The first cause, which says more than the layers of an HTTP client around it.
pub fn describe(error: &(dyn StdError + 'static)) -> String {
    excerpt(&causes(error).last().unwrap_or(error).to_string())
}

/// A server's words, cut to fit into one of our sentences.
pub fn excerpt(text: &str) -> String {
    const MOST_CHARACTERS: usize = 600;
    text.trim().trim_end_matches('.').chars().take(MOST_CHARACTERS).collect()
}

/// Requests that make something. A server goes on with one whose caller has given up, so a removal that did not wait
/// for it could find nothing, and leave behind what appears a moment later.
#[derive(Default)]
pub struct Creations(Arc<RwLock<()>>);

impl Creations {
    /// Runs `request` to its end, even if this future is dropped.
    pub async fn run<T: Send + 'static>(&self, request: impl Future<Output = T> + Send + 'static) -> Result<T> {
        let running = Arc::clone(&self.0).read_owned().await;
        let task = tokio::spawn(async move {
            let _running = running;
            request.await
        });
        task.await.map_err(|_| Error::new(Fault::Unreachable, "The request for a sandbox broke off. Try again."))
    }

    pub async fn settled(&self) {
        drop(self.0.write().await);
    }
}
