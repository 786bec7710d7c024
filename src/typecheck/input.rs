//! The input format: its fields in order, and its games.

use super::checker::{Checked, Checker, Global};
use super::input_field::{is_list, whole_type};
use super::order::{Entry, arrange};
use super::sizes::Sizes;
use crate::diagnostics::Problem;
use crate::ir::{Field, Games, Input, Type};
use crate::rulefile::model::{self, Text};
use crate::rulefile::{At, Named};

impl<'a> Checker<'a> {
    /// Those that rules can read by name: the file's, then each game's.
    pub fn input_fields(&self) -> impl Iterator<Item = (&'a At<String>, &'a model::Field)> + use<'a> {
        self.file
            .input
            .iter()
            .flat_map(|input| input.fields.iter().chain(input.games.iter().flat_map(|games| games.fields.iter())))
    }

    /// Gives the fields slots and likely types, for the board and the state, which the fields in turn refer to.
    pub fn declare_input_names(&mut self) {
        if self.file.input.as_ref().is_some_and(|input| input.required) && !self.mode.with_input {
            self.needs_input =
                Some(Problem::error(Default::default(), "this game needs an input").help("name an input file"));
        }
        for (name, field) in self.input_fields() {
            if !self.mode.with_input {
                self.globals.entry(name.value.clone()).or_insert(Global::Absent);
                continue;
            }
            let slot = self.lasting_slot(name.span);
            if self.input_slots.insert(name.value.clone(), slot).is_some() {
                self.report(Problem::error(name.span, format!("the input has two fields called `{name}`")));
            }
            let of = self.param_type(name).map_or_else(|| self.likely_type(field), Ok);
            self.globals.insert(name.value.clone(), of.map_or(Global::Broken, |of| Global::Input(slot, of)));
        }
    }

    fn param_type(&self, name: &str) -> Option<Type> {
        self.game.params.iter().find(|param| param.name == name).map(|param| param.of.clone())
    }

    fn likely_type(&mut self, field: &model::Field) -> Checked<Type> {
        let item = if field.fields.is_empty() {
            self.written_type(&field.r#type)?.unwrap_or(Type::Int)
        } else {
            let fields = self.each(field.fields.iter(), |checker, (name, field)| {
                Ok((name.value.clone(), checker.likely_type(field)?))
            })?;
            Type::Record(self.game.types.record(fields))
        };
        Ok(if is_list(field) { item.list() } else { item })
    }

    pub fn written_type(&mut self, of: &Text) -> Checked<Option<Type>> {
        of.as_ref()
            .map(|of| if matches!(of.as_str(), "word" | "line") { Ok(Type::Text) } else { self.parse_type(of) })
            .transpose()
    }

    pub fn check_input(&mut self) {
        let Some(input) = self.file.input.as_ref().filter(|_| self.mode.with_input) else { return };
        for (name, _) in self.input_fields() {
            self.globals.insert(name.value.clone(), Global::Unread);
        }
        let mut sizes = Sizes::new(self);
        let fields = self.top_fields("input.fields", &input.fields, &mut sizes);
        let games = input.games.as_ref().and_then(|games| {
            let list = self.games_list(games);
            let fields = self.top_fields("input.games.fields", &games.fields, &mut sizes);
            Some(Games { list: list.ok()?, fields })
        });
        let mut checked = Input { layout: input.layout, fields, games };
        self.mark_sizes(&mut checked);
        self.game.input = Some(checked);
    }

    fn games_list(&mut self, games: &At<model::Games>) -> Checked<Field> {
        let model::Games { count, until, strict, usual, .. } = games.value.clone();
        let site = self.site("input.games", games.span);
        self.needed(&games.fields.first(), site, "fields", "describe one game under `[input.games.fields]`")?;
        let spec = model::Field { count, until, strict: strict.into(), usual, ..model::Field::default() };
        self.needed(
            &is_list(&spec).then_some(()),
            site,
            "count` or `until",
            "say how the games end, as in `until = \"0\"`",
        )?;
        let name = At { value: "games".to_owned(), span: games.span };
        let slot = self.lasting_slot(games.span);
        self.scoped(|checker| checker.input_field("input", &name, &spec, slot, None, false))
    }

    pub fn in_order<'f>(
        &mut self,
        path: &str,
        fields: &'f Named<model::Field>,
    ) -> Vec<(&'f At<String>, &'f model::Field)> {
        let entries: Vec<Entry> = fields
            .iter()
            .map(|(name, field)| Entry::new(format!("{path}.{name}"), &field.before, &field.after))
            .collect();
        arrange(&entries, &mut self.problems).into_iter().filter_map(|index| fields.get_index(index)).collect()
    }

    fn top_fields(&mut self, path: &str, fields: &Named<model::Field>, sizes: &mut Sizes) -> Vec<Field> {
        let mut checked = Vec::new();
        for (name, spec) in self.in_order(path, fields) {
            let (slot, param) = (self.input_slots[name.as_str()], self.param_type(name));
            (self.uses_players, self.uses_board) = (false, false);
            let field = self.scoped(|checker| checker.input_field(path, name, spec, slot, param.as_ref(), false));
            let global = field.and_then(|mut field| {
                sizes.after(self, &mut field)?;
                let of = whole_type(&field);
                if let Some(param) = param.filter(|param| *param != of) {
                    let message = format!(
                        "this field is {}, but the parameter `{name}` is {}",
                        self.describe(&of),
                        self.describe(&param)
                    );
                    return self.fail(Problem::error(name.span, message));
                }
                checked.push(field);
                Ok(Global::Input(slot, of))
            });
            sizes.forget(slot);
            self.globals.insert(name.value.clone(), global.unwrap_or(Global::Broken));
        }
        checked
    }
}
