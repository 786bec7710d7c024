//! Dice and decks.

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{Die, DieId, Expr, Faces, SiteId, Type};
use crate::lang::rulefile::{At, Data, model};
use crate::lang::syntax::ast::Node;
use crate::lang::typecheck::checker::{Checked, Checker, Reported};
use crate::lang::typecheck::code::strings::literal;
use crate::limits;

impl Checker<'_> {
    pub fn check_dice(&mut self) {
        for (name, die) in self.file.dice.iter() {
            self.require_name(name);
            let site = self.site(format!("dice.{name}"), name.span);
            let count = self.number_or(site, &die.count, 1);
            match self.faces(name, die, site) {
                Ok((face, _)) if face != Type::Int && die.count.is_some() => {
                    self.report(Problem::error(name.span, "only dice with numbers can be added up by `count`"));
                }
                Ok((face, faces)) => {
                    let script = die.script.as_ref().map(|rolls| {
                        self.formula(site, |checker| {
                            let rolls = checker.setting(rolls, &face.clone().list())?;
                            Ok(checker.references(rolls, &face))
                        })
                    });
                    self.game.dice.push(Die {
                        script,
                        name: name.value.clone(),
                        site,
                        face,
                        faces,
                        count,
                        deck: die.deck,
                        repeat: die.repeat,
                    });
                }
                Err(Reported) => {}
            }
        }
    }

    fn faces(&mut self, name: &At<String>, die: &model::Die, site: SiteId) -> Checked<(Type, Faces)> {
        match (&die.faces, &die.sides, &die.min, &die.max) {
            (Some(faces), None, None, None) => self.listed_faces(name, faces, &die.r#type, site),
            (None, Some(highest), None, None) | (None, None, _, Some(highest)) => {
                let faces =
                    Faces::Between(self.number_or(site, &die.min, 1), self.setting_formula(site, highest, &Type::Int));
                Ok((Type::Int, faces))
            }
            _ => self.fail(
                Problem::error(
                    name.span,
                    format!("`dice.{name}` needs just one of `sides`, `faces`, or `min` with `max`"),
                )
                .help("an ordinary die is `sides = 6`; to describe an inherited die anew, add `override = true`"),
            ),
        }
    }

    fn listed_faces(
        &mut self,
        name: &At<String>,
        faces: &At<Data>,
        of: &model::Text,
        site: SiteId,
    ) -> Checked<(Type, Faces)> {
        let counted = self.counted_names(faces)?;
        let face = match of {
            Some(of) => Some(self.parse_type(of)?),
            None if counted.is_empty() => None,
            None => {
                let names: indexmap::IndexSet<&At<String>> = counted.iter().map(|(name, _)| name).collect();
                Some(Type::Enum(self.declare_own_enum(
                    name,
                    names.iter().map(|name| super::kinds::member(name, None, &None)).collect(),
                )))
            }
        };
        let node = if counted.is_empty() {
            self.parse_setting(faces)?
        } else {
            let copies = |(name, count): &(At<String>, i64)| {
                vec![At { value: Data::Text(name.value.clone()), span: name.span }; *count as usize]
            };
            literal(&At { value: Data::List(counted.iter().flat_map(copies).collect()), span: faces.span })
        };
        let (list, face) = match face {
            Some(face) => (self.expect(&node, &face.clone().list())?, face),
            None => self.list(&node, None)?,
        };
        let list = self.references(list, &face);
        Ok((face, Faces::List(self.formula(site, |_| Ok(list)))))
    }

    /// The faces, if they are names, each with how often it occurs.
    fn counted_names(&mut self, faces: &At<Data>) -> Checked<Vec<(At<String>, i64)>> {
        match &faces.value {
            Data::Table(counts) => self.each(counts.iter(), |checker, (name, count)| {
                let copies = checker.setting(count, &Type::Int)?;
                match checker.within(copies, 0, limits::DICE, "the number of these faces", count.span)? {
                    Expr::Const(copies) => Ok((name.clone(), copies)),
                    _ => checker.fail(Problem::error(
                        count.span,
                        "the number of these faces cannot depend on the input or on play",
                    )),
                }
            }),
            Data::List(items) if items.iter().any(|item| matches!(item.value, Data::Text(_))) => {
                Ok(items.iter().map(|item| (At { value: item.plain(), span: item.span }, 1)).collect())
            }
            _ => Ok(Vec::new()),
        }
    }

    pub fn die(&mut self, name: &str, span: Span) -> Checked<DieId> {
        self.note(span, |checker| checker.die_symbol(name));
        match self.game.dice.iter().position(|die| die.name == name) {
            Some(index) => Ok(index.into()),
            None if self.file.dice.contains_key(name) && self.problems.iter().any(Problem::is_error) => Err(Reported),
            None => {
                let problem =
                    Problem::unknown(span, "die", name, self.candidates(&self.game.dice).map(|die| &die.name));
                self.fail(problem.or_help(format!("declare it as `[dice.{name}]`, with `sides = 6`")))
            }
        }
    }

    pub fn die_argument(&mut self, node: &Node) -> Checked<DieId> {
        match node.as_name() {
            Some(name) => self.die(name, node.span),
            None => self.fail(
                Problem::error(node.span, "expected the name of a die, without quotes")
                    .help("declare one as `[dice.die]` with `sides = 6`, and write `roll(die)`"),
            ),
        }
    }
}
