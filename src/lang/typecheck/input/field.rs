//! One field of the input.

use super::line::{closing, has_open_part};
use crate::lang::diagnostics::Problem;
use crate::lang::ir::{
    Called, Expr, Field, FormulaId, Gap, ItemForm, Look, Mark, Place, Repeat, SiteId, Slot, Target, Type, Until,
};
use crate::lang::rulefile::{At, Data, model};
use crate::lang::syntax::ast::Kind;
use crate::lang::typecheck::checker::{Checked, Checker, Reported};

pub fn is_list(field: &model::Field) -> bool {
    field.count.is_some() || field.until.is_some() || field.r#for.is_some()
}

/// How a field looks before any `line` is applied.
fn plain_look(spec: &model::Field, in_record: bool) -> Look {
    let is_on_same_line = spec.same_line.unwrap_or(in_record && spec.line.is_none());
    let mut look = Look { gap: if is_on_same_line { Gap::Space } else { Gap::Line }, ..Look::default() };
    if let Some(prefix) = &spec.prefix {
        look.frame.lead.push(Mark::Word(prefix.value.clone()));
        look.frame.lead.gap_after = Gap::Space;
    }
    look
}

impl Checker<'_> {
    /// `hint` is the type that the whole field should have.
    pub fn input_field(
        &mut self,
        path: &str,
        name: &At<String>,
        spec: &model::Field,
        slot: Slot,
        hint: Option<&Type>,
        in_record: bool,
    ) -> Checked<Field> {
        self.require_name(name);
        let path = format!("{path}.{name}");
        let site = self.site(&path, name.span);
        self.refuse_idle_keys(name, spec)?;
        let when = spec.when.is_some().then(|| self.formula(site, |checker| checker.condition(&spec.when)));
        let outer = self.scope.locals.len();
        let repeat = self.repeat(spec, site)?;
        let into = match self.script_target(spec, site, in_record)? {
            Some(item) => Some((Target::Answers, item)),
            None => spec.into.as_ref().map(|into| self.target(into, site, repeat.as_ref())).transpose()?,
        };
        let hint = into
            .as_ref()
            .map(|(_, item)| item)
            .or(if repeat.is_some() { hint.and_then(Type::item) } else { hint })
            .cloned();
        let (shape, item_type) = self.shape(&path, spec, hint.as_ref())?;
        if let (Some((_, wanted)), Some(text)) = (into.as_ref().filter(|(_, wanted)| *wanted != item_type), &spec.into)
        {
            return self.fail(Problem::error(
                text.span,
                format!("this takes {}, but the field gives {}", self.describe(wanted), self.describe(&item_type)),
            ));
        }
        let item_slot = self.lasting_slot(name.span);
        let item = Expr::slot(item_slot).typed(item_type.clone());
        // While a list is read, its name is the list so far.
        let so_far = if repeat.is_some() { Expr::slot(slot).typed(item_type.clone().list()) } else { item.clone() };
        if repeat.is_some() {
            self.bind(name, so_far.clone());
        }
        let model::Field { min, max, among, min_count, max_count, .. } = spec.clone();
        let bounds = model::Bounds { min, max, among, min_count, max_count };
        let [bounds, strict, usual] =
            [&bounds, &spec.strict.bounds(), &spec.usual].map(|bounds| self.bounds(bounds, &item_type, site));
        self.bind(name, so_far.clone());
        self.bind("value", item);
        let require = self.check(&spec.require, &spec.message, site);
        let strict_require = self.check(&spec.strict.require, &spec.strict.message, site);
        let distinct = spec.distinct.as_ref().map(|key| self.distinct(key, site)).transpose()?;
        self.scope.locals.truncate(outer);
        self.bind(name, so_far);
        let whole = spec.whole.as_ref().and_then(|whole| self.check(&whole.require, &whole.message, site));
        let per_line = spec.per_line.as_ref().map(|count| self.per_line(count, site));
        let called = spec.called.as_ref().map(|name| self.called(name, &item_type, site)).transpose()?;
        let has_item_lines = !matches!(shape, ItemForm::Word);
        Ok(Field {
            site,
            name: name.value.clone(),
            about: spec.about.as_ref().map(|about| about.value.clone()),
            slot,
            item_slot,
            item_type,
            shape,
            repeat,
            when,
            optional: spec.optional,
            bounds,
            strict,
            usual,
            require,
            strict_require,
            distinct,
            whole,
            into: into.map(|(target, _)| target),
            joined: spec.joined,
            per_line,
            has_item_lines,
            look: plain_look(spec, in_record),
            called,
            is_size: false,
            completes_players: false,
            completes_board: false,
        })
    }

    fn refuse_idle_keys(&mut self, name: &At<String>, spec: &model::Field) -> Checked<()> {
        let repeats = [spec.count.is_some(), spec.until.is_some(), spec.r#for.is_some()];
        let has_bounds = spec.min.is_some() || spec.max.is_some() || spec.among.is_some() || spec.r#type.is_some();
        let mistakes = [
            (
                repeats.iter().filter(|given| **given).count() > 1,
                "can have only one of `count`, `until` and `for`; for a list of lists, put the inner one under `fields`",
            ),
            (
                !is_list(spec) && (spec.distinct.is_some() || spec.per_line.is_some()),
                "is no list, so it needs `count`, `until` or `for`",
            ),
            (
                !spec.fields.is_empty() && has_bounds,
                "is a record, so `type`, `min`, `max` and `among` belong in its fields",
            ),
            (spec.prefix.is_some() && spec.line.is_some(), "has a `line`, so its `prefix` belongs in that"),
            (spec.message.is_some() && spec.require.is_none(), "has a `message`, but no `require`"),
            (
                spec.strict.message.is_some() && spec.strict.require.is_none(),
                "has a `strict.message`, but no `strict.require`",
            ),
            (
                spec.prefix.as_ref().is_some_and(|prefix| prefix.split_whitespace().ne([prefix.as_str()])),
                "needs a `prefix` of one word; for more, show its `line`",
            ),
            (
                spec.until.as_ref().is_some_and(|until| until.trim().is_empty()),
                "has an empty `until`; an empty line is the `end of paragraph`",
            ),
        ];
        match mistakes.iter().find(|(made, _)| *made) {
            Some((_, mistake)) => self.fail(Problem::error(name.span, format!("the field `{name}` {mistake}"))),
            None => Ok(()),
        }
    }

    fn repeat(&mut self, spec: &model::Field, site: SiteId) -> Checked<Option<Repeat>> {
        if let Some(items) = &spec.r#for {
            let (slot, item, list) = self.filed_binder(items)?;
            return Ok(Some(Repeat::Each(slot, item, self.formula(site, |_| Ok(list)))));
        }
        let until = spec.until.as_ref().map(|until| match until.as_str() {
            "end of word" => Ok(Until::EndOfWord),
            "end of line" => Ok(Until::EndOfLine),
            "end of paragraph" => Ok(Until::EndOfParagraph),
            "end of file" => Ok(Until::EndOfFile),
            other if other.starts_with("end of") => {
                let ends = ["end of word", "end of line", "end of paragraph", "end of file"];
                self.fail(Problem::unknown(until.span, "end", other, ends))
            }
            other if has_open_part(other) => Ok(closing(other, Gap::Space)),
            other => Ok(Until::Words(other.split_whitespace().map(str::to_owned).collect())),
        });
        let count = spec.count.as_ref().map(|count| Repeat::Count(self.setting_formula(site, count, &Type::Int)));
        Ok(until.transpose()?.map(Repeat::Until).or(count))
    }

    /// Where the field goes, and the type of item that fits there.
    fn target(&mut self, into: &At<String>, site: SiteId, repeat: Option<&Repeat>) -> Checked<(Target, Type)> {
        let node = self.parse_expression(into)?;
        let (target, of) = match &node.kind {
            Kind::Field(dice, name) if dice.as_name() == Some("dice") => {
                let die = self.die(&name.text, name.span)?;
                if self.game.dice[die].script.is_some() {
                    let problem = Problem::error(name.span, format!("the die `{}` has a `script` already", name.text));
                    return self.fail(problem.help("read the rolls as a list, and name that in the die's `script`"));
                }
                let face = self.game.dice[die].face.clone();
                if repeat.is_some() { (Target::Script(die), face.list()) } else { (Target::Roll(die), face) }
            }
            _ => match self.place(&node)? {
                (Place::Slot(slot), of) => (Target::Slot(slot), of),
                (Place::Field(table, column, row, _), of) => {
                    (Target::Field(table, column, self.formula(site, |_| Ok(*row))), of)
                }
            },
        };
        // With `for` each item has its own place; otherwise the whole field goes into one.
        let is_whole_list =
            repeat.is_some_and(|repeat| !matches!(repeat, Repeat::Each(..)) || matches!(target, Target::Script(_)));
        match (of, is_whole_list) {
            (Type::List(item), true) => Ok((target, *item)),
            (Type::List(_), false) => {
                self.fail(Problem::error(into.span, "this takes a list, so the field needs `count` or `until`"))
            }
            (_, true) => self.fail(
                Problem::error(into.span, "this takes one value, but the field is a list")
                    .help("give each its own place with `for`"),
            ),
            (of, false) => Ok((target, of)),
        }
    }

    fn shape(&mut self, path: &str, spec: &model::Field, hint: Option<&Type>) -> Checked<(ItemForm, Type)> {
        if spec.fields.is_empty() {
            let of = self.written_type(&spec.r#type)?.or(hint.cloned()).unwrap_or(Type::Int);
            if matches!(of, Type::List(_) | Type::Record(_) | Type::Piece) {
                let site = self.game.sites.iter().rfind(|site| site.name == path).ok_or(Reported)?;
                let problem =
                    Problem::error(site.span, format!("one value of the input cannot be {}", self.describe(&of)));
                return self.fail(problem.help("a list needs `count`, `until` or `for`, and a record needs `fields`"));
            } else if of == Type::Square {
                self.require_board(spec.r#type.as_ref().map(|of| of.span).unwrap_or_default())?;
            }
            self.note_use_of(&of);
            let is_line = spec.r#type.as_ref().is_some_and(|of| of.as_str() == "line");
            return Ok((if is_line { ItemForm::RestOfLine } else { ItemForm::Word }, of));
        }
        let path = format!("{path}.fields");
        let mut fields = Vec::new();
        for (name, spec) in self.in_order(&path, &spec.fields) {
            let known =
                if let Some(Type::Record(id)) = hint { self.game.types.records[*id].0.clone() } else { Vec::new() };
            let hint = known.iter().find(|(known, _)| known == name.as_str()).map(|(_, of)| of);
            let slot = self.lasting_slot(name.span);
            let field = self.scoped(|checker| checker.input_field(&path, name, spec, slot, hint, true))?;
            self.bind(name, Expr::slot(slot).typed(field.whole_type()));
            fields.push(field);
        }
        let id = self.game.types.record(fields.iter().map(|field| (field.name.clone(), field.whole_type())).collect());
        let position = |field: &Field| self.game.types.records[id].0.partition_point(|(name, _)| *name < field.name);
        let positions: Vec<usize> = fields.iter().map(position).collect();
        Ok((ItemForm::Record(fields.into_iter().zip(positions).collect()), Type::Record(id)))
    }

    fn per_line(&mut self, count: &At<Data>, site: SiteId) -> FormulaId {
        self.formula(site, |checker| {
            let items = checker.setting(count, &Type::Int)?;
            checker.within(items, 0, u32::MAX.into(), "`per_line`", count.span)
        })
    }

    fn called(&mut self, name: &At<String>, of: &Type, site: SiteId) -> Checked<Called> {
        if !matches!(of, Type::Player | Type::Square | Type::Enum(_)) {
            let message =
                format!("`called` names players, squares and the like, but this field is {}", self.describe(of));
            return self.fail(Problem::error(name.span, message).help("add `type = \"player\"`"));
        }
        let slot = self.lasting_slot(name.span);
        // The names are worked out once for many items, so they cannot depend on the item around them.
        let around = std::mem::take(&mut self.scope.locals);
        let name = self.formula(site, |checker| {
            checker.bind("value", Expr::slot(slot).typed(of.clone()));
            checker.parse_expression(name).and_then(|node| checker.expect(&node, &Type::Text))
        });
        self.scope.locals = around;
        Ok(Called { slot, name })
    }
}
