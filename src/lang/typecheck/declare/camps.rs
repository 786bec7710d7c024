//! What a camp has besides its name: its state, and its living players.
//!
//! A piece of `[state.camp]` is a list in the game's state, called `camp.NAME`, with an item for each camp.

use super::state::{present, variable};
use crate::lang::diagnostics::Problem;
use crate::lang::ir::{Arithmetic, EnumId, Expr, ListId, Op, Owner, Place, Slot, Type, Value};
use crate::lang::rulefile::{At, model};
use crate::lang::syntax::ast::Name;
use crate::lang::typecheck::builtins::{self, Class, Holder};
use crate::lang::typecheck::checker::{Allowed, Checked, Checker, Typed};

const CAMP: Type = Type::Enum(EnumId::CAMP);

pub fn position_of(camp: Expr) -> Expr {
    Expr::op(Op::Arithmetic(Arithmetic::Add), [present(camp, CAMP), Expr::Const(1)])
}

impl Checker<'_> {
    pub fn declare_camp_state(&mut self) {
        for (name, spec) in self.file.state.camp.iter() {
            self.require_name(name);
            match self.scoped(|checker| checker.type_of_camp_state(name, spec)) {
                Ok(of) => {
                    let declared = variable(&format!("camp.{name}"), name.span, of.list());
                    self.game.globals.push(crate::lang::ir::Variable { is_secret: spec.secret, ..declared });
                }
                Err(_) => drop(self.declared.broken.insert(name.value.clone())),
            }
        }
    }

    fn type_of_camp_state(&mut self, name: &At<String>, spec: &model::Variable) -> Checked<Type> {
        if self.file.camps.is_empty() {
            return self.fail(Problem::error(name.span, "this is state of a camp, but the game has no camps"));
        } else if builtins::find(Class::Field(Holder::Member), name).is_some() || name.as_str() == "living" {
            return self
                .fail(Problem::error(name.span, format!("`camp.{name}` exists already")).help("choose another name"));
        }
        self.bind_camp(name);
        self.type_of_state(name, &spec.r#type, spec.value.as_ref())
    }

    fn bind_camp(&mut self, name: &At<String>) -> Slot {
        let slot = self.slot(name.span);
        self.scope.allowed = Allowed::Anything;
        self.bind("camp", Expr::slot(slot).typed(CAMP));
        slot
    }

    pub fn check_camp_starts(&mut self) {
        for (name, spec) in self.file.state.camp.iter() {
            let Some(index) = self.find_variable(None, &format!("camp.{name}")) else { continue };
            let of = self.game.globals[index].of.item().cloned().unwrap_or(Type::Int);
            let site = self.site(format!("the starting value of camp.{name}"), name.span);
            let formula = self.formula(site, |checker| {
                let slot = checker.bind_camp(name);
                let value =
                    spec.value.as_ref().map_or(Ok(Expr::Const(of.blank())), |value| checker.setting(value, &of))?;
                let camps = checker.constant_list(0..checker.file.camps.len() as Value);
                Ok(checker.collect_values(slot, camps, Expr::TRUE, value.typed(of)).expr)
            });
            self.game.globals[index].starts.push((Owner::Game, formula));
        }
    }

    /// The list, and its type.
    pub fn camp_state(&mut self, name: &str) -> Option<(Place, Type)> {
        let index = self.find_variable(None, &format!("camp.{name}"))?;
        Some((Place::Slot(Slot::global(index)), self.game.globals[index].of.clone()))
    }

    /// `None` if a camp has no such thing.
    pub fn camp_field(&mut self, camp: &Expr, name: &Name) -> Checked<Option<Typed>> {
        if name.text == "living" {
            return self.scoped(|checker| checker.living_of(camp.clone(), name)).map(Some);
        }
        let Some((place, of)) = self.camp_state(&name.text) else { return Ok(None) };
        let all = self.read_state(name, place)?;
        let value = self.on_whole(Op::Item, &of, [all, position_of(camp.clone())]);
        Ok(of.item().map(|item| value.typed(item.clone())))
    }

    fn living_of(&mut self, camp: Expr, name: &Name) -> Checked<Typed> {
        let [wanted, player] = [(); 2].map(|()| self.slot(name.span));
        let own =
            self.field_of(Expr::slot(player).typed(Type::Player), &Name { text: "camp".into(), span: name.span })?;
        let players = self.collect(player, Expr::list(ListId::LIVING), own.expr.equals(Expr::slot(wanted)));
        self.note_use_of(&Type::Player);
        self.usage.counts_heads = true;
        Ok(Expr::op(Op::LivingOf(wanted), [camp, players]).typed(Type::Player.list()))
    }

    /// Comes last, so that no variable shares these slots.
    pub fn make_room_for_headcounts(&mut self) {
        if self.usage.counts_heads {
            self.game.headcounts = Some(Slot(self.game.slots));
            self.game.slots += 1 + self.game.members(EnumId::CAMP).len() as u32;
        }
    }
}
