//! Arguments and results as they travel. What JSON cannot hold is an object with one key, such as `{"$bytes": "AA=="}`.

use std::fmt;

use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderName, HeaderValue};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use serde::de::{self, DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::error::{Code, Error, Result};
use crate::file_methods::Content;
use crate::input::Value;
use crate::session::FileResponse;

/// What `$other` may say. These are the binding's words, so that a wrong argument gets the same error either way.
const OTHERS: [&str; 5] =
    ["a function", "an object", "another kind of typed array", "a symbol or a bigint", "a Map, a Set or a Promise"];
/// Two bytes of JSON can become fifty of memory.
const MOST_VALUES: usize = 1 << 20;

/// An empty body stands for an empty object.
pub fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    if json.len() > MOST_VALUES && count_values(json) > MOST_VALUES {
        return Err(Error::new(Code::TooLarge, format_args!("The JSON has over {MOST_VALUES} values. Send fewer.")));
    }
    serde_json::from_slice(if json.is_empty() { b"{}" } else { json })
        .map_err(|error| Error::invalid(format_args!("The JSON cannot be used: {error}.")))
}

fn count_values(json: &[u8]) -> usize {
    let (mut count, mut is_in_string, mut is_escaped) = (0, false, false);
    for byte in json {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => is_in_string = !is_in_string,
            b',' | b'[' | b'{' if !is_in_string => count += 1,
            _ => {}
        }
    }
    count
}

/// A field that is left out is read as missing, and it is for the field's reader to mind that.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_option(Reader { knows_tags: true })
    }
}

/// The content of `$record`, whose keys are only keys.
struct Untagged(Value);

impl<'de> Deserialize<'de> for Untagged {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_map(Reader { knows_tags: false }).map(Self)
    }
}

struct Reader {
    knows_tags: bool,
}

type Read<E> = std::result::Result<Value, E>;

impl<'de> Visitor<'de> for Reader {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_none<E>(self) -> Read<E> {
        Ok(Value::Missing)
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Read<D::Error> {
        deserializer.deserialize_any(self)
    }

    fn visit_bool<E>(self, boolean: bool) -> Read<E> {
        Ok(Value::Boolean(boolean))
    }

    fn visit_i64<E>(self, number: i64) -> Read<E> {
        Ok(Value::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Read<E> {
        Ok(Value::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Read<E> {
        Ok(Value::Number(number))
    }

    fn visit_str<E>(self, text: &str) -> Read<E> {
        Ok(Value::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Read<A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.collect::<std::result::Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Read<A::Error> {
        let mut entries = Vec::new();
        while let Some(key) = map.next_key::<String>()? {
            if self.knows_tags
                && entries.is_empty()
                && let Some(tagged) = read_tagged(&key, &mut map)?
            {
                return Ok(tagged);
            }
            entries.push((key, map.next_value()?));
        }
        Ok(Value::Record(entries))
    }
}

fn read_tagged<'de, A: MapAccess<'de>>(tag: &str, map: &mut A) -> std::result::Result<Option<Value>, A::Error> {
    Ok(Some(match tag {
        "$bytes" => Value::Bytes(BASE64_STANDARD.decode(map.next_value::<String>()?).map_err(de::Error::custom)?),
        "$number" => Value::Number(map.next_value::<String>()?.parse().map_err(de::Error::custom)?),
        "$regexp" => map.next_value().map(|(source, flags)| Value::RegExp { source, flags })?,
        "$record" => map.next_value::<Untagged>()?.0,
        "$other" => {
            let said: String = map.next_value()?;
            Value::Other(OTHERS.into_iter().find(|other| *other == said).unwrap_or("unreadable"))
        }
        _ => return Ok(None),
    }))
}

pub fn tagged_bytes(bytes: &[u8]) -> serde_json::Value {
    serde_json::json!({ "$bytes": BASE64_STANDARD.encode(bytes) })
}

pub fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("results have only strings as keys")
}

/// The body of a successful answer.
#[derive(Clone)]
pub struct Payload {
    pub bytes: Bytes,
    content_type: &'static str,
    header: Option<Box<(HeaderName, HeaderValue)>>,
}

impl Payload {
    pub fn json(value: impl Serialize) -> Self {
        Self::encoded(to_json(&value))
    }

    pub fn encoded(json: impl Into<Bytes>) -> Self {
        Self { bytes: json.into(), content_type: "application/json", header: None }
    }

    pub fn content(content: Content) -> Self {
        match content {
            Content::Text(text) => Self::json(text),
            Content::Bytes(bytes) => {
                Self { bytes: bytes.into(), content_type: "application/octet-stream", header: None }
            }
        }
    }

    pub fn files(response: FileResponse) -> Self {
        match response {
            FileResponse::Read(content) => Self::content(content),
            other => Self::json(other),
        }
    }

    /// Adds a header that has `value` as percent-encoded JSON.
    pub fn with_header(self, name: &'static str, value: &impl Serialize) -> Self {
        let escape = |byte: u8| match byte {
            _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        };
        let value = HeaderValue::try_from(String::from_iter(to_json(value).into_iter().map(escape)));
        Self { header: value.ok().map(|value| Box::new((HeaderName::from_static(name), value))), ..self }
    }
}

impl IntoResponse for Payload {
    fn into_response(self) -> Response {
        let mut response = Response::new(self.bytes.into());
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(self.content_type));
        response.headers_mut().extend(self.header.map(|header| *header));
        response
    }
}
