//! File types: names for sets of globs.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use tenantbox_command::{Args, Error, Result, Writer};
use tenantbox_pattern::IgnoreRules;

/// Each type's names, then its globs.
const KNOWN: &[(&str, &str)] = &[
    ("asm", "*.S *.asm *.s"),
    ("awk", "*.awk"),
    ("bat", "*.bat"),
    ("bazel", "*.bazel *.bzl BUILD WORKSPACE"),
    ("c", "*.[chH] *.[chH].in *.cats"),
    ("clojure", "*.clj *.cljc *.cljs *.cljx"),
    ("cmake", "*.cmake CMakeLists.txt"),
    ("config", "*.cfg *.conf *.config *.ini"),
    ("cpp", "*.[ChH] *.[ChH].in *.[ch]pp *.[ch]pp.in *.[ch]xx *.[ch]xx.in *.cc *.cc.in *.hh *.hh.in *.inl"),
    ("cs csharp", "*.cs"),
    ("css", "*.css *.scss"),
    ("csv", "*.csv"),
    ("cuda", "*.cu *.cuh"),
    ("dart", "*.dart"),
    ("diff", "*.diff *.patch"),
    ("docker", "*Dockerfile*"),
    ("elixir", "*.eex *.ex *.exs"),
    ("elm", "*.elm"),
    ("erlang", "*.erl *.hrl"),
    ("fish", "*.fish"),
    ("fsharp", "*.fs *.fsi *.fsx"),
    ("go", "*.go"),
    ("gradle", "*.gradle"),
    ("graphql", "*.graphql *.graphqls"),
    ("groovy", "*.gradle *.groovy"),
    ("h", "*.h *.hpp"),
    ("haskell", "*.c2hs *.cpphs *.hs *.hsc *.lhs"),
    ("html", "*.ejs *.htm *.html"),
    ("java", "*.java *.jsp *.jspx *.properties"),
    ("jinja", "*.j2 *.jinja *.jinja2"),
    ("js", "*.cjs *.js *.jsx *.mjs *.vue"),
    ("json", "*.json composer.lock"),
    ("jsonl", "*.jsonl"),
    ("julia", "*.jl"),
    ("jupyter", "*.ipynb *.jpynb"),
    ("kotlin", "*.kt *.kts"),
    ("less", "*.less"),
    ("license", "*[.-]LICEN[CS]E* COPYING* COPYRIGHT* LICEN[CS]E* NOTICE* UNLICEN[CS]E* licen[cs]e licen[cs]e.*"),
    ("lisp", "*.el *.jl *.lisp *.lsp *.sc *.scm"),
    ("lock", "*.lock package-lock.json"),
    ("log", "*.log"),
    ("lua", "*.lua"),
    ("make", "*.mak *.mk [Gg][Nn][Uu]makefile [Mm]akefile [Mm]akefile.am [Mm]akefile.in"),
    ("markdown md", "*.markdown *.md *.mdown *.mdx *.mkdn"),
    ("nix", "*.nix"),
    ("objc", "*.h *.m"),
    ("ocaml", "*.ml *.mli *.mll *.mly"),
    ("perl", "*.PL *.perl *.pl *.plh *.plx *.pm *.t"),
    ("php", "*.php *.php3 *.php4 *.php5 *.phtml"),
    ("protobuf", "*.proto"),
    ("ps", "*.cdxml *.ps1 *.ps1xml *.psd1 *.psm1"),
    ("py python", "*.py *.pyi"),
    ("r", "*.R *.Rmd *.Rnw *.r"),
    ("readme", "*README README*"),
    ("rst", "*.rst"),
    ("ruby", "*.gemspec *.rb *.rbw .irbrc Gemfile Rakefile config.ru"),
    ("rust", "*.rs"),
    ("sass", "*.sass *.scss"),
    ("scala", "*.sbt *.scala"),
    ("sh", "*.bash *.bashrc *.csh *.ksh *.sh *.tcsh *.zsh .bash_login .bash_logout .bash_profile .profile .zshrc"),
    ("sql", "*.psql *.sql"),
    ("svelte", "*.svelte"),
    ("svg", "*.svg"),
    ("swift", "*.swift"),
    ("tex", "*.bib *.cls *.dtx *.ins *.ltx *.sty *.tex"),
    ("tf", "*.tf *.tfvars"),
    ("toml", "*.toml Cargo.lock"),
    ("ts typescript", "*.cts *.mts *.ts *.tsx"),
    ("txt", "*.txt"),
    ("vim", "*.vim"),
    ("vue", "*.vue"),
    ("xml", "*.dtd *.rng *.sch *.xhtml *.xjb *.xml *.xml.dist *.xsd *.xsl *.xslt"),
    ("yaml", "*.yaml *.yml"),
    ("zig", "*.zig"),
    ("zsh", "*.zsh .zlogin .zlogout .zprofile .zshenv .zshrc"),
];

type Types<'a> = BTreeMap<&'a [u8], Vec<&'a [u8]>>;

fn defined<'a>(args: &Args<'a>) -> Result<Types<'a>> {
    let mut types = Types::new();
    for (names, globs) in KNOWN {
        types.extend(names.split(' ').map(|name| (name.as_bytes(), globs.split(' ').map(str::as_bytes).collect())));
    }
    for definition in args.values("--type-add") {
        let malformed = || Error::failed("invalid definition (format is type:glob, e.g., html:*.html)");
        let (name, glob) = definition.split_once_str(":").ok_or_else(malformed)?;
        let mut globs = match glob.strip_prefix(b"include:") {
            Some(others) => others
                .split_str(",")
                .map(|other| types.get(other).cloned())
                .collect::<Option<Vec<_>>>()
                .ok_or_else(malformed)?
                .concat(),
            None => vec![glob],
        };
        globs.extend(types.remove(name).unwrap_or_default());
        globs.sort_unstable();
        globs.dedup();
        types.insert(name, globs);
    }
    Ok(types)
}

/// Plain rules for the types of `-t`, and negated ones for those of `-T`.
pub(super) fn rules(args: &Args) -> Result<IgnoreRules> {
    let mut rules = IgnoreRules::default();
    if args.last_of(&["-t", "-T"]).is_none() {
        return Ok(rules);
    }
    let types = defined(args)?;
    for option in args.options() {
        let (flag @ ("-t" | "-T"), Some(name)) = option else { continue };
        if name != b"all" && !types.contains_key(name) {
            return Err(Error::failed(format_args!("unrecognized file type: {}", name.as_bstr())));
        }
        for glob in types.iter().filter(|(known, _)| name == b"all" || **known == name).flat_map(|(_, globs)| globs) {
            rules.add(&[if flag == "-T" { &b"!"[..] } else { b"" }, glob].concat(), false).map_err(Error::failed)?;
        }
    }
    Ok(rules)
}

pub(super) fn list(args: &Args, output: &mut Writer) -> Result<()> {
    let line = |(name, globs): (&[u8], Vec<&[u8]>)| [name, b": ", &bstr::join(", ", globs)].concat();
    defined(args)?.into_iter().try_for_each(|entry| output.write_line(&line(entry)))
}
