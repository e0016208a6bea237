//! What is stored of a call's changes, so that they can be told from those of other calls in the same versions.
//!
//! It is a list of `<number> <path>` and NUL. The number is the version that has the path as the call found it.

use crate::Version;

/// In place of a version: nothing was at the path.
const ABSENT: Version = 0;
/// In place of a version: another call changed the path meanwhile.
const SHARED: Version = -1;

#[derive(Default)]
pub(crate) struct Journal<'a> {
    /// Each with the version that has its earlier state, unless the call created it.
    pub paths: Vec<(&'a [u8], Option<Version>)>,
    pub shared: Option<&'a [u8]>,
}

impl<'a> Journal<'a> {
    pub fn encode(&self) -> Vec<u8> {
        let paths = self.paths.iter().map(|&(path, version)| (path, version.unwrap_or(ABSENT)));
        let (mut bytes, mut digits) = (Vec::new(), itoa::Buffer::new());
        for (path, number) in paths.chain(self.shared.map(|path| (path, SHARED))) {
            for part in [digits.format(number).as_bytes(), b" ", path, b"\0"] {
                bytes.extend_from_slice(part);
            }
        }
        bytes
    }

    pub fn decode(bytes: &'a [u8]) -> Option<Self> {
        let mut journal = Self::default();
        for line in bytes.strip_suffix(b"\0")?.split(|&byte| byte == 0) {
            let mut fields = line.splitn(2, |&byte| byte == b' ');
            match (str::from_utf8(fields.next()?).ok()?.parse().ok()?, fields.next()?) {
                (SHARED, path) => journal.shared = Some(path),
                (ABSENT, path) => journal.paths.push((path, None)),
                (version, path) => journal.paths.push((path, Some(version))),
            }
        }
        Some(journal)
    }
}
