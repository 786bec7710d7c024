//! Parses types, and the lists of typed names that events and functions take.

use super::ast::{Name, TypeName};
use super::lexer::Class;
use super::parser::{Parsed, Parser};

impl Parser<'_> {
    pub fn type_name(&mut self) -> Parsed<TypeName> {
        if self.sees("{") {
            return Ok(TypeName::Record(self.bracketed("}", Self::typed_name)?));
        }
        let name = self.name()?;
        if name.text != "list" {
            return Ok(TypeName::Named(name));
        }
        self.require("of")?;
        Ok(TypeName::List(Box::new(self.nested(false, Self::type_name)?)))
    }

    pub fn signature(&mut self) -> Parsed<Vec<(Name, TypeName)>> {
        let mut names = Vec::new();
        while self.next.class != Class::End && (names.is_empty() || self.take(",")) {
            names.push(self.typed_name()?);
        }
        Ok(names)
    }

    /// `to: player`, or just `player` for a value that is named after its type.
    fn typed_name(&mut self) -> Parsed<(Name, TypeName)> {
        let name = self.name()?;
        let type_name = if self.take(":") { self.type_name()? } else { TypeName::Named(name.clone()) };
        Ok((name, type_name))
    }
}
