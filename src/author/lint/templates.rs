//! An expression that stands where a template belongs, and so is shown as it is written.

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
