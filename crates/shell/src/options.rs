//! The options of `set` and `shopt`.

use std::ops::Range;

#[rustfmt::skip]
const NAMES: [&str; 84] = [
    "allexport", "braceexpand", "emacs", "errexit", "errtrace", "functrace", "hashall", "histexpand", "history",
    "ignoreeof", "interactive-comments", "keyword", "monitor", "noclobber", "noexec", "noglob", "nolog", "notify",
    "nounset", "onecmd", "physical", "pipefail", "posix", "privileged", "verbose", "vi", "xtrace",

    "autocd", "assoc_expand_once", "cdable_vars", "cdspell", "checkhash", "checkjobs", "checkwinsize", "cmdhist",
    "compat31", "compat32", "compat40", "compat41", "compat42", "compat43", "compat44", "complete_fullquote",
    "direxpand", "dirspell", "dotglob", "execfail", "expand_aliases", "extdebug", "extglob", "extquote", "failglob",
    "force_fignore", "globasciiranges", "globskipdots", "globstar", "gnu_errfmt", "histappend", "histreedit",
    "histverify", "hostcomplete", "huponexit", "inherit_errexit", "interactive_comments", "lastpipe", "lithist",
    "localvar_inherit", "localvar_unset", "login_shell", "mailwarn", "no_empty_cmd_completion", "nocaseglob",
    "nocasematch", "noexpand_translation", "nullglob", "patsub_replacement", "progcomp", "progcomp_alias",
    "promptvars", "restricted_shell", "shift_verbose", "sourcepath", "varredir_close", "xpg_echo",
];

pub(crate) const SET_OPTIONS: Range<u8> = 0..27;
pub(crate) const SHOPT_OPTIONS: Range<u8> = SET_OPTIONS.end..NAMES.len() as u8;

const DEFAULTS: Options = Options::of(&[
    "braceexpand",
    "hashall",
    "interactive-comments",
    "checkwinsize",
    "cmdhist",
    "complete_fullquote",
    "extquote",
    "force_fignore",
    "globasciiranges",
    "globskipdots",
    "hostcomplete",
    "interactive_comments",
    "patsub_replacement",
    "progcomp",
    "promptvars",
    "sourcepath",
]);

/// These would change what a script does, and are not implemented. The rest that nothing reads matter only at a terminal.
const UNSUPPORTED: Options = Options::of(&[
    "keyword",
    "onecmd",
    "compat31",
    "compat32",
    "compat40",
    "compat41",
    "compat42",
    "compat43",
    "compat44",
    "extdebug",
    "gnu_errfmt",
    "localvar_unset",
    "restricted_shell",
    "varredir_close",
]);

/// In the order of `$-`.
const LETTERS: [(u8, Flag); 18] = [
    (b'a', Flag::ALL_EXPORT),
    (b'b', Flag::named("notify")),
    (b'e', Flag::ERR_EXIT),
    (b'f', Flag::NO_GLOB),
    (b'h', Flag::HASH_ALL),
    (b'k', Flag::named("keyword")),
    (b'm', Flag::named("monitor")),
    (b'n', Flag::NO_EXEC),
    (b'p', Flag::named("privileged")),
    (b't', Flag::named("onecmd")),
    (b'u', Flag::NO_UNSET),
    (b'v', Flag::VERBOSE),
    (b'x', Flag::XTRACE),
    (b'B', Flag::BRACE_EXPAND),
    (b'C', Flag::NO_CLOBBER),
    (b'E', Flag::ERR_TRACE),
    (b'P', Flag::PHYSICAL),
    (b'T', Flag::FUNC_TRACE),
];

/// An index into `NAMES`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Flag(u8);

impl Flag {
    pub(crate) const ALL_EXPORT: Self = Self::named("allexport");
    pub(crate) const BRACE_EXPAND: Self = Self::named("braceexpand");
    pub(crate) const CDABLE_VARS: Self = Self::named("cdable_vars");
    pub(crate) const DOT_GLOB: Self = Self::named("dotglob");
    pub(crate) const ERR_EXIT: Self = Self::named("errexit");
    pub(crate) const ERR_TRACE: Self = Self::named("errtrace");
    pub(crate) const EXEC_FAIL: Self = Self::named("execfail");
    pub(crate) const EXPAND_ALIASES: Self = Self::named("expand_aliases");
    pub(crate) const EXT_GLOB: Self = Self::named("extglob");
    pub(crate) const FAIL_GLOB: Self = Self::named("failglob");
    pub(crate) const FUNC_TRACE: Self = Self::named("functrace");
    pub(crate) const GLOB_SKIP_DOTS: Self = Self::named("globskipdots");
    pub(crate) const GLOB_STAR: Self = Self::named("globstar");
    pub(crate) const HASH_ALL: Self = Self::named("hashall");
    pub(crate) const INHERIT_ERR_EXIT: Self = Self::named("inherit_errexit");
    pub(crate) const LAST_PIPE: Self = Self::named("lastpipe");
    pub(crate) const LOCALVAR_INHERIT: Self = Self::named("localvar_inherit");
    pub(crate) const NO_CASE_GLOB: Self = Self::named("nocaseglob");
    pub(crate) const NO_CASE_MATCH: Self = Self::named("nocasematch");
    pub(crate) const NO_CLOBBER: Self = Self::named("noclobber");
    pub(crate) const NO_EXEC: Self = Self::named("noexec");
    pub(crate) const NO_GLOB: Self = Self::named("noglob");
    pub(crate) const NO_UNSET: Self = Self::named("nounset");
    pub(crate) const NULL_GLOB: Self = Self::named("nullglob");
    pub(crate) const PATSUB_REPLACEMENT: Self = Self::named("patsub_replacement");
    pub(crate) const PHYSICAL: Self = Self::named("physical");
    pub(crate) const PIPE_FAIL: Self = Self::named("pipefail");
    pub(crate) const POSIX: Self = Self::named("posix");
    pub(crate) const SHIFT_VERBOSE: Self = Self::named("shift_verbose");
    pub(crate) const SOURCE_PATH: Self = Self::named("sourcepath");
    pub(crate) const VERBOSE: Self = Self::named("verbose");
    pub(crate) const XPG_ECHO: Self = Self::named("xpg_echo");
    pub(crate) const XTRACE: Self = Self::named("xtrace");

    /// A name that is not in the table fails the build.
    const fn named(name: &str) -> Self {
        let mut index = 0;
        while !NAMES[index].eq_ignore_ascii_case(name) {
            index += 1;
        }
        Self(index as u8)
    }

    pub(crate) fn all(kind: Range<u8>) -> impl Iterator<Item = Self> {
        kind.map(Self)
    }

    pub(crate) fn find(kind: Range<u8>, name: &[u8]) -> Option<Self> {
        Self::all(kind).find(|flag| flag.name().as_bytes() == name)
    }

    pub(crate) fn for_letter(letter: u8) -> Option<Self> {
        let history_expansion = (b'H', const { Self::named("histexpand") });
        LETTERS.into_iter().chain([history_expansion]).find(|(known, _)| *known == letter).map(|(_, flag)| flag)
    }

    pub(crate) fn name(self) -> &'static str {
        NAMES[usize::from(self.0)]
    }

    pub(crate) fn is_supported(self) -> bool {
        !UNSUPPORTED.has(self)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Options(u128);

impl Default for Options {
    fn default() -> Self {
        DEFAULTS
    }
}

impl Options {
    const fn of(mut names: &[&str]) -> Self {
        let mut bits = 0;
        while let [name, rest @ ..] = names {
            bits |= 1 << Flag::named(name).0;
            names = rest;
        }
        Self(bits)
    }

    #[inline]
    pub(crate) fn has(self, flag: Flag) -> bool {
        self.0 & (1 << flag.0) != 0
    }

    pub(crate) fn set(&mut self, flag: Flag, is_on: bool) {
        self.0 = self.0 & !(1 << flag.0) | u128::from(is_on) << flag.0;
    }

    pub(crate) fn restore_set_options(&mut self, saved: Self) {
        Flag::all(SET_OPTIONS).for_each(|flag| self.set(flag, saved.has(flag)));
    }

    pub(crate) fn letters(self) -> Vec<u8> {
        LETTERS.into_iter().filter(|(_, flag)| self.has(*flag)).map(|(letter, _)| letter).collect()
    }

    /// As in `$SHELLOPTS`.
    pub(crate) fn enabled_names(self, kind: Range<u8>) -> Vec<u8> {
        bstr::join(":", Flag::all(kind).filter(|flag| self.has(*flag)).map(Flag::name))
    }
}
