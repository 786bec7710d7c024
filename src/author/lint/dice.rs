//! Dice that are not what they seem.

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{Field, Game, Input, ItemForm, Target};
use crate::lang::rulefile::{At, Data, RuleSet, model};

/// Where any face has a name, all have, and a number among them loses its value.
pub fn numbers_as_names(set: &RuleSet) -> Vec<Problem> {
    let warn = |die: &model::Die| {
        let (Some(faces), None) = (&die.faces, &die.r#type) else { return None };
        let (number, span) = bare_number(set, faces)?;
        let help = format!(
            "for faces with values, list only numbers, each as often as it comes: `faces = [0, {number}, {number}]`; \
             for faces with both, list them under `[enums.NAME]` as in `\"{number}\" = {{ points = {number} }}`, \
             and give the die that `type`"
        );
        Some(Problem::warning(span, format!("this face is the name `{number}`, and not the number")).help(help))
    };
    set.file.dice.values().filter_map(warn).collect()
}

/// The first number without quotes among faces that are names.
fn bare_number(set: &RuleSet, faces: &At<Data>) -> Option<(i64, Span)> {
    match &faces.value {
        Data::List(items) if items.iter().any(|item| matches!(item.value, Data::Text(_))) => items
            .iter()
            .find_map(|item| if let Data::Number(number) = item.value { Some((number, item.span)) } else { None }),
        Data::Table(counts) => {
            counts.keys().find_map(|name| Some((set.sources.text(name.span).parse().ok()?, name.span)))
        }
        _ => None,
    }
}

/// `repeat` starts a script again, so it does nothing for a die that never has one.
pub fn idle_repeats(set: &RuleSet, game: &Game) -> Vec<Problem> {
    let fields: Vec<&Field> = game.input.iter().flat_map(Input::top_fields).collect();
    let is_scripted = |name: &str| {
        fields.iter().any(|field| scripts(game, field, name))
            || set.file.tests.values().any(|scenario| scenario.dice.contains_key(name))
    };
    let warn = |name: &str| {
        let (key, _) = set.tree.get("dice")?.get(name)?.as_table()?.get_key_value("repeat")?;
        let message = format!("`repeat` has no effect, because no input and no scenario scripts the die `{name}`");
        let help = "without a script the faces come at random; for rolls in a fixed order, give the die a `script`";
        Some(Problem::warning(key.span, message).help(help))
    };
    game.dice
        .iter()
        .filter(|die| die.repeat && die.script.is_none() && !is_scripted(&die.name))
        .filter_map(|die| warn(&die.name))
        .collect()
}

fn scripts(game: &Game, field: &Field, name: &str) -> bool {
    matches!(field.into, Some(Target::Script(die) | Target::Roll(die)) if game.dice[die].name == name)
        || matches!(&field.shape, ItemForm::Record(parts) if parts.iter().any(|(part, _)| scripts(game, part, name)))
}
