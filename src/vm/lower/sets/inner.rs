//! A query inside another, such as one along a ray from each square. All lanes take their first item together, and so on.

use super::attempts::{Binding, Leeway};
use super::bits::Bits;
use super::fixed::Wanted;
use super::lanes::{Lanes, Parts};
use crate::lang::ir::{self, Comparison, Expr, Fold, Op, Query};
use crate::vm::flat::Test;
use crate::vm::lower::builder::Builder;
use crate::vm::lower::constant;
use crate::vm::lower::lists::COMPARED_PER_STEP;
use crate::vm::lower::queries::{cost_of, first_on_a_grid};

/// The code is written out for each place in a list.
const MOST_PLACES: usize = 32;

/// The lanes' lists.
pub struct Places {
    /// Each place, with the lanes that have an item there, and that item.
    pub all: Parts,
    /// A lane that has an item in some place has one in each place before.
    have_no_gaps: bool,
}

impl From<Parts> for Places {
    fn from(all: Parts) -> Self {
        Self { all, have_no_gaps: false }
    }
}

impl Builder<'_, '_> {
    pub(super) fn inner_items(&mut self, list: &Expr, active: &Bits, wanted: Wanted) -> Option<Places> {
        let mut places = self.with_at_most(Leeway::EachValue, |b| b.places(list, active, wanted))?;
        places.all.retain(|(lanes, _)| !lanes.is_empty());
        (places.all.len() <= MOST_PLACES).then_some(places)
    }

    fn places(&mut self, list: &Expr, active: &Bits, wanted: Wanted) -> Option<Places> {
        if active.is_empty() {
            return Some(Vec::new().into());
        } else if let Some(places) = self.or_take_back(|b| b.fixed_places(list, active, wanted)) {
            return Some(places);
        }
        let mut places = Vec::new();
        match list {
            Expr::Op(Op::Let(slot), parts, _) => {
                return self.with_lanes(*slot, &parts[0], active, |b| b.inner_items(&parts[1], active, wanted));
            }
            Expr::Op(op @ Op::Squares(..), operands, at) => {
                return self.with_operands(operands, active, &mut Vec::new(), &|b, slots| {
                    b.places_part_by_part(&Expr::Op(op.clone(), slots.to_vec(), *at), active, wanted)
                });
            }
            Expr::Query(query) if matches!(query.fold, Fold::Leading(_)) => {
                return self.inner_leading(query, active, wanted);
            }
            Expr::Get(ir::Place::Slot(slot)) => {
                let Some(Binding::Lanes(Lanes::List(bound))) = self.binding(*slot).cloned() else {
                    return self.places_part_by_part(list, active, wanted);
                };
                places.extend(bound.into_iter().map(|(lanes, item)| (self.both(&lanes, active), item)));
            }
            Expr::Op(Op::If, parts, _) => {
                let then = self.holds(&parts[0], active)?;
                let otherwise = self.without(active, &then);
                places.extend(self.inner_items(&parts[1], &then, Wanted::ItemsOfABuiltList)?.all);
                places.extend(self.inner_items(&parts[2], &otherwise, Wanted::ItemsOfABuiltList)?.all);
            }
            Expr::Op(Op::List(_), items, _) => {
                for item in items {
                    places.push((active.clone(), self.lanes(item, active)?));
                }
            }
            Expr::Query(query) if matches!(query.fold, Fold::Collect(_)) => {
                self.each_inner_match(query, active, &mut |b, lanes| {
                    places.extend(b.collected(&query.value, lanes)?);
                    Some(())
                })?;
            }
            _ => return None,
        }
        Some(places.into())
    }

    fn fixed_places(&mut self, list: &Expr, active: &Bits, wanted: Wanted) -> Option<Places> {
        let (outcomes, active) = self.work_out(list, active, wanted)?;
        let longest = outcomes.iter().map(|outcome| outcome.items.len()).max().unwrap_or(0);
        let place = |place: usize| {
            let lanes = self.both(&active, &active.those(|lane| place < outcomes[lane].items.len()));
            let items = Lanes::known(&lanes, |lane| outcomes[lane].items[place]);
            (lanes, items)
        };
        (longest <= MOST_PLACES).then(|| Places { all: (0..longest).map(place).collect(), have_no_gaps: true })
    }

    /// Of a list that is known before play once the slots that it reads are.
    fn places_part_by_part(&mut self, list: &Expr, active: &Bits, wanted: Wanted) -> Option<Places> {
        if self.varying(list).iter().all(|(_, lanes)| lanes.is_known()) {
            return self.fixed_places(list, active, wanted);
        }
        let (slot, parts) = self.slot_in_parts(list, active)?;
        let mut places = Vec::new();
        for (lanes, value) in parts {
            let own = self.with_binding(slot, Binding::Lanes(value), |b| b.places_part_by_part(list, &lanes, wanted));
            places.extend(own?.all);
        }
        Some(places.into())
    }

    /// What the value of a query adds to its list.
    fn collected(&mut self, value: &Expr, active: &Bits) -> Option<Parts> {
        let Expr::Op(Op::Spread, inner, _) = value else {
            return Some(vec![(active.clone(), self.lanes(value, active)?)]);
        };
        let places = self.inner_items(&inner[0], active, Wanted::ItemsOfABuiltList)?.all;
        places.iter().for_each(|(lanes, _)| self.pay_for_each(lanes, 1));
        Some(places)
    }

    fn inner_leading(&mut self, query: &Query, active: &Bits, wanted: Wanted) -> Option<Places> {
        let Places { all, have_no_gaps } = self.inner_items(&query.source, active, Wanted::Items)?;
        let (mut going, mut kept) = (active.clone(), Vec::new());
        for (lanes, item) in all {
            let looking = self.both(&going, &lanes);
            self.pay_for_each(&looking, cost_of(query));
            let passes =
                self.with_binding(query.slot, Binding::Lanes(item.clone()), |b| b.holds(&query.filter, &looking))?;
            if have_no_gaps {
                going = passes.clone();
            } else {
                let stops = self.without(&looking, &passes);
                going = self.without(&going, &stops);
            }
            if wanted == Wanted::ItemsOfABuiltList {
                self.pay_for_each(&passes, 1);
            }
            kept.push((passes, item));
        }
        Some(Places { all: kept, have_no_gaps })
    }

    /// Runs `body` for each place, with the lanes whose item passes the filter, and with the query's slot bound.
    pub(super) fn each_inner_match(
        &mut self,
        query: &Query,
        active: &Bits,
        body: &mut dyn FnMut(&mut Self, &Bits) -> Option<()>,
    ) -> Option<()> {
        self.with_at_most(Leeway::EachValue, |b| {
            for (lanes, item) in b.inner_items(&query.source, active, Wanted::Items)?.all {
                b.pay_for_each(&lanes, cost_of(query));
                b.with_binding(query.slot, Binding::Lanes(item), |b| {
                    let passes = b.holds(&query.filter, &lanes)?;
                    body(b, &passes)
                })?;
            }
            Some(())
        })
    }

    /// Likewise, but each lane stops at its first match. Gives the lanes that have one.
    fn until_inner_match(
        &mut self,
        query: &Query,
        active: &Bits,
        body: &mut dyn FnMut(&mut Self, &Bits) -> Option<()>,
    ) -> Option<Bits> {
        self.with_at_most(Leeway::EachValue, |b| {
            let mut found = active.none();
            for (lanes, item) in b.inner_items(&query.source, active, Wanted::Items)?.all {
                let looking = b.without(&lanes, &found);
                b.pay_for_each(&looking, cost_of(query));
                let passes = b.with_binding(query.slot, Binding::Lanes(item), |b| {
                    let passes = b.holds(&query.filter, &looking)?;
                    body(b, &passes).map(|()| passes)
                })?;
                found = b.union(&found, &passes);
            }
            Some(found)
        })
    }

    pub(super) fn inner_any(&mut self, query: &Query, active: &Bits) -> Option<Bits> {
        self.until_inner_match(query, active, &mut |_, _| Some(()))
    }

    pub(super) fn inner_count(&mut self, query: &Query, active: &Bits) -> Option<Lanes> {
        let mut matches = Vec::new();
        self.each_inner_match(query, active, &mut |b, lanes| {
            matches.push(lanes.clone());
            b.lanes(&query.value, lanes).map(drop)
        })?;
        Some(Lanes::Tally { sets: matches, are_nested: false })
    }

    pub(super) fn inner_length(&mut self, list: &Expr, active: &Bits) -> Option<Lanes> {
        let places = self.inner_items(list, active, Wanted::Items)?;
        Some(Lanes::Tally {
            sets: places.all.into_iter().map(|(lanes, _)| lanes).collect(),
            are_nested: places.have_no_gaps,
        })
    }

    pub(super) fn inner_item(&mut self, operands: &[Expr], active: &Bits) -> Option<Lanes> {
        let (mut parts, mut found) = (Vec::new(), active.none());
        if let Some(query) = first_on_a_grid(operands) {
            found = self.until_inner_match(query, active, &mut |b, lanes| {
                parts.push((lanes.clone(), b.lanes(&query.value, lanes)?));
                Some(())
            })?;
        } else {
            let places = self.inner_items(&operands[0], active, Wanted::ItemsOfABuiltList)?;
            if !places.have_no_gaps && operands[1] != Expr::Const(1) {
                return None;
            }
            let position = self.lanes(&operands[1], active)?;
            for (place, (lanes, item)) in (1..).zip(places.all) {
                let lanes = match operands[1] {
                    Expr::Const(1) => self.without(&lanes, &found),
                    _ => self.compare(Comparison::Equal, &position, &Lanes::Same(constant(place)), &lanes)?,
                };
                found = self.union(&found, &lanes);
                parts.push((lanes, item));
            }
        }
        let missing = self.without(active, &found);
        let any = self.any_lane(&missing);
        self.rely_on(Test::Equal, any, 0);
        self.joined(parts)
    }

    /// Only searches that are too short to cost a step are done for all lanes at once.
    pub(super) fn inner_contains(&mut self, wanted: &Expr, list: &Expr, active: &Bits) -> Option<Bits> {
        let (wanted, mut found) = (self.lanes(wanted, active)?, active.none());
        let Some(Places { all: places, .. }) = self.or_take_back(|b| b.inner_items(list, active, Wanted::Items)) else {
            return self.in_a_short_list(&wanted, list, active);
        };
        if places.len() >= COMPARED_PER_STEP as usize && !matches!(list, Expr::Op(Op::List(_), ..)) {
            return None;
        }
        for (lanes, item) in places {
            let equal = self.compare(Comparison::Equal, &wanted, &item, &lanes)?;
            found = self.union(&found, &equal);
        }
        Some(found)
    }

    /// The list is the same for all lanes, and changes in play.
    fn in_a_short_list(&mut self, wanted: &Lanes, list: &Expr, active: &Bits) -> Option<Bits> {
        let (Lanes::Known(_), Expr::Get(_)) = (wanted, list) else { return None };
        let Lanes::Same(list) = self.lanes(list, active)? else { return None };
        let (items, found) = (self.items_of(list), self.bits_variable(&active.none(), active));
        self.rely_on(Test::Less, items.count, COMPARED_PER_STEP);
        let mut is_written = false;
        self.each_item(items, |b, item, _| {
            if let Some(equal) = b.compare(Comparison::Equal, wanted, &Lanes::Same(item), active) {
                let more = b.union(&found, &equal);
                b.assign_bits(&found, &more);
                is_written = true;
            }
        });
        is_written.then_some(found)
    }
}
