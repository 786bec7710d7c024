//! The input format: its fields in order, and its games.

use super::field::is_list;
use super::line::closing;
use super::sizes::Sizes;
use crate::lang::diagnostics::Problem;
use crate::lang::ir::{Field, Games, Gap, Input, Repeat, Type, Until};
use crate::lang::rulefile::model::{self, Text};
use crate::lang::rulefile::{At, Named};
use crate::lang::typecheck::checker::{Checked, Checker, Global};
use crate::lang::typecheck::play::order::{Entry, arrange};

type Spec<'f> = (&'f At<String>, &'f model::Field);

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
        if self.file.input.is_some() && self.mode.with_input {
            self.declared.strict_slot = Some(self.lasting_slot(Default::default()));
        }
        for (name, field) in self.input_fields() {
            if !self.mode.with_input {
                self.declared.globals.entry(name.value.clone()).or_insert(Global::Absent);
                continue;
            }
            let slot = self.lasting_slot(name.span);
            if self.declared.input_slots.insert(name.value.clone(), slot).is_some() {
                self.report(Problem::error(name.span, format!("the input has two fields called `{name}`")));
            }
            let of = self.param_type(name).map_or_else(|| self.likely_type(field), Ok);
            self.declared.globals.insert(name.value.clone(), of.map_or(Global::Broken, |of| Global::Input(slot, of)));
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
        let is_declared = |name: &str| self.file.enums.contains_key(name);
        if let Some(of) = of.as_ref().filter(|of| ["letter", "decimal"].contains(&of.as_str()) && !is_declared(of)) {
            let example = if of.as_str() == "letter" { "letter(value, 'A')" } else { "decimal(value, 2)" };
            let help = format!("it is a number, written as in `line = \"{{{example}}}\"`");
            return self.fail(Problem::error(of.span, format!("there is no type `{of}`")).help(help));
        }
        of.as_ref()
            .map(|of| if matches!(of.as_str(), "word" | "line") { Ok(Type::Text) } else { self.parse_type(of) })
            .transpose()
    }

    pub fn check_input(&mut self) {
        if !self.mode.with_input {
            return;
        }
        let Some(input) = &self.file.input else { return };
        for (name, _) in self.input_fields() {
            self.declared.globals.insert(name.value.clone(), Global::Unread);
        }
        let mut sizes = Sizes::new(self);
        let (before, after) = self.around_games(input);
        let fields = self.top_fields("input.fields", &before, &input.fields, &mut sizes);
        let games = input.games.as_ref().and_then(|games| {
            let (list, sizes_before) = (self.games_list(games), sizes.clone());
            let own = self.in_order("input.games.fields", &games.fields);
            let fields = self.top_fields("input.games.fields", &own, &games.fields, &mut sizes);
            let after = self.fields_after_games(&after, input, games, sizes_before);
            let mut list = list.ok()?;
            // Where a game's first line starts with a name, a name that starts like the closing text is no end.
            if let (Some(Repeat::Until(until @ (Until::Words(_) | Until::Fixed(_)))), Some(text)) =
                (&mut list.repeat, &games.until)
                && fields.first().is_some_and(|first| first.look.line.is_some())
            {
                *until = closing(text, if after.is_empty() { Gap::Line } else { Gap::Space });
            }
            Some(Games { list, fields, after })
        });
        let mut checked =
            Input { layout: input.layout, fields, games, strict_slot: self.declared.strict_slot, scripts: Vec::new() };
        self.mark_sizes(&mut checked);
        self.game.input = Some(checked);
    }

    /// The file's own fields in order: those before its games, and those after.
    fn around_games(&mut self, input: &'a model::Input) -> (Vec<Spec<'a>>, Vec<Spec<'a>>) {
        let has_games = input.games.is_some() && !input.fields.contains_key("games");
        let mut entries = entries("input.fields", &input.fields);
        entries.extend(has_games.then(|| Entry::new("input.games".to_owned(), &None, &None)));
        let order = arrange(&entries, &mut self.problems);
        let mut sides = order
            .split(|index| *index == input.fields.len())
            .map(|side| side.iter().filter_map(|index| input.fields.get_index(*index)).collect());
        (sides.next().unwrap_or_default(), sides.next().unwrap_or_default())
    }

    /// They belong to the whole file, so they know nothing of any one game.
    fn fields_after_games(
        &mut self,
        after: &[Spec<'_>],
        input: &model::Input,
        games: &model::Games,
        mut sizes: Sizes,
    ) -> Vec<Field> {
        let Some((first, _)) = after.first() else { return Vec::new() };
        if games.until.as_ref().is_some_and(|until| until.as_str() == "end of file") {
            self.report(Problem::error(first.span, "nothing can come after games that run to the end of the file"));
        }
        if let Some((name, _)) = after.iter().find(|(name, _)| sizes.awaits(self.declared.input_slots[name.as_str()])) {
            let message =
                format!("`{name}` says how many players or squares there are, so it cannot come after the games");
            self.report(Problem::error(name.span, message));
        }
        let hide = |name: &At<String>| {
            Some((name.value.clone(), self.declared.globals.insert(name.value.clone(), Global::OfOneGame)?))
        };
        let hidden: Vec<_> = games.fields.keys().filter_map(hide).collect();
        let fields = self.top_fields("input.fields", after, &input.fields, &mut sizes);
        self.declared.globals.extend(hidden);
        fields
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

    pub fn in_order<'f>(&mut self, path: &str, fields: &'f Named<model::Field>) -> Vec<Spec<'f>> {
        arrange(&entries(path, fields), &mut self.problems)
            .into_iter()
            .filter_map(|index| fields.get_index(index))
            .collect()
    }

    fn top_fields(
        &mut self,
        path: &str,
        ordered: &[Spec<'_>],
        specs: &Named<model::Field>,
        sizes: &mut Sizes,
    ) -> Vec<Field> {
        let mut checked = Vec::new();
        for &(name, spec) in ordered {
            let (slot, param) = (self.declared.input_slots[name.as_str()], self.param_type(name));
            (self.usage.uses_players, self.usage.uses_board) = (false, false);
            let field = self.scoped(|checker| checker.input_field(path, name, spec, slot, param.as_ref(), false));
            let global = field.and_then(|mut field| {
                sizes.after(self, &mut field)?;
                let of = field.whole_type();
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
            self.declared.globals.insert(name.value.clone(), global.unwrap_or(Global::Broken));
        }
        if checked.len() == ordered.len() {
            let mut fields: Vec<&mut Field> = checked.iter_mut().collect();
            // A mistake in a line is reported, and leaves the fields usable.
            let _ = self.apply_lines(&mut fields, specs).and_then(|()| self.mark_ends(&mut fields, specs));
        }
        checked
    }
}

fn entries<'f>(path: &str, fields: &'f Named<model::Field>) -> Vec<Entry<'f>> {
    fields.iter().map(|(name, field)| Entry::new(format!("{path}.{name}"), &field.before, &field.after)).collect()
}
