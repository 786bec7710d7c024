//! Text, and what a traced game records. Each template is a function of its own, which the observer runs.

use super::builder::Builder;
use super::constant;
use super::listeners::Listeners;
use crate::lang::diagnostics::Span;
use crate::lang::ir::{self, Channel, Column, Expr, Segment, Slot, Table, Template};
use crate::vm::flat::{Blank, Exit, Note, Operand, Place, Routine, Tracing};

impl Builder<'_, '_> {
    pub fn template(&mut self, template: &Template, slots: &[Slot]) {
        self.noted_template(template, slots, None, None);
    }

    /// With the place of a line of the story, the values that it shows are noted as facts.
    fn noted_template(
        &mut self,
        template: &Template,
        slots: &[Slot],
        line: Option<Span>,
        listeners: Option<&Listeners>,
    ) {
        self.is_in_template = true;
        for slot in slots {
            let value = self.parameter();
            self.bindings.push((*slot, value));
        }
        listeners.into_iter().for_each(|listeners| self.confide(listeners));
        self.spend_on_terms(template.iter().filter_map(Segment::expression).map(Expr::size).sum());
        for (index, piece) in template.iter().enumerate() {
            match piece {
                Segment::Text(text) => self.routine(Routine::WriteText(text.clone()), &[]),
                Segment::Value(expr, of, style) => {
                    let value = self.expr(expr);
                    self.routine(Routine::WriteValue(of.clone(), style.clone()), &[value]);
                    if let Some(line) = line {
                        let blank = Blank { site: self.site().unwrap_or_default(), line: line.start, piece: index };
                        let of = if style.is_ratio { of.clone().list() } else { of.clone() };
                        self.routine(Routine::Trace(Note::Told(blank, of)), &[value]);
                    }
                }
            }
        }
    }

    pub fn tell(&mut self, channel: Channel, template: &Template, line: Span, listeners: Option<Listeners>) {
        if channel == Channel::Say && !self.is_traced() {
            return;
        }
        let mut slots = Vec::new();
        for expr in
            template.iter().filter_map(Segment::expression).chain(listeners.iter().flat_map(Listeners::expressions))
        {
            expr.visit(&mut |part| {
                if let Expr::Get(ir::Place::Slot(slot)) = part {
                    slots.push(*slot);
                }
            });
        }
        slots.sort_unstable();
        slots.dedup();
        let (slots, values): (Vec<Slot>, Vec<Operand>) =
            slots.into_iter().filter_map(|slot| Some((slot, self.bound(slot)?))).unzip();
        let site = self.site();
        let is_noted = channel == Channel::Say && self.lowering.purpose.notes_facts;
        let function = self.lowering.function(|b| {
            b.at_site(site, |b| b.noted_template(template, &slots, is_noted.then_some(line), listeners.as_ref()))
        });
        self.routine(Routine::Tell(channel, function), &values);
        if channel == Channel::Fail {
            self.exit(Exit::GameOver);
        }
    }

    pub fn fail_for_a_value(&mut self, message: &Template, values: &[Expr], line: Span) -> Operand {
        let mut message = message.clone();
        message
            .iter_mut()
            .filter_map(Segment::expression_mut)
            .zip(values)
            .for_each(|(blank, own)| *blank = own.clone());
        self.tell(Channel::Fail, &message, line, None);
        constant(0)
    }

    pub fn is_traced(&self) -> bool {
        self.lowering.purpose.tracing >= Tracing::Story || self.lowering.keeps_records
    }

    pub fn records_changes(&self) -> bool {
        self.lowering.purpose.tracing >= Tracing::Changes
    }

    pub fn note(&mut self, note: Note, values: &[Operand]) {
        let is_story = matches!(note, Note::Walk(_) | Note::MissedTurn | Note::Verdict(_));
        let is_a_change = matches!(note, Note::Changed(_));
        if self.records_changes() || (is_story && self.is_traced()) {
            self.routine(Routine::Trace(note), values);
        }
        if is_a_change {
            self.look_at_watches();
        }
    }

    pub fn look_at_watches(&mut self) {
        if !self.game.watches.is_empty() {
            self.routine(Routine::Trace(Note::Watches), &[]);
        }
    }

    pub fn write_traced(&mut self, place: Place, row: Operand, value: Operand) {
        let old = if self.records_changes() { self.read(place, row) } else { constant(0) };
        let is_counted = matches!(place, Place::Column(Table::Players, Column::ALIVE | Column::CAMP));
        if is_counted {
            self.count_in(row, -1);
        }
        self.write(place, row, value);
        if is_counted {
            self.count_in(row, 1);
        }
        self.note(Note::Changed(place), &[row, old, value]);
    }

    pub fn store_traced(&mut self, table: Table, column: Column, row: Operand, value: Operand) {
        self.write_traced(Place::Column(table, column), row, value);
    }
}
