//! Applies `before` and `after`.

use indexmap::IndexSet;

use crate::lang::diagnostics::{Problem, candidates, closest};
use crate::lang::rulefile::At;
use crate::lang::rulefile::model::Text;

/// These may be named even when nothing is in them.
const GROUPS: &[&str] = &["roles", "camps", "tiles", "packs", "rules", "endings"];

pub struct Entry<'a> {
    path: String,
    before: Option<&'a At<String>>,
    after: Option<&'a At<String>>,
}

impl<'a> Entry<'a> {
    pub fn new(path: String, before: &'a Text, after: &'a Text) -> Self {
        Self { path, before: before.as_ref(), after: after.as_ref() }
    }

    fn target(&self) -> Option<&'a At<String>> {
        self.before.or(self.after)
    }

    fn is_under(&self, target: &str) -> bool {
        self.path.strip_prefix(target).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }

    /// 0 if its target is the other entry's own name. For a group it is higher, the larger that is.
    fn breadth_toward(&self, other: &Self) -> usize {
        match self.target() {
            Some(group) if other.is_under(group) && other.path != **group => usize::MAX - group.matches('.').count(),
            _ => 0,
        }
    }

    fn is_called(&self, target: &str) -> bool {
        self.path.strip_suffix(target).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    }
}

/// The entries that `mover` names: by path, by the start of one, or else by its end.
fn anchors(entries: &[Entry<'_>], mover: usize, problems: &mut Vec<Problem>) -> Vec<usize> {
    let Some(target) = entries[mover].target() else { return Vec::new() };
    let others = || (0..entries.len()).filter(|index| *index != mover);
    let mut found: Vec<usize> = others().filter(|index| entries[*index].is_under(target)).collect();
    if found.is_empty() {
        found = others().filter(|index| entries[*index].is_called(target)).collect();
    }
    if found.is_empty() && !GROUPS.contains(&target.as_str()) {
        let problem = Problem::error(
            target.span,
            format!("there is no `{target}` that `{}` could be put next to", entries[mover].path),
        );
        let paths: Vec<&String> = candidates(problems.len(), others()).map(|index| &entries[index].path).collect();
        let is_rule = entries[mover].path.split('.').any(|part| part == "rules");
        problems.push(match closest(target, &paths) {
            None if is_rule => {
                problem.suggest(target, paths).help("a rule can only be put next to one on the same event")
            }
            _ => problem.suggest(target, paths),
        });
    }
    if let (Some(_), Some(after)) = (entries[mover].before, entries[mover].after) {
        problems.push(Problem::error(after.span, "give `before` or `after`, but not both"));
    }
    found
}

/// The entries' positions, in their new order.
pub fn arrange(entries: &[Entry<'_>], problems: &mut Vec<Problem>) -> Vec<usize> {
    let mut anchors: Vec<Vec<usize>> = (0..entries.len()).map(|mover| anchors(entries, mover, problems)).collect();
    let mut movers = Vec::from_iter(0..entries.len());
    loop {
        let (order, circle) = in_order(entries, &anchors, &movers);
        if circle.is_empty() {
            return order;
        }
        let Some(leaver) = leaver_of_a_group(entries, &circle) else {
            problems.extend(circle_problem(entries, &circle));
            return order;
        };
        // The last to move stands right next to what it names.
        movers.retain(|mover| *mover != leaver);
        movers.push(leaver);
        for (mover, own) in entries.iter().zip(&mut anchors) {
            if mover.breadth_toward(&entries[leaver]) > 0 {
                own.retain(|anchor| *anchor != leaver);
            }
        }
    }
}

/// The order so far, and some entries of which each waits for the next and the last for the first, if there are such.
fn in_order(entries: &[Entry<'_>], anchors: &[Vec<usize>], movers: &[usize]) -> (Vec<usize>, Vec<usize>) {
    let mut order: Vec<usize> = (0..entries.len()).collect();
    let mut waiting: Vec<bool> = anchors.iter().map(|anchors| !anchors.is_empty()).collect();
    // An entry moves only once those that it names have their places.
    let awaited = |waiting: &[bool], mover: usize| anchors[mover].iter().copied().find(|anchor| waiting[*anchor]);
    while let Some(mover) = movers.iter().copied().find(|mover| waiting[*mover] && awaited(&waiting, *mover).is_none())
    {
        waiting[mover] = false;
        order.retain(|index| *index != mover);
        let is_anchor = |index: &usize| anchors[mover].binary_search(index).is_ok();
        let position = if entries[mover].before.is_some() {
            order.iter().position(is_anchor)
        } else {
            let went_first = |index: &usize| !waiting[*index] && entries[*index].after == entries[mover].after;
            order.iter().rposition(|index| is_anchor(index) || went_first(index)).map(|last| last + 1)
        };
        order.insert(position.unwrap_or(order.len()), mover);
    }
    let (mut way, mut next) = (IndexSet::new(), waiting.iter().position(|waits| *waits));
    while let Some(mover) = next {
        if let (start, false) = way.insert_full(mover) {
            return (order, way.into_iter().skip(start).collect());
        }
        next = awaited(&waiting, mover);
    }
    (order, Vec::new())
}

/// Each entry of a circle, with the one that it names.
fn links(circle: &[usize]) -> impl Iterator<Item = (usize, usize)> + Clone {
    circle.iter().copied().zip(circle.iter().copied().cycle().skip(1))
}

/// An entry's own place counts for more than what is said of its whole group, and a small group for more than a large one.
fn leaver_of_a_group(entries: &[Entry<'_>], circle: &[usize]) -> Option<usize> {
    let breadths = links(circle).map(|(mover, named)| (entries[mover].breadth_toward(&entries[named]), named));
    let (broadest, leaver) = breadths.clone().max()?;
    breadths.min().is_some_and(|(narrowest, _)| narrowest < broadest).then_some(leaver)
}

fn circle_problem(entries: &[Entry<'_>], circle: &[usize]) -> Option<Problem> {
    let link = |(mover, named): (usize, usize)| {
        let (mover, named) = (&entries[mover], &entries[named]);
        format!("`{}` is {} `{}`", mover.path, if mover.before.is_some() { "before" } else { "after" }, named.path)
    };
    let whole = Vec::from_iter(links(circle).map(link)).join(", and ");
    // The last to be written is most likely the variant's.
    let span = circle.iter().filter_map(|mover| entries[*mover].target()).map(|target| target.span).max()?;
    let problem = Problem::error(span, format!("`before` and `after` go round in a circle: {whole}"));
    Some(problem.help("take one of these out, or name a single entry in place of a group"))
}
