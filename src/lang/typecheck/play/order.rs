//! Applies `before` and `after`.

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
    let anchors: Vec<Vec<usize>> = (0..entries.len()).map(|mover| anchors(entries, mover, problems)).collect();
    let mut order: Vec<usize> = (0..entries.len()).collect();
    let mut waiting: Vec<bool> = anchors.iter().map(|anchors| !anchors.is_empty()).collect();
    // An entry moves only once those that it names have their places.
    let is_ready =
        |waiting: &[bool], mover: usize| waiting[mover] && anchors[mover].iter().all(|anchor| !waiting[*anchor]);
    while let Some(mover) = (0..entries.len()).find(|mover| is_ready(&waiting, *mover)) {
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
    if let Some(target) = (0..entries.len()).filter(|mover| waiting[*mover]).find_map(|mover| entries[mover].target()) {
        problems.push(Problem::error(target.span, "`before` and `after` go round in a circle here"));
    }
    order
}
