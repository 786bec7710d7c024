//! Changing an item of a list, a field of a record or a camp's state, however deep it lies.
//!
//! A part that is a list or a record itself is copied out, changed, and put back.

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{Arithmetic, EnumId, Expr, Op, Place, Slot, Stmt, Type};
use crate::lang::syntax::ast::{Kind, Node};
use crate::lang::typecheck::checker::{Checked, Checker, Typed};

/// A place that a rule is about to change.
pub struct Edit {
    pub place: Place,
    pub of: Type,
    /// Variables to set first, in order.
    before: Vec<(Slot, Expr)>,
    /// What puts the copies back.
    after: Vec<Expr>,
}

enum Selector {
    Position(Expr),
    Field(usize),
}

impl Edit {
    fn set_first(&mut self, slot: Slot, value: Expr) -> Expr {
        self.before.insert(0, (slot, value));
        Expr::slot(slot)
    }

    pub fn into_steps(self, change: Expr, span: Span) -> Vec<Stmt> {
        let before = self.before.into_iter().map(|(slot, value)| Stmt::Set(Place::Slot(slot), value.written_at(span)));
        before.chain([change].into_iter().chain(self.after).map(|step| Stmt::Discard(step.written_at(span)))).collect()
    }
}

impl Checker<'_> {
    /// Its variables last until the present scope ends.
    pub fn edit(&mut self, target: &Node) -> Checked<Edit> {
        let Some((mut whole, selector, of)) = self.part(target)? else {
            let (place, of) = self.place(target)?;
            return Ok(Edit { place, of, before: Vec::new(), after: Vec::new() });
        };
        self.require_one_place(&whole, target.span)?;
        let (copy, part) = (self.slot(target.span), self.read_part(&whole, &selector));
        whole.before.push((copy, self.kept(part, &of)));
        let put_back = self.write_part(&whole, &selector, Expr::slot(copy));
        whole.after.insert(0, put_back);
        Ok(Edit { place: Place::Slot(copy), of, ..whole })
    }

    /// With the type of its items.
    pub fn edit_list(&mut self, target: &Node) -> Checked<(Edit, Type)> {
        let edit = self.edit(target)?;
        match edit.of.item().cloned() {
            Some(item) => Ok((edit, item)),
            None => self
                .fail(Problem::error(target.span, format!("expected a list, but this is {}", self.describe(&edit.of)))),
        }
    }

    /// A value for the change is worked out before anything is copied, because it may change the original.
    pub fn operand_of(&mut self, edit: &mut Edit, value: Expr, of: &Type, span: Span) -> Expr {
        if edit.after.is_empty() || value.constant().is_some() {
            return value;
        }
        let value = self.kept(value, of);
        edit.set_first(self.slot(span), value)
    }

    /// The whole change as an expression, which gives what `change` gives.
    pub fn edited_value(&mut self, edit: Edit, change: Expr, span: Span) -> Expr {
        if edit.after.is_empty() {
            return change;
        }
        let [result, unused] = [(); 2].map(|()| self.slot(span));
        let steps =
            edit.before.into_iter().chain([(result, change)]).chain(edit.after.into_iter().map(|step| (unused, step)));
        Vec::from_iter(steps)
            .into_iter()
            .rfold(Expr::slot(result), |rest, (slot, value)| Expr::op(Op::Let(slot), [value, rest]))
    }

    /// `None` if the target is no part of anything.
    pub fn assign_part(
        &mut self,
        target: &Node,
        operation: Option<Arithmetic>,
        value: &Node,
    ) -> Checked<Option<Vec<Stmt>>> {
        let Some((mut whole, selector, of)) = self.part(target)? else { return Ok(None) };
        let new = self.expect(value, &of)?;
        let mut new = self.operand_of(&mut whole, new, &of, value.span);
        if let Some(operation) = operation {
            if of != Type::Int || Expr::Get(whole.place.clone()).has_side_effects() {
                let (what, span) = match &target.kind {
                    Kind::Index(list, _) => ("an item of this list", list.span),
                    _ => ("this", target.span),
                };
                return self.fail(Problem::error(span, format!("{what} can be changed only with a plain `=`")));
            }
            new = Expr::op(Op::Arithmetic(operation), [self.read_part(&whole, &selector), new]);
        }
        if matches!(selector, Selector::Field(_)) {
            self.require_one_place(&whole, target.span)?;
        }
        let change = self.write_part(&whole, &selector, new);
        Ok(Some(whole.into_steps(change, target.span.to(value.span))))
    }

    pub fn require_one_place(&mut self, whole: &Edit, span: Span) -> Checked<()> {
        if !Expr::Get(whole.place.clone()).has_side_effects() {
            return Ok(());
        }
        let problem = Problem::error(span, "a part cannot be changed where chance or a choice decides whose it is");
        self.fail(problem.help("put that in a variable first, as in `let p = random(living)`"))
    }

    /// What the target is a part of, which part, and its type.
    fn part(&mut self, target: &Node) -> Checked<Option<(Edit, Selector, Type)>> {
        let (mut whole, position) = match &target.kind {
            Kind::Index(list, position) if matches!(self.expr(target, None)?.expr, Expr::Op(Op::Item, ..)) => {
                (self.edit_list(list)?.0, self.expect(position, &Type::Int)?)
            }
            Kind::Field(object, name) if self.may_be_a_part(&name.text) && !self.is_the_game(object) => {
                self.expr(target, None)?;
                match self.object_of(object, name)? {
                    Typed { of: Type::Record(id), .. } => {
                        let fields = &self.game.types.records[id].0;
                        let Some(index) = fields.iter().position(|(field, _)| *field == name.text) else {
                            return Ok(None);
                        };
                        let of = fields[index].1.clone();
                        return Ok(Some((self.edit(object)?, Selector::Field(index), of)));
                    }
                    Typed { of: Type::Enum(EnumId::CAMP), expr } => {
                        let Some((place, of)) = self.camp_state(&name.text) else { return Ok(None) };
                        (
                            Edit { place, of, before: Vec::new(), after: Vec::new() },
                            crate::lang::typecheck::declare::camps::position_of(expr),
                        )
                    }
                    _ => return Ok(None),
                }
            }
            _ => return Ok(None),
        };
        let (slot, item) = (self.slot(target.span), whole.of.item().cloned().unwrap_or(Type::Int));
        whole.before.push((slot, position));
        Ok(Some((whole, Selector::Position(Expr::slot(slot)), item)))
    }

    fn may_be_a_part(&self, name: &str) -> bool {
        let mut fields = self.game.types.records.iter().flat_map(|record| &record.0);
        self.file.state.camp.contains_key(name) || fields.any(|(field, _)| field == name)
    }

    fn read_part(&mut self, whole: &Edit, selector: &Selector) -> Expr {
        let value = Expr::Get(whole.place.clone());
        match selector {
            Selector::Position(position) => self.on_whole(Op::Item, &whole.of, [value, position.clone()]),
            Selector::Field(index) => self.on_whole(Op::RecordField(*index), &whole.of, [value]),
        }
    }

    fn write_part(&mut self, whole: &Edit, selector: &Selector, new: Expr) -> Expr {
        let value = Expr::Get(whole.place.clone());
        let changed = match selector {
            Selector::Position(position) => {
                return self.on_whole(Op::SetItem, &whole.of, [value, position.clone(), new]);
            }
            Selector::Field(index) => *index,
        };
        if !self.game.types.is_nested(&whole.of) {
            return Expr::op(Op::SetItem, [value, Expr::Const(changed as i64 + 1), new]);
        }
        let count = (0..).take_while(|index| self.game.types.part(&whole.of, *index).is_some()).count();
        let mut fields = Vec::from_iter((0..count).map(|index| self.read_part(whole, &Selector::Field(index))));
        fields[changed] = new;
        Expr::op(Op::Replace, [value, self.whole_of(fields, &whole.of)])
    }
}
