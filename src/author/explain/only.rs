//! The part of an explanation that concerns one name: its own entries, what those use, and what else mentions it.

use std::collections::HashSet;

use super::formats::Part;
use super::{Entry, Explanation, Member, Written, with_every_event};
use crate::game::loaded::LoadedGame;
use crate::lang::diagnostics::{Diagnostic, Problem, Span};
use crate::lang::ir::EnumId;
use crate::lang::rulefile::{Data, RuleSet};
use crate::lang::syntax::words;

pub fn explain_only(set: &RuleSet, loaded: &LoadedGame, wanted: &str) -> Result<Explanation, Diagnostic> {
    let mut all = with_every_event(set, loaded);
    let written = Written::new(set);
    let of_owners =
        ["tiles", "camps", "roles"].into_iter().filter_map(|group| Some((group, set.tree.get(group)?.as_table()?)));
    let owners =
        of_owners.flat_map(|(group, table)| table.keys().map(move |name| (format!("{group}.{name}"), name.span)));
    let owners = Vec::from_iter(owners.map(|(path, span)| owner_entry(&written, &path, span)));

    let mut names = names_in(&all);
    names.extend(loaded.game().types.enums.iter().flat_map(|kind| kind.names()).map(str::to_owned));
    names.extend(owners.iter().map(|owner| owner.name.clone()));
    let Some(subject) = resolve(loaded, &names, wanted.trim()).map(Subject) else {
        let known = names.iter().flat_map(|name| [name, last(name)]);
        return Err(
            Problem::unknown(Span::default(), "role, tile, card, event or name", wanted, known).locate(&set.sources)
        );
    };
    all.declarations.splice(0..0, owners.into_iter().filter(|owner| subject.is(&owner.name)));
    for pack in all.declarations.iter_mut().filter(|entry| entry.name.starts_with("packs.") && !subject.is(&entry.name))
    {
        pack.keys.retain(|key, _| !key.starts_with("cards.") || subject.is(key));
    }

    let mut used = HashSet::new();
    let rules = all.events.iter().map(|event| &event.rules);
    let entries = rules.chain([&all.declarations, &all.phases, &all.choices, &all.endings]).flatten();
    for entry in entries.filter(|entry| subject.owns(&entry.name)) {
        used.extend(
            entry.keys.iter().filter(|(key, _)| is_code(key)).flat_map(|(_, code)| words(code)).map(str::to_owned),
        );
    }
    let is_used = |name: &str| used.contains(last(name));
    all.params.retain(|param| subject.is(&format!("params.{}", param.name)) || is_used(&param.name));
    for entries in [&mut all.declarations, &mut all.choices] {
        entries.retain(|entry| subject.concerns(entry) || is_used(&entry.name));
    }
    for entries in [&mut all.phases, &mut all.strategies, &mut all.endings, &mut all.measures] {
        entries.retain(|entry| subject.concerns(entry));
    }
    for event in all.events.iter_mut().filter(|event| !subject.is(&event.name)) {
        event.rules.retain(|rule| subject.concerns(rule));
    }
    all.events.retain(|event| subject.is(&event.name) || !event.rules.is_empty());
    let keep = |group: &str, members: &mut Vec<Member>| {
        members.retain(|own| {
            subject.is(&format!("{group}.{}", own.name))
                || own.detail.iter().any(|camp| group == "roles" && subject.is(camp))
        })
    };
    keep("camps", &mut all.camps);
    keep("roles", &mut all.roles);
    all.board.take_if(|board| {
        keep("tiles", &mut board.tiles);
        board.maps.retain(|map| subject.concerns(map));
        board.tiles.is_empty() && board.maps.is_empty()
    });
    all.input.take_if(|input| !subject.is("input") && !subject.keeps_any(&mut input.fields));
    all.output.take_if(|output| !subject.is("output") && !subject.keeps_any(&mut output.lines));
    Ok(all)
}

/// Its rules and endings are shown where they take effect.
fn owner_entry(written: &Written<'_>, path: &str, span: Span) -> Entry {
    let mut entry = written.flattened(path, span);
    entry.keys.retain(|key, value| {
        !(key.starts_with("rules.") || key.starts_with("endings.") || *value == Data::Table(Default::default()).plain())
    });
    entry
}

fn names_in(all: &Explanation) -> Vec<String> {
    let lists = [&all.declarations, &all.phases, &all.choices, &all.strategies, &all.endings, &all.measures];
    let lists = lists
        .into_iter()
        .chain(all.events.iter().map(|event| &event.rules))
        .chain(all.board.iter().map(|board| &board.maps));
    let parts =
        all.input.iter().flat_map(|input| &input.fields).chain(all.output.iter().flat_map(|output| &output.lines));
    let entries = lists.flatten().chain(parts.map(|part| &part.entry)).map(|entry| entry.name.clone());
    let params = all.params.iter().map(|param| format!("params.{}", param.name));
    entries
        .chain(params)
        .chain(all.events.iter().map(|event| event.name.clone()))
        .chain(["input", "output"].map(str::to_owned))
        .collect()
}

/// A name as the rules have it. A member may also be given by its title or its code.
fn resolve(loaded: &LoadedGame, names: &[String], wanted: &str) -> Option<String> {
    let plain = wanted.to_lowercase().replace(' ', "_");
    let of_a_pair = plain.replace("player.", "pair.");
    let known = [wanted, &plain, &of_a_pair]
        .into_iter()
        .find(|wanted| names.iter().any(|name| Subject((*wanted).to_owned()).is(name)));
    let mut members = (0..loaded.game().types.enums.len()).flat_map(|kind| loaded.game().members(EnumId::from(kind)));
    let is_wanted = |own: &String| own.to_lowercase() == wanted.to_lowercase();
    let spelt_so = members.find(|member| member.title.iter().chain(&member.codes).any(is_wanted));
    known.map(str::to_owned).or(spelt_so.map(|member| member.name.clone()))
}

fn last(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

/// As opposed to prose, in which any word may stand.
fn is_code(key: &str) -> bool {
    !matches!(last(key), "about" | "title" | "code" | "pass")
}

/// A name, or the end of a path.
struct Subject(String);

impl Subject {
    fn is(&self, path: &str) -> bool {
        let path = path.split(" on ").next().unwrap_or(path);
        path.strip_suffix(&self.0).is_some_and(|start| start.is_empty() || start.ends_with('.'))
    }

    /// Whether the path is its own, or lies below that.
    fn owns(&self, path: &str) -> bool {
        self.is(path) || format!(".{path}").contains(&format!(".{}.", self.0))
    }

    fn concerns(&self, entry: &Entry) -> bool {
        let name = last(&self.0);
        let mentions = |(key, value): (&String, &String)| {
            // In a template only what stands in braces is code.
            let is_template =
                matches!(last(key), "say" | "warn" | "print" | "label" | "ask" | "text" | "error" | "message");
            let mut code = value.split(['{', '}']).enumerate().filter(|(index, _)| !is_template || index % 2 == 1);
            self.is(key) || (is_code(key) && code.any(|(_, code)| words(code).any(|word| word == name)))
        };
        self.owns(&entry.name) || entry.keys.iter().any(mentions)
    }

    fn keeps_any(&self, parts: &mut Vec<Part>) -> bool {
        parts.retain_mut(|part| self.concerns(&part.entry) || self.keeps_any(&mut part.fields));
        !parts.is_empty()
    }
}
