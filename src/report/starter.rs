//! The file that `new` writes.

use std::fmt::{self, Write};

use crate::tools::explain::Param;

/// `extends` is how the new file names its parent, and `file` how commands name the new file.
pub fn variant(extends: &str, file: &str, parent_title: &str, params: &[Param]) -> Result<String, fmt::Error> {
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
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
        let value =
            if param.value.contains('\n') { quoted(param.value.trim_matches('"')) } else { param.value.clone() };
        let line = format!("# {} = {value}", param.name);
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
