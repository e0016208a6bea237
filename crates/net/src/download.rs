//! What curl and wget have in common.

use std::str::FromStr;
use std::time::Duration;

use bstr::ByteSlice;
use tenantbox_command::{Args, Error, Result};
use url::Url;

use crate::Response;

pub const FORM_TYPE: &str = "application/x-www-form-urlencoded";

/// Options that a sandbox has on purpose no use for, each under its first spelling, and why.
pub type Refusals = &'static [(&'static [&'static str], &'static str)];

pub fn refuse_options(args: &Args, refusals: Refusals) -> Result<()> {
    for (name, _) in args.options() {
        if let Some((_, reason)) = refusals.iter().find(|(names, _)| names.contains(&name)) {
            return Err(Error::failed(format_args!("option {name}: is not available in this sandbox: {reason}")));
        }
    }
    Ok(())
}

pub fn number<T: FromStr>(args: &Args, option: &str) -> Result<Option<T>> {
    let parse = |text: &[u8]| text.to_str().ok()?.parse().ok().map(Some);
    args.value(option).map_or(Some(None), parse).ok_or_else(|| not_a_number(option))
}

/// Zero stands for no limit.
pub fn seconds(args: &Args, option: &str) -> Result<Option<Duration>> {
    const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);
    let duration = number(args, option)?.map(Duration::try_from_secs_f64).transpose();
    let duration = duration.map_err(|_| not_a_number(option))?;
    Ok(duration.filter(|duration| !duration.is_zero()).map(|duration| duration.min(LONGEST)))
}

pub fn not_a_number(option: &str) -> Error {
    Error::usage(format_args!("option {option}: expected a proper numerical parameter"))
}

/// The last part of the path, still percent-encoded.
pub fn name_in_url(url: &Url) -> &str {
    url.path().rsplit('/').next().unwrap_or_default()
}

/// The name that the server suggests, without any folder.
pub fn suggested_name(response: &Response) -> Option<&[u8]> {
    let (_, value) = response.headers.get("Content-Disposition")?.split_once_str("filename=")?;
    let name = match value {
        [quote @ (b'"' | b'\''), rest @ ..] => rest.split(|byte| byte == quote).next()?,
        _ => value.split_str(";").next()?,
    };
    name.rsplit(|byte| b"/\\".contains(byte)).next().filter(|name| !matches!(*name, b"" | b"." | b".."))
}

pub fn in_folder(folder: Option<&[u8]>, name: &[u8]) -> Vec<u8> {
    folder.map_or_else(|| name.to_vec(), |folder| [folder.strip_suffix(b"/").unwrap_or(folder), b"/", name].concat())
}
