//! Calls of the built-in functions.

use crate::lang::diagnostics::{Problem, Span, plural};
use crate::lang::ir::{Arithmetic, Expr, Fold, ListId, NONE, Op, Slot, Type, Value};
use crate::lang::rulefile::NameKind;
use crate::lang::syntax::ast::{Kind, Name, Node, Operator};
use crate::lang::typecheck::builtins::{self, Class};
use crate::lang::typecheck::checker::{Allowed, Checked, Checker, Reported, Sight, Typed};
use crate::lang::typecheck::declare::state::present;
use crate::lang::typecheck::stages::Stage;

impl Checker<'_> {
    pub fn call(&mut self, name: &Name, arguments: &[Node], span: Span, hint: Option<&Type>) -> Checked<Typed> {
        let function = name.text.as_str();
        match self.callee(name, false) {
            Some(NameKind::Choice) => return self.call_choice(name, arguments, span),
            Some(_) => return self.inline(name, arguments, span, hint),
            None => {}
        }
        let Some(built_in) = self.built_in(Class::Function, function) else {
            return Err(self.not_a_function(name));
        };
        self.require_form(name, built_in.forms, arguments.len(), span)?;
        self.require_allowed(name)?;
        let (first, rest) = (&arguments[0], &arguments[1..]);
        match (function, rest) {
            ("count" | "any" | "all" | "longest_run", _) => self.tally(function, first),
            ("at" | "row" | "column" | "ray" | "line", _) => self.on_the_grid(name, arguments),
            ("neighbours", _) => self.scoped(|checker| checker.neighbours(first, rest.first())),
            ("group", [among, ways @ ..]) => self.scoped(|checker| checker.group(first, among, ways.first())),
            ("sum" | "min" | "max" | "most" | "least" | "sorted", []) => self.measure(function, first),
            ("min", [second]) => self.of_numbers(Op::Arithmetic(Arithmetic::Min), [first, second], Type::Int),
            ("max", [second]) => self.of_numbers(Op::Arithmetic(Arithmetic::Max), [first, second], Type::Int),
            ("abs", _) => self.of_numbers(Op::Abs, [first], Type::Int),
            ("chance", [second]) if matches!((&first.kind, &second.kind), (Kind::Number(times), Kind::Number(out_of)) if times > out_of) => {
                self.fail(
                    Problem::error(span, "this is more often than always")
                        .help("the smaller number comes first: one time in six is `chance(1, 6)`"),
                )
            }
            ("chance", [second]) => self.of_numbers(Op::Chance, [first, second], Type::Bool),
            ("roll" | "peek" | "rolls_left" | "scripted", _) => self.of_die(function, first),
            ("next" | "previous", [among]) => self.next_among(if function == "next" { 1 } else { -1 }, first, among),
            ("subsets", _) => self.subsets(first, rest.first()),
            ("text", _) => self.of_numbers(Op::AsText(self.stage == Stage::Input), [first], Type::Text),
            ("next" | "previous", _) => {
                let player = present(self.expect(first, &Type::Player)?, Type::Player);
                Ok(Expr::op(Op::Neighbour(if function == "next" { 1 } else { -1 }), [player]).typed(Type::Player))
            }
            ("ahead" | "next_tile", [second]) => self.along_the_board(name, arguments, second),
            ("distance" | "toward", _) => self.scoped(|checker| checker.way_between(name, arguments)),
            ("take", _) => self.scoped(|checker| checker.take(first, rest.first())),
            _ => self.of_list(function, first, hint),
        }
    }

    pub fn require_form(&mut self, name: &Name, forms: &[&str], given: usize, span: Span) -> Checked<()> {
        if forms.iter().any(|form| form.split_terminator(',').count() == given) {
            return Ok(());
        }
        let forms: Vec<String> = forms.iter().map(|form| format!("`{}({form})`", name.text)).collect();
        let problem = Problem::error(span, format!("`{}` cannot take {}", name.text, plural(given, "value")));
        self.fail(problem.help(format!("write it as {}", forms.join(" or "))))
    }

    fn require_allowed(&mut self, name: &Name) -> Checked<()> {
        if matches!(name.text.as_str(), "peek" | "rolls_left")
            && self.scope.chooser.as_ref().is_some_and(|chooser| chooser.sight >= Sight::Choice)
        {
            let message = format!("`{}` tells of rolls to come, which a player who is choosing cannot know", name.text);
            return self.fail(
                Problem::error(name.span, message).help("roll first, and give the roll to the choice as a value"),
            );
        }
        let (needed, message, help) = match name.text.as_str() {
            "roll" => (
                Allowed::Anything,
                "uses up a roll, so it belongs in `do`",
                "`peek(die)` shows the next roll without using it",
            ),
            "take" if self.scope.is_trying => return Ok(()),
            "take" => (
                Allowed::Anything,
                "changes the list, so it belongs in `do`",
                "`first(list)` shows the item without taking it",
            ),
            "chance" | "random" | "shuffled" | "toward" => (
                Allowed::Chance,
                "draws chance, which is not allowed here",
                "draw it in a rule, and keep the outcome in state",
            ),
            _ => return Ok(()),
        };
        if self.scope.allowed >= needed {
            return Ok(());
        }
        self.fail(Problem::error(name.span, format!("`{}` {message}", name.text)).help(help))
    }

    fn not_a_function(&mut self, name: &Name) -> Reported {
        let text = name.text.as_str();
        if self.declared.broken.contains(text) {
            return Reported;
        }
        if self.built_in(Class::Action, text).is_some() || self.find_event(text).is_some() {
            let problem = Problem::error(name.span, format!("`{text}` does something, and gives no value"));
            return self.report(problem.help("write it as a statement of its own, in `do`"));
        }
        if let Some([form]) = builtins::find(Class::Style, text).map(|style| style.forms) {
            let problem = Problem::error(
                name.span,
                format!("`{text}` says how a value is shown, so it stands by itself in a template"),
            );
            return self.report(problem.help(format!("write it as `{{{text}({form})}}`")));
        }
        let own = self.candidates(self.file.functions.keys().chain(self.file.choices.keys())).map(|name| name.as_str());
        let problem = Problem::unknown(name.span, "function", text, own.chain(self.usable(Class::Function)));
        let problem = self.or_what_it_needs(problem, text);
        self.report(if matches!(text, "len" | "length" | "size") {
            problem.help("the length of a list is `count(list)`")
        } else {
            problem
        })
    }

    pub fn what_it_needs(&self, name: &str) -> Option<String> {
        let built_in =
            [Class::Value, Class::Function, Class::Action].into_iter().find_map(|class| builtins::find(class, name))?;
        Some(format!("it is built in where the game has {}", self.lacks_component_for(built_in)?))
    }

    pub fn or_what_it_needs(&self, problem: Problem, name: &str) -> Problem {
        match self.what_it_needs(name) {
            Some(help) => problem.or_help(help),
            None => problem,
        }
    }

    fn of_numbers<const N: usize>(&mut self, op: Op, nodes: [&Node; N], result: Type) -> Checked<Typed> {
        let operands = self.each(nodes, |checker, node| checker.expect(node, &Type::Int))?;
        Ok(Expr::op(op, operands).typed(result))
    }

    fn of_die(&mut self, function: &str, node: &Node) -> Checked<Typed> {
        let die = self.die_argument(node)?;
        let face = self.game.dice[die].face.clone();
        Ok(match function {
            "roll" => self.followed(Expr::op(Op::Roll(die), []), face),
            "peek" => self.followed(Expr::op(Op::Peek(die), []), face),
            "scripted" => Expr::op(Op::Scripted(die), []).typed(Type::Bool),
            _ => Expr::op(Op::RollsLeft(die), []).typed(Type::Int),
        })
    }

    fn of_list(&mut self, function: &str, node: &Node, hint: Option<&Type>) -> Checked<Typed> {
        if let ("random", Kind::Binary(Operator::Range, low, high)) = (function, &node.kind) {
            return self.of_numbers(Op::RandomBetween, [low, high], Type::Int);
        }
        let item_hint =
            hint.map(|hint| hint.item().unwrap_or(hint)).filter(|hint| matches!(hint, Type::Enum(_) | Type::Square));
        let (list, item) = self.list(node, item_hint)?;
        let of = item.clone().list();
        Ok(match function {
            "first" => self.on_whole(Op::Item, &of, [list, Expr::Const(1)]).typed(item),
            "last" => self.on_whole(Op::Last, &of, [list]).typed(item),
            "random" => self.on_whole(Op::RandomItem, &of, [list]).typed(item),
            "sole" => self.sole(list, &item, node.span).typed(of),
            "reversed" => self.rearranged(Op::Reversed, list, &item, node.span).typed(of),
            _ => self.rearranged(Op::Shuffled, list, &item, node.span).typed(of),
        })
    }

    fn take(&mut self, node: &Node, count: Option<&Node>) -> Checked<Typed> {
        let (mut edit, item) = self.edit_list(node)?;
        let (list, of) = (Expr::Get(edit.place.clone()), edit.of.clone());
        let (change, taken) = match count {
            None => (self.on_whole(Op::TakeOne, &of, [list]), item),
            Some(count) => {
                let (count, op) = (self.expect(count, &Type::Int)?, Op::TakeMany(self.result_list()));
                let count = self.operand_of(&mut edit, count, &Type::Int, node.span);
                (self.on_whole(op, &of, [list, count]), of)
            }
        };
        Ok(self.edited_value(edit, change, node.span).typed(taken))
    }

    /// Of some players, the nearest round the table in the order of play, or against it for -1.
    fn next_among(&mut self, direction: Value, from: &Node, among: &Node) -> Checked<Typed> {
        let (from, span) = (present(self.expect(from, &Type::Player)?, Type::Player), among.span);
        self.scoped(|checker| {
            let [start, player] = [(); 2].map(|()| checker.slot(span));
            let among = checker.one_or_many(among, &Type::Player)?;
            let work = |operation, a, b| Expr::op(Op::Arithmetic(operation), [a, b]);
            let way =
                Expr::op(Op::If, [Expr::slot(Slot::IS_REVERSED), Expr::Const(-direction), Expr::Const(direction)]);
            let apart = work(Arithmetic::Subtract, present(Expr::slot(player), Type::Player), Expr::slot(start));
            let between = work(Arithmetic::Subtract, work(Arithmetic::Multiply, apart, way), Expr::Const(1));
            let between = work(Arithmetic::Remainder, between, Expr::op(Op::Length, [Expr::list(ListId::PLAYERS)]));
            let nearest = Expr::query(Fold::Least(checker.result_list()), player, among, Expr::TRUE, between);
            let found = checker.with_value(nearest, span, |_, nearest| {
                let is_empty = Expr::op(Op::Length, [nearest.clone()]).equals(Expr::Const(0));
                Expr::op(Op::If, [is_empty, Expr::Const(NONE), Expr::op(Op::Item, [nearest, Expr::Const(1)])])
            });
            Ok(Expr::op(Op::Let(start), [from, found]).typed(Type::Player))
        })
    }
}
