//! `--color`, and the `GREP_COLORS` that tunes it.

use bstr::ByteSlice;
use tenantbox_command::{Env, Result, Writer};

/// The parameters of a terminal's graphic rendition. Empty for none.
#[derive(Clone, Copy, Default)]
pub(super) struct Color<'a> {
    code: &'a [u8],
    /// What follows each change, to clear the rest of the line.
    erase: &'a [u8],
}

#[derive(Default)]
pub(super) struct Colors<'a> {
    pub(super) selected_match: Color<'a>,
    pub(super) context_match: Color<'a>,
    pub(super) selected_line: Color<'a>,
    pub(super) context_line: Color<'a>,
    pub(super) name: Color<'a>,
    pub(super) line_number: Color<'a>,
    pub(super) offset: Color<'a>,
    pub(super) separator: Color<'a>,
}

impl<'a> Colors<'a> {
    pub(super) fn new(env: &'a Env, invert: bool) -> Self {
        let settings = || env.get("GREP_COLORS").unwrap_or_default().rsplit(|&byte| byte == b':');
        let has = |flag: &[u8]| settings().any(|setting| setting == flag);
        let erase: &[u8] = if has(b"ne") { b"" } else { b"\x1b[K" };
        let color = |names: &[&str], default: &'a [u8]| {
            let mut pairs = settings().filter_map(|setting| setting.split_once_str("="));
            let pair = pairs.find(|(name, _)| names.iter().any(|known| known.as_bytes() == *name));
            Color { code: pair.map_or(default, |(_, code)| code), erase }
        };
        let red = env.get("GREP_COLOR").filter(|code| !code.is_empty()).unwrap_or(b"01;31");
        let (selected, context) = if invert && has(b"rv") { ("cx", "sl") } else { ("sl", "cx") };
        Self {
            selected_match: color(&["ms", "mt"], red),
            context_match: color(&["mc", "mt"], red),
            selected_line: color(&[selected], b""),
            context_line: color(&[context], b""),
            name: color(&["fn"], b"35"),
            line_number: color(&["ln"], b"32"),
            offset: color(&["bn"], b"32"),
            separator: color(&["se"], b"36"),
        }
    }
}

impl Color<'_> {
    pub(super) fn is_set(self) -> bool {
        !self.code.is_empty()
    }

    pub(super) fn start(self, output: &mut Writer) -> Result<()> {
        if !self.is_set() {
            return Ok(());
        }
        [b"\x1b[", self.code, b"m", self.erase].into_iter().try_for_each(|part| output.write(part))
    }

    #[inline]
    pub(super) fn paint(self, text: &[u8], output: &mut Writer) -> Result<()> {
        if !self.is_set() {
            return output.write(text);
        }
        self.start(output)?;
        [text, b"\x1b[m", self.erase].into_iter().try_for_each(|part| output.write(part))
    }
}
