//! The schema accepts what `lint` accepts.

use serde_json::Value;

use crate::harness::{folder, project, with_rules};

/// The part of draft 7 that the schema uses, read as strictly as any editor does: a table has only the keys it allows.
fn accepts(root: &Value, schema: &Value, value: &Value) -> bool {
    let kind = match value {
        Value::Object(_) => "object",
        Value::Array(_) => "array",
        Value::String(_) => "string",
        Value::Bool(_) => "boolean",
        _ => "integer",
    };
    let Some(keywords) = schema.as_object() else { return *schema == true };
    let accepted_by = |other: &Value| accepts(root, other, value);
    let has_keys = |table: &serde_json::Map<String, Value>| {
        let of_key = |key: &str| schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
        table.iter().all(|(key, item)| accepts(root, of_key(key), item))
    };
    keywords.iter().all(|(keyword, wanted)| match keyword.as_str() {
        "$ref" => accepted_by(root.pointer(&wanted.as_str().unwrap()[1..]).unwrap()),
        "allOf" => wanted.as_array().unwrap().iter().all(accepted_by),
        "anyOf" | "oneOf" => wanted.as_array().unwrap().iter().any(accepted_by),
        "const" => wanted == value,
        "items" => value.as_array().into_iter().flatten().all(|item| accepts(root, wanted, item)),
        "type" => {
            (wanted == kind || wanted.as_array().is_some_and(|kinds| kinds.contains(&kind.into())))
                && value.as_object().is_none_or(has_keys)
        }
        _ => true,
    })
}

fn fits(schema: &Value, rules: &str) -> bool {
    accepts(schema, schema, &toml::from_str(rules).unwrap())
}

#[test]
fn every_bundled_file_fits_the_schema() {
    let schema = folder().run("schema").json();
    let files = walkdir::WalkDir::new(project("rules")).into_iter().map(|entry| entry.unwrap().into_path());
    let files: Vec<_> = files.filter(|path| path.extension().is_some_and(|ending| ending == "toml")).collect();
    assert!(files.len() > 40);
    assert_eq!(files.iter().find(|path| !fits(&schema, &std::fs::read_to_string(path).unwrap())), None);
}

#[test]
fn the_schema_and_lint_agree_on_short_forms_and_slips() {
    let schema = folder().run("schema").json();
    let cases = [
        ("game.secret = 'role'", true),
        ("enums.only = 'one'", true),
        ("dice.d.faces = { go = 1, blank = 15 }", true),
        ("output.lines.x.cases = { text = 'a' }", true),
        ("tests.t = { picks = 1, fired = 'rules.r', says = 'a' }\nrules.r.on = 'setup'", true),
        ("game.secret = 5", false),
        ("game.secret = [5]", false),
        ("game.secrets = 'role'", false),
        ("output.lines.x.cases = { txet = 'a' }", false),
    ];
    for (line, is_valid) in cases {
        let rules = format!("extends = 'pig'\n{line}");
        let linted = with_rules(&rules).run("lint game.toml").status == Some(0);
        assert_eq!((fits(&schema, &rules), linted), (is_valid, is_valid), "{line}");
    }
}
