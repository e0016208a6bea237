//! Copies a JavaScript value, so that it can be checked and used away from the event loop.

use napi::ValueType;
use napi::bindgen_prelude::{FromNapiValue, JsObjectValue, JsValue, Object, Uint8ArraySlice, Unknown};

use crate::input::Value;

/// As deep as any option goes. It also ends the walk through an object that refers to itself.
const MOST_DEPTH: usize = 5;

pub fn copy(value: Unknown) -> napi::Result<Value> {
    copy_within(value, MOST_DEPTH)
}

fn copy_within(value: Unknown, depth_left: usize) -> napi::Result<Value> {
    Ok(match value.get_type()? {
        ValueType::Undefined | ValueType::Null => Value::Missing,
        ValueType::Boolean => Value::Boolean(bool::from_unknown(value)?),
        ValueType::Number => Value::Number(f64::from_unknown(value)?),
        ValueType::String => Value::Text(String::from_unknown(value)?),
        ValueType::Function => Value::Other("a function"),
        ValueType::Object if value.is_typedarray()? => match Uint8ArraySlice::from_unknown(value) {
            Ok(bytes) => Value::Bytes(bytes.to_vec()),
            Err(_) => Value::Other("another kind of typed array"),
        },
        ValueType::Object if depth_left == 0 => Value::Other("an object"),
        ValueType::Object => copy_object(Object::from_unknown(value)?, depth_left - 1)?,
        _ => Value::Other("a symbol or a bigint"),
    })
}

fn copy_object(object: Object, depth_left: usize) -> napi::Result<Value> {
    if object.is_array()? {
        let items = (0..object.get_array_length()?).map(|index| copy_within(object.get_element(index)?, depth_left));
        return items.collect::<napi::Result<_>>().map(Value::List);
    }
    let keys = object.get_property_names()?;
    let count = keys.get_array_length()?;
    if count == 0 && object.has_named_property("exec")? {
        return Ok(Value::RegExp {
            source: object.get_named_property("source")?,
            flags: object.get_named_property("flags")?,
        });
    }
    // These keep their content out of their properties, and would pass for an empty object.
    if count == 0 && (object.is_promise()? || object.has_named_property("forEach")?) {
        return Ok(Value::Other("a Map, a Set or a Promise"));
    }
    let entry = |index| {
        let key: Unknown = keys.get_element(index)?;
        Ok((String::from_unknown(key)?, copy_within(object.get_property_unchecked(key)?, depth_left)?))
    };
    (0..count).map(entry).collect::<napi::Result<_>>().map(Value::Record)
}
