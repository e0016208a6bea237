//! The formats that yq reads and writes, for files and for strings.

use std::rc::Rc;

use bstr::ByteSlice;
use tenantbox_command::{Budget, Bytes, Error};

use super::documents::detach;
use super::tables;
use crate::builtins::{self, Builtin, defined, of0, of1};
use crate::exception::{Result, error};
use crate::json::{self, Indent};
use crate::run::Machine;
use crate::value::{Text, Value, compare, number};
use crate::yaml::{self, Document, Slot, text_of};

pub const BUILTINS: &[Builtin] = &[
    of1("format", format),
    of1("to_json", |machine, input, indent| {
        to_string(machine, &input, Format::Json, indent.as_number().unwrap_or(2.0) as usize)
    }),
    of1("to_yaml", |machine, input, indent| {
        to_string(machine, &input, Format::Yaml, indent.as_number().unwrap_or(2.0) as usize)
    }),
    defined("to_json", &[], "to_json(2)"),
    defined("tojson", &[], "to_json(2)"),
    defined("to_yaml", &[], "to_yaml(2)"),
    of0("to_props", |machine, input| to_string(machine, &input, Format::Properties, 2)),
    of0("to_csv", |machine, input| to_string(machine, &input, Format::Csv, 0)),
    of0("to_tsv", |machine, input| to_string(machine, &input, Format::Tsv, 0)),
    of0("from_yaml", |machine, input| from_string(machine, &input, Format::Yaml)),
    defined("from_json", &[], "from_yaml"),
    of0("from_csv", |machine, input| from_string(machine, &input, Format::Csv)),
    of0("from_tsv", |machine, input| from_string(machine, &input, Format::Tsv)),
    of0("to_string", to_bare_string),
    defined("tostring", &[], "to_string"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Yaml,
    Json,
    Csv,
    Tsv,
    Properties,
    Shell,
}

#[derive(Clone, Copy)]
pub struct Encoding {
    pub format: Format,
    pub indent: usize,
    pub is_pretty: bool,
    pub unwraps_scalars: bool,
}

impl Format {
    pub fn named(name: &[u8]) -> std::result::Result<Self, Error> {
        Ok(match name {
            b"yaml" | b"yml" | b"y" => Self::Yaml,
            b"json" | b"j" => Self::Json,
            b"csv" | b"c" => Self::Csv,
            b"tsv" | b"t" => Self::Tsv,
            b"props" | b"properties" | b"p" => Self::Properties,
            b"shell" | b"sh" | b"s" => Self::Shell,
            _ => {
                return Err(Error::failed(format_args!(
                    "format '{}' is not supported; use yaml, json, csv, tsv, props or shell",
                    name.as_bstr()
                )));
            }
        })
    }

    pub fn of_file(file: &[u8]) -> std::result::Result<Self, Error> {
        match file.rsplit_once_str(".").map(|(_, extension)| extension.to_ascii_lowercase()).as_deref() {
            Some(known @ (b"json" | b"csv" | b"tsv" | b"properties" | b"xml" | b"toml" | b"ini" | b"hcl" | b"lua")) => {
                Self::named(known)
            }
            _ => Ok(Self::Yaml),
        }
    }
}

pub fn decode(budget: &Budget, text: &Text, format: Format) -> Result<Vec<Document>> {
    let values = match format {
        Format::Yaml => return yaml::load(budget, text.as_str()),
        Format::Json => json::parse_all(budget, Bytes::copy_from_slice(text))?,
        Format::Csv => vec![tables::read_records(budget, text.as_str(), ',')?],
        Format::Tsv => vec![tables::read_records(budget, text.as_str(), '\t')?],
        Format::Properties | Format::Shell => return Err(error("this format can be written, but not read")),
    };
    Ok(values.into_iter().map(|value| Document { value, ..Document::default() }).collect())
}

/// With a newline at the end. `slot` is where the value came from.
pub fn encode(budget: &Budget, value: &Value, slot: Option<&Slot>, encoding: Encoding) -> Result<String> {
    let Encoding { format, indent, is_pretty, unwraps_scalars } = encoding;
    if unwraps_scalars && !value.is_container() && format != Format::Shell {
        return Ok(format!("{}\n", yaml::spelling(value, slot.filter(|_| format != Format::Json))));
    }
    let value = &if format == Format::Yaml { value.clone() } else { yaml::refresh_aliases(budget, value)? };
    match format {
        Format::Yaml => {
            let indent = if (2..=9).contains(&indent) { indent } else { 2 + 2 * usize::from(indent == 0) };
            yaml::emit(budget, value, slot, yaml::Format { indent, is_pretty })
        }
        Format::Json => {
            let mut value = value.clone();
            standardize_numbers(budget, &mut value, true)?;
            let indent = if indent == 0 { Indent::None } else { Indent::Spaces(indent.min(64)) };
            Ok(format!("{}\n", json::to_text(budget, &value, &json::Style { indent, ..json::Style::default() })?))
        }
        Format::Csv => tables::write_records(budget, value, ','),
        Format::Tsv => tables::write_records(budget, value, '\t'),
        Format::Properties => tables::write_properties(budget, value),
        Format::Shell => tables::write_variables(budget, value),
    }
}

/// Gives numbers that were spelled in YAML's ways a spelling that JSON has.
pub fn standardize_numbers(budget: &Budget, value: &mut Value, shortens_fractions: bool) -> Result<()> {
    if !has_literal(budget, value)? {
        return Ok(());
    }
    let mut inside = |child: &mut Value| budget.nest(|| standardize_numbers(budget, child, shortens_fractions));
    match value {
        Value::Literal(literal) => {
            let keeps_digits = !(shortens_fractions && literal.text.contains(['.', 'e', 'E']));
            *value = number::parse(literal.text.as_bytes()).filter(|_| keeps_digits).unwrap_or(literal.nearest.into());
        }
        Value::Array(array) => Rc::make_mut(array).iter_mut().try_for_each(&mut inside)?,
        Value::Object(object) => Rc::make_mut(object).values_mut().try_for_each(&mut inside)?,
        _ => {}
    }
    Ok(())
}

fn has_literal(budget: &Budget, value: &Value) -> Result<bool> {
    if !value.is_container() {
        return Ok(matches!(value, Value::Literal(_)));
    }
    budget.nest(|| compare::any(budget, value.children()?, |child| has_literal(budget, child)))
}

/// With no indentation, there is no newline at the end either.
fn to_string(machine: &Machine, input: &Value, format: Format, indent: usize) -> Result<Value> {
    let text = encode(
        machine.budget,
        input,
        None,
        Encoding { format, indent, is_pretty: false, unwraps_scalars: format != Format::Json },
    )?;
    Ok(if indent == 0 { text.strip_suffix('\n').unwrap_or(&text).into() } else { text.into() })
}

fn to_bare_string(machine: &Machine, input: Value) -> Result<Value> {
    if !input.is_container() {
        return Ok(text_of(&input).into());
    }
    Ok(yaml::emit(machine.budget, &input, None, yaml::Format { indent: 2, is_pretty: false })?
        .trim_end_matches('\n')
        .into())
}

pub fn from_string(machine: &Machine, input: &Value, format: Format) -> Result<Value> {
    Ok(decode(machine.budget, &text_of(input), format)?.into_iter().next().unwrap_or_default().value)
}

fn format(machine: &Machine, input: Value, name: Value) -> Result<Value> {
    match &text_of(&name)[..] {
        b"text" => to_bare_string(machine, input).inspect(|_| detach(machine)),
        b"json" => to_string(machine, &input, Format::Json, 0),
        b"yaml" => to_string(machine, &input, Format::Yaml, 2),
        b"props" => to_string(machine, &input, Format::Properties, 2),
        b"csv" => to_string(machine, &input, Format::Csv, 0),
        b"tsv" => to_string(machine, &input, Format::Tsv, 0),
        b"yamld" | b"jsond" => from_string(machine, &input, Format::Yaml),
        b"csvd" => from_string(machine, &input, Format::Csv),
        b"tsvd" => from_string(machine, &input, Format::Tsv),
        b"sh" if !input.is_container() => Ok(tables::shell_word(text_of(&input).as_str()).into()),
        b"uri" => Ok(text_of(&builtins::format(machine, input, name)?).as_str().replace("%20", "+").into()),
        b"urid" => builtins::format(machine, text_of(&input).as_str().replace('+', " ").into(), name),
        _ => builtins::format(machine, input, name),
    }
}
