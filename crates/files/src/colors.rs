use bstr::ByteSlice;
use tenantbox_command::Env;
use tenantbox_command::fs::{FileKind, Metadata};

const DEFAULT_COLORS: &[u8] =
    b"di=01;34:ln=01;36:pi=33:cd=01;33:ex=01;32:su=37;41:sg=30;43:st=37;44:ow=34;42:tw=30;42:";
const COLOR_TERMINALS: &[&str] = &["ansi", "linux", "rxvt", "screen", "tmux", "vt100", "xterm"];

/// A list in the form of `LS_COLORS`. Later entries win.
pub struct Colors(Vec<u8>);

impl Colors {
    /// `None` where nothing in the environment says that colors can be shown.
    pub fn from_env(env: &Env) -> Option<Self> {
        let value = |name| env.get(name).unwrap_or_default();
        let is_capable = !value("COLORTERM").is_empty()
            || value("TERM").contains_str("color")
            || COLOR_TERMINALS.iter().any(|name| value("TERM").starts_with(name.as_bytes()));
        (is_capable || !value("LS_COLORS").is_empty()).then(|| Self([DEFAULT_COLORS, value("LS_COLORS")].concat()))
    }

    /// The parameters of the escape sequence that sets the color.
    pub fn for_file(&self, name: &[u8], metadata: &Metadata) -> Option<&[u8]> {
        let has = |bits: u32| metadata.mode & bits == bits;
        let class = match metadata.kind {
            FileKind::Directory if has(0o1002) => "tw",
            FileKind::Directory if has(0o0002) => "ow",
            FileKind::Directory if has(0o1000) => "st",
            FileKind::Directory => "di",
            FileKind::Symlink => "ln",
            FileKind::Fifo => "pi",
            FileKind::CharDevice => "cd",
            FileKind::File if has(0o4000) => "su",
            FileKind::File if has(0o2000) => "sg",
            FileKind::File if metadata.mode & 0o111 != 0 => "ex",
            FileKind::File => "fi",
        };
        let by_ending = |key: &[u8]| class == "fi" && key.strip_prefix(b"*").is_some_and(|end| name.ends_with(end));
        self.find(by_ending).or_else(|| self.find(|key| key == class.as_bytes()))
    }

    fn find(&self, is_wanted: impl Fn(&[u8]) -> bool) -> Option<&[u8]> {
        let mut entries = self.0.rsplit_str(":").filter_map(|entry| entry.split_once_str("="));
        entries.find(|(key, _)| is_wanted(key)).map(|(_, color)| color)
    }
}
