//! An error or a warning as JSON.

use serde_json::{Value, json};

use crate::lang::diagnostics::Diagnostic;

pub fn as_json(diagnostic: &Diagnostic) -> Value {
    let place = diagnostic.place.as_ref();
    json!({
        "severity": if diagnostic.is_error() { "error" } else { "warning" },
        "message": diagnostic.message,
        "file": place.map(|place| &place.source.name),
        "line": place.map(|place| place.line()),
        "column": place.map(|place| place.column()),
        "rendered": diagnostic.to_string(),
    })
}
