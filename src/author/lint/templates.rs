//! Text that is shown as it is written, though it looks meant to be worked out.

use crate::lang::diagnostics::Problem;
use crate::lang::rulefile::RuleSet;
use crate::lang::syntax::{Origin, parse_expression};

pub fn without_braces(set: &RuleSet) -> Vec<Problem> {
    let file = &set.file;
    let show = file.board.iter().map(|board| (&board.show, "square."));
    let labels = file.choices.values().map(|choice| (&choice.label, "option."));
    let mut warnings = Vec::new();
    for (template, sign) in show.chain(labels).chain([(&file.game.player_name, "player.")]) {
        let Some(text) = template else { continue };
        let origin = Origin::of_toml_string(&set.sources.text(text.span), text.span.start);
        if text.contains(sign) && parse_expression(text, &origin).is_ok() {
            let problem = Problem::warning(text.span, "this is a template, so it is shown as it is written");
            warnings.push(problem.help("to show what it works out, put `{` and `}` around it all"));
        }
    }
    warnings
}

/// The other way round: a parameter in braces, where no template is.
pub fn in_plain_text(set: &RuleSet) -> Vec<Problem> {
    let file = &set.file;
    let of_roles = file.roles.values().map(|role| &role.about);
    let of_endings = file.all_endings().map(|ending| &ending.about);
    let names_a_parameter =
        |text: &str| text.split(['{', '}']).skip(1).step_by(2).any(|name| file.params.contains_key(name));
    let texts = of_roles.chain(of_endings).chain([&file.game.about]).flatten().filter(|text| names_a_parameter(text));
    texts
        .map(|text| Problem::warning(text.span, "`about` is no template, so its braces are shown as they are"))
        .collect()
}
