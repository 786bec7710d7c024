//! The language inside strings: from text to tree.

pub mod ast;
mod expression;
mod lexer;
mod origin;
mod parser;
mod signature;
mod statement;
mod template;
mod tokens;

pub use lexer::{KEYWORDS, in_word, is_name, words};
pub use origin::Origin;
pub use parser::{parse_block, parse_expression, parse_signature, parse_template, parse_type};
pub use tokens::{Lexeme, lexemes};
