//! yq's own functions, and those of jq's that it does differently. They are written in jq, so in a definition a name
//! that both have means jq's.

use super::formats::{Format, from_string};
use crate::builtins::{Builtin, defined, of0, of1};
use crate::exception::{Result, error};
use crate::run::Machine;
use crate::value::{Text, Value};
use crate::yaml::{resolve, text_of};

pub const BUILTINS: &[Builtin] = &[
    defined("select", &["keep"], "select(any(_located(keep); .))"),
    defined("length", &[], r#"if type | . == "number" or . == "boolean" then to_string end | length"#),
    defined("keys", &[], "_detach | keys_unsorted"),
    defined("contains", &["$part"], "if . == null then $part == null else contains($part) end"),
    defined("has", &["$key"], r#"if type == "object" then has($key | to_string) else has($key)? // false end"#),
    defined("map", &["f"], "_with_style_of(_collect(.[]? | f))"),
    defined("_with_style_of", &["f"], "if style == \"flow\" then _styled(f) else f end"),
    defined("filter", &["keep"], "_styled([_located(.[]? | select(keep))])"),
    defined("map_values", &["f"], "_update(.[]?; f)"),
    defined("to_entries", &[], "values | to_entries"),
    defined("from_entries", &[], "_entries_as_map"),
    defined("_entries_as_map", &[], "map({key: .key | to_string, value}) | from_entries"),
    defined("with_entries", &["f"], "values | _styled(to_entries | map(f) | _entries_as_map)"),
    defined("with", &["paths", "update"], "_update(paths; update)"),
    defined("any_c", &["holds"], "any(holds)"),
    defined("all_c", &["holds"], "all(holds)"),
    defined("first", &["keep"], "first(.[]? | select(keep))"),
    defined("first", &[], "first(.[]?)"),
    defined("array_to_map", &[], "to_entries | map(select(.value != null)) | _entries_as_map"),
    defined(
        "pick",
        &["$keys"],
        r#". as $all
           | _styled(if type == "array" then [.[$keys[] | select(in($all))]]
                     else reduce ($keys[] | to_string | select(in($all))) as $key ({}; .[$key] = $all[$key]) end)"#,
    ),
    defined("omit", &["$keys"], r#"if type == "array" then del(.[$keys[]]) else del(.[$keys[] | to_string]?) end"#),
    // Order. Groups and unique items stay in the order in which they first came.
    defined("sort", &[], "_sort_by(.)"),
    defined("sort_by", &["key"], "_sort_by(key)"),
    defined(
        "_sort_by",
        &["key"],
        r#"_styled(if type == "object" then to_entries | sort_by(.value | key) | from_entries else sort_by(key) end)"#,
    ),
    defined(
        "sort_keys",
        &["paths"],
        "paths |= if type == \"object\" then _styled(to_entries | sort_by(.key) | from_entries) end",
    ),
    defined("sortKeys", &["paths"], "sort_keys(paths)"),
    defined("reverse", &[], "_styled(reverse)"),
    defined("flatten", &[], "_styled(flatten)"),
    defined("group_by", &["key"], "_groups(key)"),
    defined("unique", &[], "_styled(_groups(.) | map(.[0]))"),
    defined("unique_by", &["key"], "_styled(_groups(key) | map(.[0]))"),
    defined("_groups", &["key"], "to_entries | group_by(.value | key) | sort_by(.[0].key) | map(map(.value))"),
    // Strings
    of0("upcase", |_, input| Ok(string(&input)?.as_str().to_uppercase().into())),
    of0("downcase", |_, input| Ok(string(&input)?.as_str().to_lowercase().into())),
    of0("to_number", |_, input| {
        let number = resolve(text_of(&input).as_str());
        number.as_number().map(|_| number.clone()).ok_or_else(|| input.complaint("cannot be converted to a number"))
    }),
    defined("split", &["$separator"], "values | split($separator)"),
    defined("sub", &["$pattern", "$template"], "_replace($pattern; $template)"),
    defined(
        "_replace",
        &["$pattern", "$template"],
        r#". as $text
           | reduce match($pattern; "g") as $found ({done: 0, result: ""};
               .result += $text[.done:$found.offset] + ($template | _fill($found))
               | .done = $found.offset + $found.length)
           | .result + $text[.done:]"#,
    ),
    defined(
        "_fill",
        &["$found"],
        r#"gsub("\\$(?:(?<dollar>\\$)|\\{(?<braced>\\w+)\\}|(?<bare>\\w+))";
             .dollar // ((.braced // .bare) as $name
               | [$found, $found.captures[]]
               | first(.[$name | tonumber?], (.[] | select(.name == $name))).string // ""))"#,
    ),
    defined("now", &[], "now | todate"),
    // The environment
    of1("strenv", |machine, _, name| Ok(variable(machine, text_of(&name).as_str()).unwrap_or_default().into())),
    of1("env", |machine, _, name| match variable(machine, text_of(&name).as_str()) {
        Some(text) if !text.is_empty() => from_string(machine, &text.into(), Format::Yaml),
        _ => Err(error(format_args!("value for env variable '{}' not provided in env()", text_of(&name)))),
    }),
    defined(
        "envsubst",
        &[],
        r#"gsub("\\$(?:(?<bare>[A-Za-z_]\\w*)|\\{(?<braced>[A-Za-z_]\\w*)(?:(?<colon>:?)[-=](?<default>[^}]*))?\\})";
             . as {$colon, $default} | ($ENV[.bare // .braced] | select(. != "" or $colon != ":")) // $default // "")"#,
    ),
];

fn string(input: &Value) -> Result<&Text> {
    input.as_text().ok_or_else(|| input.complaint("is not a string"))
}

fn variable(machine: &Machine, name: &str) -> Option<Text> {
    machine.process.env.get(name).map(Text::lossy)
}
