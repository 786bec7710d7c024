//! Deals camps and roles, unless the input or a scenario has.

use super::builder::Builder;
use super::constant;
use crate::lang::ir::{Channel, Column, Deal, EnumId, FormulaId, NONE, Table, Type, Value};
use crate::limits;
use crate::vm::flat::{BlockId, Bounds, Cause, Constants, Op, Operand, Pure, Routine, Test};

/// The roles of one camp, or of a game without camps.
struct Camp {
    value: Value,
    /// `None` if it takes the rest of the players.
    seats: Option<Operand>,
    counted_roles: Vec<(Value, Operand)>,
    other_roles: Vec<Value>,
}

impl Builder<'_, '_> {
    pub fn deal(&mut self, deal: &Deal) {
        let [is_given, done] = [(); 2].map(|()| self.new_block());
        self.jump_if_seats_are_given(is_given);
        self.at_site(deal.site, |b| b.deal_at_random(deal));
        self.jump(done);

        self.resume_at(is_given);
        let players = self.all_players();
        self.each_item(players, |b, player, pass| {
            let camp = b.load(Table::Players, Column::CAMP, player);
            b.require(Test::Equal, camp, NONE, pass.next);
            let camp = b.camp_of_role(deal, player);
            b.store(Table::Players, Column::CAMP, player, camp);
        });
        // A search deals afresh what the input gave, and its worlds must show the same lines.
        if self.lowering.keeps_records {
            self.each_item(players, |b, player, _| b.tell_role(deal, player));
        }
        self.fall_into(done);
    }

    /// Once one player has a role or a camp, nobody is dealt one.
    pub fn jump_if_seats_are_given(&mut self, to: BlockId) {
        let players = self.all_players();
        self.each_item(players, |b, player, _| {
            for column in [Column::ROLE, Column::CAMP] {
                let held = b.load(Table::Players, column, player);
                b.require(Test::Equal, held, NONE, to);
            }
        });
    }

    pub fn camp_of_role(&mut self, deal: &Deal, player: Operand) -> Operand {
        let role = self.load(Table::Players, Column::ROLE, player);
        self.compute(Op::Lookup(Constants::new(deal.role_camps.clone(), NONE), Bounds::Checked), &[role])
    }

    fn deal_at_random(&mut self, deal: &Deal) {
        let (cards, players) = (self.shuffled_cards(deal), self.all_players());
        self.each_item(players, |b, player, pass| {
            let card = b.item(cards, pass.index);
            b.hand_out(deal, player, card);
            if b.is_traced() {
                b.tell_role(deal, player);
            }
        });
    }

    /// A card is a role or, after those, a camp without a role.
    fn shuffled_cards(&mut self, deal: &Deal) -> Operand {
        let (camps, cards) = (self.camps(deal), self.new_list());
        let rest = self.rest_of_players(&camps);
        self.clear(cards);
        for (blank, camp) in (deal.role_camps.len() as Value..).zip(&camps) {
            self.add_cards(cards, camp, camp.seats.unwrap_or(rest), blank);
        }
        self.shuffle_items(cards);
        cards
    }

    fn of_card(&mut self, deal: &Deal, column: Column, card: Operand) -> Operand {
        let table = match column {
            Column::ROLE => Constants::new(0..deal.role_camps.len() as Value, NONE),
            _ => Constants::new(deal.role_camps.iter().copied().chain(0..deal.camp_seats.len() as Value), NONE),
        };
        self.compute(Op::Lookup(table, Bounds::Checked), &[card])
    }

    fn hand_out(&mut self, deal: &Deal, player: Operand, card: Operand) {
        for column in [Column::ROLE, Column::CAMP] {
            let value = self.of_card(deal, column, card);
            self.store(Table::Players, column, player, value);
        }
    }

    fn tell_role(&mut self, deal: &Deal, player: Operand) {
        let line = self.lowering.function(|b| {
            let player = b.parameter();
            let parts = [(Column::ROLE, EnumId::ROLE, " the role "), (Column::CAMP, EnumId::CAMP, " into camp ")];
            if b.game.is_hidden || parts.iter().any(|(column, ..)| b.game.columns(Table::Players)[*column].is_secret) {
                b.confide_to_one(player);
            }
            b.routine(Routine::WriteText("Player ".into()), &[]);
            b.routine(Routine::WriteValue(Type::Int, Default::default()), &[player]);
            let done = b.new_block();
            for (column, kind, words) in parts {
                let value = b.load(Table::Players, column, player);
                b.when(Test::NotEqual, value, NONE, |b| {
                    b.routine(Routine::WriteText(format!(" is dealt{words}")), &[]);
                    b.routine(Routine::WriteValue(Type::Enum(kind), Default::default()), &[value]);
                    b.jump(done);
                });
            }
            b.routine(Routine::WriteText(" is dealt no role".into()), &[]);
            b.fall_into(done);
        });
        self.at_site(deal.site, |b| b.routine(Routine::Tell(Channel::Say, line), &[player]));
    }

    fn camps(&mut self, deal: &Deal) -> Vec<Camp> {
        let (camp_seats, role_seats) = (self.seats(&deal.camp_seats), self.seats(&deal.role_seats));
        let values = if camp_seats.is_empty() { NONE..0 } else { 0..camp_seats.len() as Value };
        let camp = |value: Value| {
            let roles = || (0..).zip(&role_seats).filter(|(role, _)| deal.role_camps[*role as usize] == value);
            let counted_roles: Vec<_> = roles().filter_map(|(role, seats)| Some((role, (*seats)?))).collect();
            let other_roles: Vec<_> = roles().filter(|(_, seats)| seats.is_none()).map(|(role, _)| role).collect();
            // A camp that gives no number has those of its roles, unless one of them gives none either.
            let are_all_counted = !counted_roles.is_empty() && other_roles.is_empty();
            let own = camp_seats.get(value as usize).copied().flatten();
            let seats = own.or_else(|| are_all_counted.then(|| self.total(counted_roles.iter().map(|role| role.1))));
            Camp { value, seats, counted_roles, other_roles }
        };
        values.map(camp).collect()
    }

    fn seats(&mut self, formulas: &[Option<FormulaId>]) -> Vec<Option<Operand>> {
        let mut count = |formula| {
            let count = self.formula(formula);
            self.guard(count, 0, limits::PLAYERS, Cause::OutOfRange("a number of seats"));
            count
        };
        formulas.iter().map(|formula| formula.map(&mut count)).collect()
    }

    fn total(&mut self, numbers: impl Iterator<Item = Operand>) -> Operand {
        numbers.fold(constant(0), |total, number| self.add(total, number))
    }

    fn rest_of_players(&mut self, camps: &[Camp]) -> Operand {
        let (players, taken) = (self.player_count(), self.total(camps.iter().filter_map(|camp| camp.seats)));
        self.guard(taken, 0, players, Cause::SeatsDoNotAddUp);
        match camps.iter().filter(|camp| camp.seats.is_none()).count() {
            0 => self.guard(taken, players, players, Cause::SeatsDoNotAddUp),
            1 => {}
            _ => self.guard(taken, players, players, Cause::SeatsAreUnclear),
        }
        self.subtract(players, taken)
    }

    fn add_cards(&mut self, cards: Operand, camp: &Camp, seats: Operand, blank: Value) {
        let counted = self.total(camp.counted_roles.iter().map(|(_, seats)| *seats));
        self.guard(seats, counted, Value::MAX, Cause::TooFewSeats(camp.value));
        for (role, seats) in &camp.counted_roles {
            self.repeat(*seats, |b, _| b.push(cards, constant(*role)));
        }
        let free = self.subtract(seats, counted);
        if camp.other_roles.is_empty() {
            return self.repeat(free, |b, _| b.push(cards, constant(blank)));
        }
        // No role comes twice before all have come once.
        let pool = self.new_list();
        self.clear(pool);
        camp.other_roles.iter().for_each(|role| self.push(pool, constant(*role)));
        self.shuffle_items(pool);
        self.repeat(free, |b, pass| {
            let index = b.pure(Pure::Modulo, pass.index, camp.other_roles.len() as Value);
            let role = b.item(pool, index);
            b.push(cards, role);
        });
    }
}
