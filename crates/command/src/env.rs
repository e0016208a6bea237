use std::sync::Arc;

type Entry = (Vec<u8>, Vec<u8>);

/// Environment variables in the order they were set. Copied on write, so cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Env(Arc<Vec<Entry>>);

impl Env {
    pub fn get(&self, name: impl AsRef<[u8]>) -> Option<&[u8]> {
        self.iter().find(|(key, _)| *key == name.as_ref()).map(|(_, value)| value)
    }

    pub fn set(&mut self, name: impl AsRef<[u8]>, value: impl Into<Vec<u8>>) {
        let entries = Arc::make_mut(&mut self.0);
        match entries.iter_mut().find(|(key, _)| key == name.as_ref()) {
            Some(entry) => entry.1 = value.into(),
            None => entries.push((name.as_ref().to_vec(), value.into())),
        }
    }

    pub fn remove(&mut self, name: impl AsRef<[u8]>) {
        Arc::make_mut(&mut self.0).retain(|(key, _)| key != name.as_ref());
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.0.iter().map(|(name, value)| (&name[..], &value[..]))
    }

    /// Whether text is UTF-8 characters, and not bytes.
    pub fn is_utf8(&self) -> bool {
        is_utf8_locale(["LC_ALL", "LC_CTYPE", "LANG"].into_iter().filter_map(|name| self.get(name)))
    }
}

/// Given the values of `LC_ALL`, `LC_CTYPE` and `LANG`, of which the first that is not empty counts.
pub fn is_utf8_locale<'a>(mut settings: impl Iterator<Item = &'a [u8]>) -> bool {
    settings
        .find(|name| !name.is_empty())
        .is_some_and(|name| name.windows(3).any(|part| part.eq_ignore_ascii_case(b"utf")))
}

/// The names must be distinct.
impl FromIterator<Entry> for Env {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        Self(Arc::new(entries.into_iter().collect()))
    }
}
