//! `module`, `import` and `include`.

use bstr::ByteSlice;
use tenantbox_command::fs::path;
use tenantbox_command::{Bytes, OpenOptions, Process, Reader};

use super::parser::{Parser, Source};
use super::scope::Meaning;
use super::{Compiler, Language};
use crate::exception::{Result, error};
use crate::json;
use crate::value::{Object, Text, Value};

pub const DEFAULT_SEARCH_LIST: [&str; 3] = ["~/.jq", "$ORIGIN/../lib/jq", "$ORIGIN/../lib"];

struct Import {
    path: Text,
    alias: Option<Text>,
    is_data: bool,
    metadata: Object,
}

impl Import {
    fn describe(mut self) -> Value {
        if let Some(alias) = self.alias {
            self.metadata.insert("as".into(), alias.into());
        }
        self.metadata.insert("is_data".into(), self.is_data.into());
        self.metadata.insert("relpath".into(), self.path.into());
        self.metadata.into()
    }
}

/// What `modulemeta` gives.
pub fn module_metadata(process: &Process, search_list: &[Text], name: Text) -> Result<Value> {
    let mut compiler = Compiler::new(process, search_list);
    let import = Import { path: name, alias: None, is_data: false, metadata: Object::default() };
    let file =
        compiler.find_module(&import, b".")?.ok_or_else(|| error(format_args!("module not found: {}", import.path)))?;
    compiler.with_module(&file, |parser| {
        let (mut metadata, imports) = parser.directives()?;
        parser.definitions()?;
        let signature = |(name, meaning): &(Text, Meaning)| match meaning {
            Meaning::Function { parameters, .. } => Some(Value::from(format!("{name}/{}", parameters.len()))),
            _ => None,
        };
        metadata.insert("deps".into(), imports.into_iter().map(Import::describe).collect());
        metadata.insert("defs".into(), parser.compiler.scope.names.iter().filter_map(signature).collect());
        Ok(metadata.into())
    })
}

impl Parser<'_, '_, '_> {
    /// Reads what comes ahead of the definitions, and brings what it imports into scope.
    pub fn header(&mut self) -> Result<()> {
        for import in self.directives()?.1 {
            self.nested(|parser| parser.compiler.load(import, parser.source.directory))?;
        }
        Ok(())
    }

    fn directives(&mut self) -> Result<(Object, Vec<Import>)> {
        let metadata = if self.accept("module") { self.metadata()? } else { Object::default() };
        let mut imports = Vec::new();
        while let mark @ ("import" | "include") = self.peek_mark() {
            self.advance();
            imports.push(self.import(mark == "import")?);
        }
        Ok((metadata, imports))
    }

    fn import(&mut self, has_alias: bool) -> Result<Import> {
        if !self.starts_string(0) {
            return Err(self.unexpected("FORMAT or QQSTRING_START"));
        }
        let (start, path) = (self.span().start, self.string()?);
        let path = self.compiler.constant_of(path).and_then(Value::as_text).cloned();
        let path = path.ok_or_else(|| self.fail("Import path must be constant", self.span_from(start)))?;
        let (mut alias, mut is_data) = (None, false);
        if has_alias {
            self.expect("as")?;
            let variable = self.expect_variable();
            is_data = variable.is_ok();
            alias = Some(variable.or_else(|_| self.expect_name())?.into());
        }
        let metadata = if self.accept(";") { Object::default() } else { self.metadata()? };
        Ok(Import { path, alias, is_data, metadata })
    }

    fn metadata(&mut self) -> Result<Object> {
        let (start, query) = (self.span().start, self.query()?);
        let fail = |message| self.fail(message, self.span_from(start));
        let constant = self.compiler.constant_of(query).ok_or_else(|| fail("Module metadata must be constant"))?;
        let metadata = constant.as_object().ok_or_else(|| fail("Module metadata must be an object"))?.clone();
        self.expect(";")?;
        Ok(metadata)
    }
}

impl Compiler<'_> {
    fn load(&mut self, import: Import, directory: &[u8]) -> Result<()> {
        let Some(file) = self.find_module(&import, directory)? else {
            let is_optional = import.metadata.field("optional").is_some_and(Value::is_truthy);
            return if is_optional { Ok(()) } else { Err(error(format_args!("module not found: {}\n", import.path))) };
        };
        let qualified =
            |name: &Text| import.alias.as_ref().map_or(name.clone(), |alias| format!("{alias}::{name}").into());
        if let Some(alias) = import.alias.as_ref().filter(|_| import.is_data) {
            let data = Value::from(json::parse_all(self.budget, self.read(&file)?)?);
            self.define_constant(qualified(alias), data.clone());
            self.define_constant(alias.clone(), data);
            return Ok(());
        }
        let outside = self.scope.mark();
        let exported = self.with_module(&file, |parser| {
            parser.header()?;
            let imported = parser.compiler.scope.mark();
            parser.definitions()?;
            parser.expect_end()?;
            Ok(parser.compiler.scope.leave(imported))
        })?;
        self.scope.leave(outside);
        exported.names.into_iter().for_each(|(name, meaning)| self.scope.define(qualified(&name), meaning));
        Ok(())
    }

    fn with_module<T>(&mut self, file: &[u8], parse: impl FnOnce(&mut Parser) -> Result<T>) -> Result<T> {
        if self.open_modules.iter().any(|open| open == file) {
            return Err(error(format_args!("circular import of {}\n", file.as_bstr())));
        }
        let text = Text::decode(&self.read(file)?, self.budget)?;
        let source = Source {
            name: &file.to_str_lossy(),
            text: text.as_str(),
            language: Language::Jq,
            directory: path::dirname(file),
        };
        self.open_modules.push(file.to_vec());
        let outcome = parse(&mut Parser::new(self, source)?);
        self.open_modules.pop();
        outcome
    }

    fn read(&self, file: &[u8]) -> Result<Bytes> {
        let stream = self
            .process
            .open(file, OpenOptions::READ)
            .map_err(|errno| error(format_args!("{}: {errno}", file.as_bstr())))?;
        Ok(Reader::new(stream, self.budget).read_to_end()?)
    }

    /// The module's real path. `directory` is that of the file which imports it.
    fn find_module(&self, import: &Import, directory: &[u8]) -> Result<Option<Vec<u8>>> {
        if path::components(&import.path).any(|component| component == b"..") {
            return Err(error(format_args!(
                "Relative paths to modules may not traverse to parent directories ({})",
                import.path
            )));
        }
        let own_list = match import.metadata.field("search") {
            Some(search) => search.as_array().unwrap_or(std::slice::from_ref(search)),
            None => &[".".into()],
        };
        let base = if import.metadata.field("search").is_some() { directory } else { b"." };
        let own_places = own_list.iter().filter_map(Value::as_text).map(|place| self.expand_place(place, base));
        let suffix = if import.is_data { ".json" } else { ".jq" };
        let (name, last_part) = (&import.path, path::basename(&import.path).as_bstr());
        let spellings =
            [format!("{name}{suffix}"), format!("{name}/jq/main{suffix}"), format!("{name}/{last_part}{suffix}")];
        let mut places = own_places.chain(self.search_list.iter().map(|place| self.expand_place(place, b".")));
        Ok(places.find_map(|place| {
            spellings
                .iter()
                .find_map(|spelling| self.process.files.realpath(&path::join(&place, spelling.as_bytes())).ok())
        }))
    }

    fn expand_place(&self, place: &[u8], base: &[u8]) -> Vec<u8> {
        match (place.strip_prefix(b"~/"), place.strip_prefix(b"$ORIGIN/")) {
            (Some(rest), _) => path::join(self.process.env.get("HOME").unwrap_or_default(), rest),
            (_, Some(rest)) => path::join(b"/usr/bin", rest),
            _ => path::join(base, place),
        }
    }
}
