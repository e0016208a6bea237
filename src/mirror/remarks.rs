//! What a sync could not do, or did over another's work, in a few words for the end of stderr.

use std::collections::BTreeMap;

use bstr::ByteSlice;

const MOST_NAMED_PATHS: usize = 5;
const MOST_SHOWN_BYTES: usize = 300;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remark {
    Overwritten,
    NoRoom,
    Protected,
    Unread,
    Unfit,
    Unsent,
}

#[derive(Default)]
pub struct Remarks {
    /// The first paths of each kind, and how many there are.
    paths: BTreeMap<Remark, (Vec<String>, usize)>,
    sentences: Vec<String>,
}

impl Remarks {
    pub fn add(&mut self, remark: Remark, path: &[u8]) {
        let (named, count) = self.paths.entry(remark).or_default();
        if *count < MOST_NAMED_PATHS {
            // A part of a path could hold a part of a secret, which redaction would miss.
            named.push(if path.len() > MOST_SHOWN_BYTES {
                "a very long path".into()
            } else {
                path.as_bstr().to_string()
            });
        }
        *count += 1;
    }

    pub fn say(&mut self, sentence: impl Into<String>) {
        self.sentences.push(sentence.into());
    }

    pub fn into_sentences(self) -> impl Iterator<Item = String> {
        let about_paths = self.paths.into_iter().map(|(remark, (named, count))| {
            let more = if count > named.len() { format!(" and {} more", count - named.len()) } else { String::new() };
            remark.about(&(named.join(", ") + &more))
        });
        self.sentences.into_iter().chain(about_paths)
    }
}

impl Remark {
    fn about(self, paths: &str) -> String {
        match self {
            Self::Overwritten => format!(
                "another session or the host also changed {paths}. This call's version is kept, and the other is in the history"
            ),
            Self::NoRoom => format!(
                "no space left in the volume's quota for {paths}, which only this sandbox has. Remove some files, or move these to /tmp"
            ),
            Self::Protected => {
                format!("not saved, since the workspace has a protected file there: {paths}. Use another name")
            }
            Self::Unread => format!("not saved, since it could not be read: {paths}. Check its mode"),
            Self::Unfit => {
                format!(
                    "not saved, since the path is too long or something else is in its way: {paths}. Use another name"
                )
            }
            Self::Unsent => format!("left out of the sandbox, since it is larger than the volume's quota: {paths}"),
        }
    }
}
