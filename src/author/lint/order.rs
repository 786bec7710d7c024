//! Things that happen in another order than the file suggests.

use crate::lang::diagnostics::Problem;
use crate::lang::ir::{Channel, Expr, Game, Owner, Rule, Stmt, visit_all};
use crate::lang::rulefile::RuleSet;

/// A `say` below a `do` looks as if it came after it.
pub fn early_stories(game: &Game) -> Vec<Problem> {
    let warn = |rule: &Rule| {
        let (span, story) =
            (rule.late_say?, rule.body.first().filter(|first| matches!(first, Stmt::Tell(Channel::Say, ..)))?);
        let mut changed = Vec::new();
        visit_all(&rule.body, &mut |statement| changed.extend(statement.writes()));
        let is_shown = |place: &&&crate::lang::ir::Place| {
            story
                .expressions()
                .iter()
                .any(|shown| shown.contains(|part| matches!(part, Expr::Get(read) if read == **place)))
        };
        let name = &game.variable(changed.iter().find(is_shown)?)?.name;
        let help = "move `say` above `do` if that is meant; for the new value, end `do` with `say '...'`";
        Some(
            Problem::warning(span, format!("`say` is told before `do` runs, so it shows `{name}` as it was before"))
                .help(help),
        )
    };
    game.rules.iter().filter_map(warn).collect()
}

/// Where only the first rule that applies is followed, one that always applies hides those behind it.
pub fn shadowed_choices(game: &Game) -> Vec<Problem> {
    let mut warnings = Vec::new();
    for event in game.events.iter().filter(|event| event.choose) {
        let mut certain: Vec<&Rule> = Vec::new();
        for rule in event
            .rules
            .iter()
            .map(|rule| &game.rules[*rule])
            .filter(|rule| rule.when != Expr::FALSE || rule.offer.is_none())
        {
            if let Some(first) = certain.iter().find(|first| first.owner == Owner::Game || first.owner == rule.owner) {
                let (site, first) = (&game.sites[rule.site], &game.sites[first.site]);
                let problem = Problem::warning(
                    site.span,
                    format!("`{}` can never fire, because an earlier rule is always chosen", site.name),
                );
                warnings
                    .push(problem.related(first.span, "this one").help(format!("add `before = \"{}\"`", first.name)));
            } else if rule.when == Expr::TRUE && rule.pick.is_none() && rule.each.is_empty() {
                certain.push(rule);
            }
        }
    }
    warnings
}

/// `before = "roles"` looks as if it meant "first", but moves nothing where no role has a rule.
pub fn before_an_empty_group(set: &RuleSet, game: &Game) -> Vec<Problem> {
    const GROUPS: [&str; 5] = ["roles", "camps", "tiles", "packs", "rules"];
    let rank = |path: &str| GROUPS.iter().position(|group| path.split('.').next() == Some(group));
    let targets: std::collections::HashMap<_, _> =
        set.file.all_rules().filter_map(|(name, rule)| Some((name.span, rule.before.as_ref()?))).collect();
    let mut warnings = Vec::new();
    for event in &game.events {
        let sites = Vec::from_iter(event.rules.iter().map(|rule| &game.sites[game.rules[*rule].site]));
        for (index, site) in sites.iter().enumerate() {
            let Some(target) = targets.get(&site.span).filter(|target| GROUPS.contains(&target.as_str())) else {
                continue;
            };
            let is_passed = |group: &usize| Some(*group) > rank(target) && Some(*group) < rank(&site.name);
            if sites.iter().all(|other| rank(&other.name) != rank(target))
                && let Some(group) = sites[..index].iter().filter_map(|earlier| rank(&earlier.name)).find(is_passed)
            {
                let message = format!("on `{}` this moves nothing, because `{target}` has no rule there", event.name);
                let help = format!("to go first, write `before = \"{}\"`", GROUPS[group]);
                warnings.push(Problem::warning(target.span, message).help(help));
            }
        }
    }
    warnings
}

/// With several phases for players, only the author knows which are turns.
pub fn idle_turn_counts(game: &Game) -> Option<Problem> {
    if game.idle_turn_counts().is_empty() {
        return None;
    }
    let phase = game.phases.iter().find(|phase| !phase.once && phase.players.is_some())?;
    let message = "a missed or extra turn will be a fault, because no phase is one of turns";
    Some(Problem::warning(game.events[phase.event].span, message).help("give one phase `turns = true`"))
}
