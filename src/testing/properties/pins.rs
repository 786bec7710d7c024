//! What users rely on: the stream of chance, what bundled games promise, and a manual that leaves nothing out.

use std::fmt::Write;

use crate::game::loaded::LoadedGame;
use crate::lang::ir::{ChoiceKind, Game, Segment};
use crate::lang::rulefile::model::RuleFile;
use crate::lang::rulefile::{Data, Location, RuleSet, bundled};
use crate::lang::typecheck::builtins::{BUILT_INS, Class};
use crate::vm::runtime::Chance;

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

/// Programs and variants use parameters and documented names, and saved games hold the texts of choices.
/// A line may be added to the snapshot, but none may change or go.
#[test]
fn promises_of_bundled_games() {
    let mut listed = String::new();
    for file in bundled::games() {
        let page = page_on(&file.name);
        let documented: Vec<&str> = page.split('`').skip(1).step_by(2).flat_map(crate::lang::syntax::words).collect();
        let set = RuleSet::load(&Location::Bundled(file.clone()), &[]).unwrap();
        let parents: Vec<_> = set.parents.iter().filter(|parent| !parent.is_part()).cloned().collect();
        let mut own = promises(&set, &documented);
        if !parents.is_empty() {
            let inherited = promises(&RuleSet::load_all(&parents, &[]).unwrap(), &documented);
            own.retain(|promise| !inherited.contains(promise));
        }
        writeln!(listed, "{}", file.name).unwrap();
        own.iter().for_each(|promise| writeln!(listed, "    {promise}").unwrap());
    }
    insta::assert_snapshot!(listed);
}

/// A game's own page, or the library's lines on it and on the parts.
fn page_on(game: &str) -> String {
    if let Some(page) = ["estates", "chutes", "eggy"].into_iter().find(|page| game.starts_with(page)) {
        return manual_page(page);
    }
    let is_on_it = |line: &&str| line.contains(&format!("`{game}`")) || line.starts_with("| `parts/");
    manual_page("library").lines().filter(is_on_it).collect()
}

fn promises(set: &RuleSet, documented: &[&str]) -> Vec<String> {
    let loaded = LoadedGame::for_inspection(set).unwrap();
    let game = loaded.game();
    let mut promises = questions(game);
    promises.extend(game.params.iter().map(|param| format!("params.{}: {}", param.name, game.types.name(&param.of))));
    for group in [
        "state.*",
        "timers.*",
        "dice",
        "functions",
        "events",
        "phases",
        "rules",
        "endings",
        "strategies",
        "measures",
        "tiles",
        "camps",
        "roles",
        "*.*.state",
        "*.*.rules",
        "*.*.endings",
        "output.lines",
    ] {
        let mut paths = paths_in(&set.tree, &format!("{group}.*"));
        paths.retain(|path| path.rsplit('.').next().is_some_and(|name| documented.contains(&name)));
        promises.extend(paths);
    }
    promises.sort();
    promises
}

fn paths_in(data: &Data, pattern: &str) -> Vec<String> {
    let (first, rest) = pattern.split_once('.').unwrap_or((pattern, ""));
    let mut paths = Vec::new();
    for (key, item) in data.as_table().into_iter().flat_map(|table| table.iter()) {
        if first != "*" && first != key.as_str() {
            continue;
        } else if rest.is_empty() {
            paths.push(key.value.clone());
        } else {
            paths.extend(paths_in(item, rest).iter().map(|inner| format!("{key}.{inner}")));
        }
    }
    paths
}

/// Each question and option, with `{}` for each value in its text.
fn questions(game: &Game) -> Vec<String> {
    let shown = |template: &[Segment]| -> String {
        template.iter().map(|piece| if let Segment::Text(text) = piece { text } else { "{}" }).collect()
    };
    let mut lines = Vec::new();
    for choice in &game.choices {
        let options = match &choice.kind {
            ChoiceKind::Called(called) => called.label.as_deref().map_or_else(|| game.types.name(called.item()), shown),
            ChoiceKind::Decision { pass } => pass.clone().unwrap_or_default(),
        };
        lines.push(format!("{} asks: {} [{options}]", choice.name, shown(choice.ask.as_deref().unwrap_or_default())));
    }
    for rule in &game.rules {
        let event = &game.events[rule.event].name;
        lines.extend(rule.offer.iter().map(|offer| format!("{event} offers: {}", shown(&offer.label))));
    }
    lines
}

fn manual_page(name: &str) -> String {
    std::fs::read_to_string(format!("{}/docs/{name}.md", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn missing_from<'a>(pages: &[&str], names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let text: String = pages.iter().map(|page| manual_page(page)).collect();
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
    for built_in in BUILT_INS {
        let page =
            if matches!(built_in.class, Class::Event | Class::OptionalEvent) { "reference" } else { "expressions" };
        assert_eq!(missing_from(&[page], [built_in.name, "no_such_name"]), ["no_such_name"]);
    }
}

#[test]
fn the_reference_has_every_key() {
    let schema = schemars::schema_for!(RuleFile).to_value();
    let tables = || schema["$defs"].as_object().unwrap().values().chain([&schema]);
    let keys =
        tables().filter_map(|table| table["properties"].as_object()).flat_map(|keys| keys.keys()).map(String::as_str);
    let choices =
        tables().filter_map(|table| table["oneOf"].as_array()).flatten().filter_map(|choice| choice["const"].as_str());
    let described = tables().filter_map(|table| table["properties"].as_object()).flatten();
    described
        .for_each(|(name, key)| assert!(key["description"].is_string(), "an editor has nothing to say of `{name}`"));
    let names: Vec<&str> = keys.chain(choices).collect();
    assert!(names.len() > 150);
    assert_eq!(missing_from(&["reference", "formats"], names), [""; 0]);
}

#[test]
fn the_manual_has_every_limit_in_its_own_row() {
    let (source, page) = (include_str!("../../limits.rs"), include_str!("../../../docs/limits.md"));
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
