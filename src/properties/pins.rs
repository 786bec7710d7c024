//! What users rely on: the stream of chance, the names in bundled games, and a manual that leaves nothing out.

use std::fmt::Write;

use crate::ir::{EventId, Table};
use crate::rulefile::model::RuleFile;
use crate::rulefile::{Location, RuleSet, bundled};
use crate::runtime::Chance;
use crate::tools::engine::Engine;
use crate::typecheck::builtins;

/// The values come from a separate implementation of SplitMix64 and xoshiro256++.
#[test]
fn the_first_draws_never_change() {
    let draws = |seed, game, count| {
        let mut chance = Chance::new(seed, game);
        [(); 4].map(|()| chance.below(count))
    };
    assert_eq!(draws(0, 1, 6), [5, 1, 5, 4]);
    assert_eq!(draws(0, 2, 1000), [721, 14, 335, 219]);
    assert_eq!(
        draws(u64::MAX, 77, u64::MAX),
        [14224208415051471514, 14256818608662817498, 5996250951797463066, 10102626905062376989]
    );
}

/// Variants refer to these. A line may be added to the snapshot, but none may change or go.
#[test]
fn public_names_of_bundled_games() {
    let mut listed = String::new();
    for file in bundled::all() {
        writeln!(listed, "{}", file.name).unwrap();
        if file.is_part() {
            continue;
        }
        let set = RuleSet::load(&Location::Bundled(file.clone()), &[]).unwrap();
        let parents: Vec<_> = set.parents.iter().filter(|parent| !parent.is_part()).cloned().collect();
        let inherited =
            if parents.is_empty() { Vec::new() } else { public_names(&RuleSet::load_all(&parents, &[]).unwrap()) };
        let own = public_names(&set);
        own.iter().filter(|name| !inherited.contains(name)).for_each(|name| writeln!(listed, "    {name}").unwrap());
        inherited
            .iter()
            .filter(|name| !own.contains(name))
            .for_each(|name| writeln!(listed, "    without {name}").unwrap());
    }
    insta::assert_snapshot!(listed);
}

fn public_names(set: &RuleSet) -> Vec<String> {
    let engine = Engine::for_inspection(set).unwrap();
    let (game, file) = (engine.game(), &set.file);
    let mut names: Vec<String> =
        game.params.iter().map(|param| format!("params.{}: {}", param.name, game.types.name(&param.of))).collect();
    let state = [
        ("game", &game.globals),
        ("player", game.columns(Table::Players)),
        ("square", game.columns(Table::Squares)),
        ("pair", game.columns(Table::Pairs)),
        ("piece", game.columns(Table::Pieces)),
    ];
    for (holder, variables) in state {
        let own = variables.iter().filter(|variable| variable.span != Default::default());
        names
            .extend(own.map(|variable| format!("state.{holder}.{}: {}", variable.name, game.types.name(&variable.of))));
    }
    for event in &game.events[EventId::RESERVED..] {
        names.push(format!(
            "events.{}({})",
            event.name,
            event.values.iter().map(|value| value.0.as_str()).collect::<Vec<_>>().join(", ")
        ));
    }
    names.extend(
        game.types
            .enums
            .iter()
            .flat_map(|kind| kind.members.iter().map(|member| format!("{} {}", kind.name, member.name))),
    );
    names.extend(
        game.rules
            .iter()
            .map(|rule| rule.site)
            .chain(game.endings.iter().map(|ending| ending.site))
            .map(|site| game.sites[site].name.clone()),
    );
    names.extend(file.dice.keys().map(|name| format!("dice.{name}")));
    names.extend(
        file.functions
            .iter()
            .map(|(name, function)| format!("functions.{name}({})", function.of.as_deref().map_or("", String::as_str))),
    );
    for input in file.input.iter() {
        names.extend(input.fields.keys().map(|name| format!("input.fields.{name}")));
        names.extend(
            input.games.iter().flat_map(|games| games.fields.keys()).map(|name| format!("input.games.fields.{name}")),
        );
    }
    names.extend(file.output.iter().flat_map(|output| output.lines.keys()).map(|name| format!("output.lines.{name}")));
    names.extend(file.pieces.keys().map(|name| format!("pieces.{name}")));
    names.extend(file.packs.keys().map(|name| format!("packs.{name}")));
    names.sort();
    names
}

fn missing_from<'a>(pages: &[&str], names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let text: String = pages
        .iter()
        .map(|page| std::fs::read_to_string(format!("{}/docs/{page}.md", env!("CARGO_MANIFEST_DIR"))).unwrap())
        .collect();
    names
        .into_iter()
        .filter(|name| {
            !["`", "(", " ", ".", "]"].iter().any(|end| {
                ["`", "`[", "`[state.", "`[timers."].iter().any(|start| text.contains(&format!("{start}{name}{end}")))
            })
        })
        .collect()
}

#[test]
fn the_reference_has_every_built_in() {
    let calls = builtins::FUNCTIONS.iter().chain(builtins::ACTIONS).chain(builtins::STYLES).map(|(name, _)| *name);
    let words =
        [builtins::NAMES, builtins::PLAYER_FIELDS, builtins::SQUARE_FIELDS, builtins::MEMBER_FIELDS, builtins::TYPES]
            .concat();
    assert_eq!(missing_from(&["expressions"], calls.chain(words).chain(["no_such_name"])), ["no_such_name"]);
    assert_eq!(missing_from(&["reference"], builtins::EVENTS.map(|(name, _)| name)), [""; 0]);
}

#[test]
fn the_reference_has_every_key() {
    let schema = schemars::schema_for!(RuleFile).to_value();
    let tables = || schema["$defs"].as_object().unwrap().values().chain([&schema]);
    let keys =
        tables().filter_map(|table| table["properties"].as_object()).flat_map(|keys| keys.keys()).map(String::as_str);
    let choices =
        tables().filter_map(|table| table["oneOf"].as_array()).flatten().filter_map(|choice| choice["const"].as_str());
    let names: Vec<&str> = keys.chain(choices).collect();
    assert!(names.len() > 150);
    assert_eq!(missing_from(&["reference", "formats"], names), [""; 0]);
}

#[test]
fn the_manual_has_every_limit_in_its_own_row() {
    let (source, page) = (include_str!("../limits.rs"), include_str!("../../docs/limits.md"));
    let lines: Vec<&str> = source.lines().collect();
    let mut rows: Vec<&str> = page.lines().filter(|row| row.starts_with("| ") && !row.contains("| limit |")).collect();
    for pair in lines.windows(2).filter(|pair| pair[1].starts_with("pub const") && !pair[1].contains("STACK_BYTES")) {
        let value = pair[1].rsplit("= ").next().unwrap().trim_end_matches(';').replace('_', ",");
        let value = value.replace(" << 20", " MiB").replace(" << 30", " GiB");
        let row = format!("| {} | {value} ", pair[0].trim_start_matches("/// ").trim_end_matches('.')).to_lowercase();
        let position = rows.iter().position(|written| written.to_lowercase().starts_with(&row));
        rows.remove(position.unwrap_or_else(|| panic!("docs/limits.md lacks the row {row}")));
    }
    assert_eq!(rows, [""; 0], "these rows are no limits");
}
