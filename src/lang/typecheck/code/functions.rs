//! The file's own functions. Each call is written out in place, so that it folds and costs nothing.

use crate::lang::diagnostics::{Problem, Span, plural};
use crate::lang::ir::{Expr, Op, Place, Type};
use crate::lang::syntax::ast::{Name, Node};
use crate::lang::typecheck::builtins::{BuiltIn, Class};
use crate::lang::typecheck::checker::{Allowed, Checked, Checker, Local, Reported, Typed};

impl Checker<'_> {
    /// Checks each by itself, so that one that nothing calls is checked too.
    pub fn check_functions(&mut self) {
        let needs_input = self.needs_input.clone();
        for (name, function) in self.file.functions.iter() {
            self.require_name(name);
            if self.declared.globals.contains_key(name.as_str()) && function.of.is_none() {
                self.report(Problem::error(name.span, format!("`{name}` is both a parameter and a function")));
            }
            let checked = self.scoped(|checker| {
                let mut locals = Vec::new();
                for (value, of) in checker.signature(&function.of)? {
                    locals.push(Local::fixed(value, Ok(Expr::slot(checker.slot(name.span)).typed(of))));
                }
                (checker.scope.allowed, checker.scope.has_move) = (Allowed::Anything, true);
                checker.choosing(|checker| checker.body(&super::strings::name(name), locals, None))
            });
            self.note_function(name.span, checked);
        }
        self.needs_input = needs_input;
    }

    pub fn inline(&mut self, name: &Name, arguments: &[Node], span: Span, hint: Option<&Type>) -> Checked<Typed> {
        let takes = self.signature(&self.file.functions[name.text.as_str()].of)?;
        self.require_count(name, &takes, arguments.len(), span)?;
        self.scoped(|checker| {
            let (mut locals, mut stored) = (Vec::new(), Vec::new());
            for ((name, of), argument) in takes.into_iter().zip(arguments) {
                let value = match checker.expect(argument, &of)? {
                    plain @ (Expr::Const(_) | Expr::Get(Place::Slot(_))) => plain,
                    worked_out => {
                        let slot = checker.slot(argument.span);
                        stored.push((slot, worked_out));
                        Expr::slot(slot)
                    }
                };
                locals.push(Local::fixed(name, Ok(value.typed(of))));
            }
            let body = checker.body(name, locals, hint)?;
            Ok(stored
                .into_iter()
                .rfold(body.expr, |inner, (slot, value)| Expr::op(Op::Let(slot), [value, inner]))
                .typed(body.of))
        })
    }

    fn body(&mut self, name: &Name, locals: Vec<Local>, hint: Option<&Type>) -> Checked<Typed> {
        if self.scope.calls.contains(&name.text) {
            let problem = Problem::error(name.span, format!("the function `{}` ends up calling itself", name.text));
            return self.fail(problem.help("to repeat something, use `while` in a rule"));
        }
        let (declared, function) = self.file.functions.get_key_value(name.text.as_str()).ok_or(Reported)?;
        let Some(body) = &function.is else {
            return self.fail(
                Problem::error(declared.span, format!("`functions.{declared}` needs `is`"))
                    .help("give its expression as `is = \"...\"`"),
            );
        };
        if !self.parsed.functions.contains_key(declared.as_str()) {
            let node = self.parse_setting(body)?;
            self.parsed.functions.insert(declared, node.into());
        }
        let node = self.parsed.functions[declared.as_str()].clone();
        let (outer, earlier) = (std::mem::replace(&mut self.scope.locals, locals), self.problems.len());
        self.scope.calls.push(name.text.clone());
        let checked = self.expr(&node, hint);
        self.scope.calls.pop();
        self.scope.locals = outer;
        if name.span != declared.span {
            self.problems[earlier..].iter_mut().for_each(|problem| problem.related = Some((name.span, "called here")));
        }
        checked
    }

    pub fn require_count(&mut self, name: &Name, takes: &[(String, Type)], given: usize, span: Span) -> Checked<()> {
        if takes.len() == given || self.is_being_typed(span) {
            return Ok(());
        }
        let names: Vec<&str> = takes.iter().map(|(name, _)| name.as_str()).collect();
        let message = format!("`{}` takes {}, but is given {given}", name.text, plural(takes.len(), "value"));
        let takes_so_many =
            |built_in: &BuiltIn| built_in.forms.iter().any(|form| form.split_terminator(',').count() == given);
        let mut hidden =
            [Class::Action, Class::Function].into_iter().filter_map(|class| self.built_in(class, &name.text));
        let help = match hidden.any(takes_so_many) {
            true => format!(
                "the rules have a `{}` of their own, which hides the built-in one; to use both, rename it",
                name.text
            ),
            false => format!("write it as `{}({})`", name.text, names.join(", ")),
        };
        self.fail(Problem::error(span, message).help(help))
    }
}
