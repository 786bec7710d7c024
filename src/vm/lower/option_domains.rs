//! Which options generated code counts by itself. A domain is only a guess at the values that will come up: a routine
//! counts the others, so a poor guess costs time and nothing else.

use std::ops::Range;

use super::{Lowering, Shared};
use crate::lang::ir::{
    ChoiceId, ChoiceKind, Draws, Expr, Fold, Game, ListId, NONE, Op, Place, Reads, RuleId, Segment, Slot, Template,
    Type, Value,
};
use crate::vm::flat::{Domain, Family, OptionLayout, Recording, SPARE_COUNTERS};

/// In options, for one family and for all.
const LARGEST_DOMAIN: usize = 1 << 16;
const ALL_DOMAINS: usize = 1 << 17;
/// Where the rules don't say: the numbers that are options, those that are fields of one, and the last seat or square.
const NUMBERS: Range<Value> = 0..256;
const NUMBERS_IN_RECORDS: Range<Value> = 0..32;
const LAST_SEAT: Value = 32;
const LAST_SQUARE: Value = 254;
/// Counters that are scanned after each game: for a family, for one of squares, most of which a game tends to fill, and for all.
const SCANNED: usize = 64;
const SCANNED_SQUARES: usize = 768;
const ALL_SCANNED: usize = 1_024;
const MOST_SCANNED_SEATS: Value = 8;

impl Lowering<'_> {
    pub fn lay_out_options(&mut self) {
        let game = self.game;
        let mut layout = OptionLayout { first_counter: game.counted() + SPARE_COUNTERS, ..OptionLayout::default() };
        if self.purpose.counts_options {
            layout.families = (0..game.choices.len()).flat_map(|id| self.families_of(id.into())).collect();
            (layout.choices, layout.has_agents) = (game.choices.len(), self.purpose.has_agents);
        }
        // An agent that answers from outside copies, compares and solves states, and a routine leaves no mark on those.
        if self.purpose.recording == Recording::Never {
            give_domains(game, &mut layout);
        }
        if layout.options > layout.scanned {
            layout.log = Some(self.new_list(Vec::new()));
        }
        self.option_layout = layout;
    }

    fn families_of(&mut self, choice: ChoiceId) -> Vec<Family> {
        let game = self.game;
        let blank = Family {
            choice,
            rule: None,
            of: None,
            is_by_fields: false,
            is_yes_or_no: false,
            domain: None,
            label: None,
        };
        let mut label_of = |label: Option<&Template>, option: Option<Slot>, of: Option<&Type>| {
            let is_fixed = label.is_some_and(|label| shows_only(game, label, option))
                && !of.is_some_and(|of| game.types.holds_a_piece(of));
            is_fixed.then(|| self.shared(Shared::Label(choice)))
        };
        match &game.choices[choice].kind {
            ChoiceKind::Called(called) => vec![Family {
                of: Some(called.of.clone()),
                is_by_fields: matches!(called.of, Type::Record(_)) && !game.types.is_nested(&called.of),
                is_yes_or_no: called.options.is_none(),
                label: label_of(called.label.as_ref(), Some(called.option), Some(&called.of)),
                ..blank
            }],
            ChoiceKind::Decision { pass } => {
                let mut families = Vec::from_iter(pass.as_ref().map(|_| blank.clone()));
                for (index, rule) in game.rules.iter().enumerate() {
                    if game.decision_of(rule) == Some(choice)
                        && let Some(offer) = &rule.offer
                    {
                        let picked = offer.items.as_ref().map(|(slot, _)| *slot);
                        let label = label_of(Some(&offer.label), picked, offer.of.as_ref());
                        families.push(Family {
                            rule: Some(RuleId::from(index)),
                            of: offer.of.clone(),
                            label,
                            ..blank.clone()
                        });
                    }
                }
                families
            }
        }
    }
}

fn give_domains(game: &Game, layout: &mut OptionLayout) {
    let seats = seat_count(game).filter(|seats| (1..=MOST_SCANNED_SEATS).contains(seats)).unwrap_or(0) as usize;
    for is_scanning in [true, false] {
        for family in layout.families.iter_mut().filter(|family| family.domain.is_none()) {
            let Some(fields) = fields_of(game, family) else { continue };
            let domain = Domain { first: layout.options, fields };
            let size = domain.size();
            if size > LARGEST_DOMAIN || layout.options + size > ALL_DOMAINS {
                continue;
            }
            if is_scanning {
                let most = if family.of == Some(Type::Square) && seats <= 2 { SCANNED_SQUARES } else { SCANNED };
                let is_called = game.choices[family.choice].called().is_some();
                if !is_called || seats == 0 || size * seats > most || (layout.options + size) * seats > ALL_SCANNED {
                    continue;
                }
                (layout.scanned, layout.seats) = (layout.options + size, seats);
            }
            layout.options += size;
            family.domain = Some(domain);
        }
    }
}

fn fields_of(game: &Game, family: &Family) -> Option<Vec<Range<Value>>> {
    let listed = game.choices[family.choice].called().and_then(|called| called.options.as_ref());
    match &family.of {
        None => Some(Vec::new()),
        Some(Type::Record(id)) if family.is_by_fields => {
            game.types.records[*id].0.iter().map(|(_, of)| values_of(game, of, NUMBERS_IN_RECORDS)).collect()
        }
        Some(Type::Int) => Some(vec![listed.and_then(|listed| numbers_in(game, listed)).unwrap_or(NUMBERS)]),
        Some(of) => Some(vec![values_of(game, of, NUMBERS)?]),
    }
}

fn values_of(game: &Game, of: &Type, numbers: Range<Value>) -> Option<Range<Value>> {
    Some(match of {
        Type::Int => numbers,
        Type::Bool => 0..2,
        Type::Text => 0..game.texts.len() as Value,
        Type::Player => NONE..seat_count(game).unwrap_or(LAST_SEAT).clamp(0, LARGEST_DOMAIN as Value) + 1,
        Type::Square => NONE..last_square(game) + 1,
        Type::Piece => NONE..(last_square(game) + 2) * game.kinds_of_piece(),
        Type::Enum(id) => NONE..game.members(*id).len() as Value,
        Type::List(_) | Type::Record(_) => return None,
    })
}

fn seat_count(game: &Game) -> Option<Value> {
    game.formulas[game.player_count].expr.constant()
}

fn last_square(game: &Game) -> Value {
    let Some(board) = &game.board else { return 0 };
    let of_maps = board.maps.iter().map(|map| map.squares.len() as Value).max();
    match of_maps.or(game.formulas[board.extent].expr.constant()) {
        Some(count) => board.first.saturating_add(count).clamp(1, LARGEST_DOMAIN as Value) - 1,
        None => LAST_SQUARE,
    }
}

/// Of a list that keeps some of a few numbers which the rules name.
fn numbers_in(game: &Game, list: &Expr) -> Option<Range<Value>> {
    let (lowest, highest) = match list {
        Expr::Const(handle) => {
            let items = &game.lists[*handle as usize];
            (*items.iter().min()?, *items.iter().max()?)
        }
        Expr::Op(Op::Range(_), ends, _) => (ends[0].constant()?, ends[1].constant()?),
        Expr::Op(Op::Let(_), parts, _) => return numbers_in(game, &parts[1]),
        Expr::Query(query) if !matches!(query.fold, Fold::Collect(_)) || query.value == Expr::slot(query.slot) => {
            return numbers_in(game, &query.source);
        }
        _ => return None,
    };
    if !(0..LARGEST_DOMAIN as Value).contains(&highest.checked_sub(lowest)?) {
        return None;
    }
    Some(lowest..highest.checked_add(1)?)
}

/// Whether the text follows from the option alone, whoever is asked and whenever.
fn shows_only(game: &Game, label: &Template, option: Option<Slot>) -> bool {
    let mut known = Vec::from_iter(option);
    let mut is_fixed = true;
    for expr in label.iter().filter_map(Segment::expression) {
        expr.visit(&mut |part| match part {
            Expr::Op(Op::Let(slot), ..) => known.push(*slot),
            Expr::Query(query) => known.push(query.slot),
            Expr::Op(op, ..) => {
                is_fixed &= op.effects().reads == Reads::Nothing && op.effects().draws == Draws::Nothing
            }
            Expr::Get(Place::Slot(slot)) => is_fixed &= known.contains(slot),
            Expr::Get(Place::Field(..)) => is_fixed = false,
            Expr::Const(_) => {}
        });
        is_fixed &= !expr.contains(reads_a_list_of_players);
    }
    let may_change = |segment: &Segment| matches!(segment, Segment::Value(_, of, _) if game.types.holds_a_piece(of) || *of == Type::Player.list());
    is_fixed && !label.iter().any(may_change)
}

/// The living and the winners are constant handles of lists that change.
fn reads_a_list_of_players(expr: &Expr) -> bool {
    let changes = |list: &Expr| [ListId::LIVING, ListId::WINNERS].map(Expr::list).contains(list);
    match expr {
        Expr::Query(query) => changes(&query.source),
        Expr::Op(Op::Length | Op::Item | Op::Last, operands, _) => changes(&operands[0]),
        Expr::Op(Op::Contains, operands, _) => changes(&operands[1]),
        _ => false,
    }
}
