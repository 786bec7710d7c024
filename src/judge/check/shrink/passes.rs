//! The order of the search: bold edits everywhere before fine ones anywhere, because each try runs the program.

use std::ops::Range;

use indexmap::IndexMap;

use super::trial::{CutShort, Trials};
use crate::game::formats::Outline;
use crate::judge::outlines::{self, Address, Format, datum, plainer, units, visit, weight};
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::SiteId;

/// Into how many pieces a list is cut at most, in each stage.
const STAGES: [usize; 3] = [2, 8, usize::MAX];

/// Returns whether it came to its end within the limits.
pub fn shrink(trials: &mut Trials<'_, '_>, format: &Format) -> Result<bool, Diagnostic> {
    match STAGES.into_iter().try_for_each(|pieces| stage(trials, format, pieces)) {
        Ok(()) => Ok(true),
        Err(CutShort::Limit) => Ok(false),
        Err(CutShort::Error(error)) => Err(error),
    }
}

fn stage(trials: &mut Trials<'_, '_>, format: &Format, pieces: usize) -> Result<(), CutShort> {
    loop {
        let before = weight(trials.outline());
        remove_items(trials, format, pieces)?;
        make_runs_plain(trials, format, pieces)?;
        if pieces == usize::MAX {
            leave_out_optional_fields(trials, format)?;
            lower_each_value(trials)?;
        }
        if weight(trials.outline()) == before {
            return Ok(());
        }
    }
}

/// The parts that pass the test, outer ones first.
fn find(outline: &Outline, test: impl Fn(SiteId, &Outline) -> bool) -> Vec<(Address, SiteId)> {
    let mut found = Vec::new();
    visit(outline, &mut |at, site, part| found.extend(test(site, part).then(|| (at.to_vec(), site))));
    found
}

/// The whole, and then halves of that, down to the size that makes this many pieces.
fn piece_sizes(whole: usize, pieces: usize) -> impl Iterator<Item = usize> {
    let halves = std::iter::successors(Some(whole), |size| (*size > 1).then(|| size.div_ceil(2)));
    halves.take_while(move |size| *size > 0 && size.saturating_mul(pieces) >= whole)
}

fn cut(whole: usize, size: usize) -> impl DoubleEndedIterator<Item = Range<usize>> {
    (0..whole.div_ceil(size)).map(move |piece| piece * size..whole.min((piece + 1) * size))
}

fn remove_items(trials: &mut Trials<'_, '_>, format: &Format, pieces: usize) -> Result<(), CutShort> {
    let is_removable = |site, part: &Outline| match part {
        Outline::Items(_) => format.open_lists.contains(&site),
        Outline::Value(_) => format.lists_of.get(&site).is_some_and(|lists| !lists.is_empty()),
        Outline::Fields(_) => false,
    };
    let (mut places, mut next) = (find(trials.outline(), is_removable), 0);
    while let Some((at, site)) = places.get(next).cloned() {
        let mut has_changed = false;
        for size in piece_sizes(units(trials.outline(), &at), pieces) {
            // From the back, so that what is yet to be tried keeps its position.
            for piece in cut(units(trials.outline(), &at), size).rev() {
                has_changed |= trials.attempt(|outline| outlines::remove(outline, format, (&at, site), piece))?;
            }
        }
        if has_changed {
            places = find(trials.outline(), is_removable);
        }
        next += 1;
    }
    Ok(())
}

/// Gives many values of one field their plainest value at once, such as half of a board's tiles.
fn make_runs_plain(trials: &mut Trials<'_, '_>, format: &Format, pieces: usize) -> Result<(), CutShort> {
    let mut by_field: IndexMap<SiteId, Vec<Address>> = IndexMap::new();
    let is_wanted = |site, part: &Outline| {
        matches!(part, Outline::Value(value) if !plainer(value).is_empty())
            && format.lists_of.get(&site).is_none_or(|lists| lists.is_empty())
    };
    find(trials.outline(), is_wanted).into_iter().for_each(|(at, site)| by_field.entry(site).or_default().push(at));
    for mut values in by_field.into_values() {
        for size in piece_sizes(values.len(), pieces) {
            for piece in cut(values.len(), size).rev() {
                if trials.attempt(|outline| values[piece.clone()].iter().for_each(|at| make_plain(outline, at)))? {
                    values.drain(piece);
                }
            }
        }
    }
    Ok(())
}

fn make_plain(outline: &mut Outline, at: &[usize]) {
    if let Some(plainest) = datum(outline, at).and_then(|value| plainer(value).into_iter().next()) {
        outlines::set(outline, at, plainest);
    }
}

fn leave_out_optional_fields(trials: &mut Trials<'_, '_>, format: &Format) -> Result<(), CutShort> {
    for (at, _) in find(trials.outline(), |site, _| format.optional.contains(&site)).into_iter().rev() {
        trials.attempt(|outline| outlines::leave_out(outline, &at))?;
    }
    Ok(())
}

fn lower_each_value(trials: &mut Trials<'_, '_>) -> Result<(), CutShort> {
    for (at, _) in find(trials.outline(), |_, part| matches!(part, Outline::Value(_))) {
        while lower(trials, &at)? {}
    }
    Ok(())
}

/// Values that are equal often have to stay so, as a name does that comes up twice, so they are first tried together.
fn lower(trials: &mut Trials<'_, '_>, at: &[usize]) -> Result<bool, CutShort> {
    let Some(value) = datum(trials.outline(), at).cloned() else { return Ok(false) };
    let others = plainer(&value);
    if others.is_empty() {
        return Ok(false);
    }
    let equals = find(trials.outline(), |_, part| matches!(part, Outline::Value(other) if *other == value));
    for other in others {
        let set_all =
            |outline: &mut Outline| equals.iter().for_each(|(at, _)| outlines::set(outline, at, other.clone()));
        let is_first_of_several = equals.len() > 1 && equals[0].0 == at;
        if (is_first_of_several && trials.attempt(set_all)?)
            || trials.attempt(|outline| outlines::set(outline, at, other))?
        {
            return Ok(true);
        }
    }
    Ok(false)
}
