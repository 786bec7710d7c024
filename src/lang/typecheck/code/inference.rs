//! Quoted names that get their type from a later use, as in `let c = 'red'; player.colour = c`.
//!
//! They are first taken for text. A use that wants names then notes that at the place where the text came from, and
//! the rules are checked once more with what was noted. Rules that are right as text are checked only once.

use foldhash::HashMap;

use crate::lang::diagnostics::Span;
use crate::lang::ir::Type;
use crate::lang::syntax::ast::{Kind, Node};
use crate::lang::typecheck::checker::Checker;

/// The type that the expression at each place is wanted to have.
pub type Wants = HashMap<Span, Type>;

/// What is inside all its lists.
fn innermost(of: &Type) -> &Type {
    of.item().map_or(of, innermost)
}

fn with_innermost(of: &Type, inner: &Type) -> Type {
    of.item().map_or_else(|| inner.clone(), |item| with_innermost(item, inner).list())
}

/// The type of the names that text was found in place of.
fn names_wanted<'t>(found: &Type, wanted: &'t Type) -> Option<&'t Type> {
    let names = innermost(wanted);
    (*innermost(found) == Type::Text && matches!(names, Type::Enum(_) | Type::Square)).then_some(names)
}

impl Checker<'_> {
    pub fn inferred_type(&self, node: &Node) -> Option<Type> {
        self.inferred.get(&node.span).cloned()
    }

    /// Says where the variable that was made last got its value.
    pub fn note_source(&mut self, source: &Node, of: Type) {
        if let Some(variable) = self.scope.locals.last_mut() {
            variable.source = Some((source.span, of));
        }
    }

    /// The node was found to have one type, and would have needed the other as its hint.
    pub fn want(&mut self, node: &Node, found: &Type, wanted: &Type) {
        if let Some(names) = names_wanted(found, wanted) {
            self.wants.entry(node.span).or_insert(with_innermost(found, names));
            self.pass_want_on(node, found, wanted);
        }
    }

    /// For a node that had the hint, but whose value was made elsewhere.
    pub fn pass_want_on(&mut self, node: &Node, found: &Type, wanted: &Type) {
        let Some(names) = names_wanted(found, wanted) else { return };
        match &node.kind {
            Kind::Name(name) => {
                let variable = self.scope.locals.iter().rfind(|local| local.name == *name);
                if let Some((source, of)) = variable.and_then(|variable| variable.source.as_ref()) {
                    self.wants.entry(*source).or_insert(with_innermost(of, names));
                }
            }
            Kind::Index(list, _) => self.want(list, &found.clone().list(), wanted),
            _ => {}
        }
    }
}
