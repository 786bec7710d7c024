//! The file that `new` writes.

use std::fmt::{self, Write};

use toml::Value;
use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

use crate::author::explain::Param;

/// `extends` is how the new file names its parent, and `file` how commands name the new file.
pub fn variant(extends: &str, file: &str, parent_title: &str, params: &[Param]) -> Result<String, fmt::Error> {
    let file = file.replace(char::is_control, "?");
    let mut out = format!(
        "# A variant. It plays just as its parent does, until you change something below.
#   houserules lint {file}              finds mistakes
#   houserules explain {file} --diff    shows what you have changed
#   houserules simulate {file}          shows the balance; --vs compares it with another game
format = 1
extends = {}

[game]
title = {}

# To change a parameter, take away the # in front of its name, and give it your value.
[params]
",
        quoted(extends),
        quoted(&format!("{parent_title}, with house rules")),
    );
    for param in params {
        let from_input = param.from_input.then_some("(an input gives its own, so this counts only without one)");
        let about: Vec<&str> = param.about.as_deref().into_iter().chain(from_input).collect();
        let value = match param.value.parse().map_err(|_| fmt::Error)? {
            // By itself, a record would be read as the long form of a parameter.
            record @ Value::Table(_) => format!("{{ value = {} }}", on_one_line(&record)),
            value => on_one_line(&value),
        };
        let line = format!("# {} = {value}", param.name.to_toml_key());
        if about.is_empty() { writeln!(out, "{line}") } else { writeln!(out, "{line:<33} # {}", about.join(" ")) }?;
    }
    out.push_str(
        "
# Rules of your own go here. `houserules explain` shows the inherited ones, with their names. Under such a
# name, `remove = true` takes the rule out, and `override = true` puts yours in its place.
#
# [rules.late_game]
# on = \"round_start\"
# when = \"round == 10\"
# say = \"{count(living)} players have reached round 10\"
",
    );
    Ok(out)
}

fn quoted(text: &str) -> String {
    TomlStringBuilder::new(text).as_basic().to_toml_value()
}

/// So that one `#` switches it off.
fn on_one_line(value: &Value) -> String {
    match value {
        Value::String(text) if text.contains('\n') => quoted(text),
        Value::Array(items) => format!("[{}]", items.iter().map(on_one_line).collect::<Vec<_>>().join(", ")),
        Value::Table(fields) => {
            let field = |(name, value): (&String, _)| format!("{} = {}", name.to_toml_key(), on_one_line(value));
            format!("{{ {} }}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
        }
        plain => plain.to_string(),
    }
}
