//! Builders for plain JavaScript values.

use js_sys::{Array, Object, Reflect};
use wasm_bindgen::JsValue;

pub fn object(fields: &[(&str, JsValue)]) -> JsValue {
    let object = Object::new().into();
    extend(&object, fields);
    object
}

pub fn extend(object: &JsValue, fields: &[(&str, JsValue)]) {
    fields.iter().for_each(|(key, value)| drop(Reflect::set(object, &(*key).into(), value)));
}

pub fn list(items: &mut dyn Iterator<Item = JsValue>) -> JsValue {
    items.collect::<Array>().into()
}

pub fn vector(values: &[f64]) -> JsValue {
    match *values {
        // The commonest length, in one call.
        [x, y] => Array::of2(&x.into(), &y.into()).into(),
        _ => list(&mut values.iter().map(|&value| value.into())),
    }
}

pub fn matrix(rows: &[Vec<f64>]) -> JsValue {
    list(&mut rows.iter().map(|row| vector(row)))
}

pub fn nullable(value: Option<impl Into<JsValue>>) -> JsValue {
    value.map_or(JsValue::NULL, Into::into)
}
