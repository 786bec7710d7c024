//! Semantic tokens for the code inside strings. The editor's own TOML grammar colours the rest.

use std::collections::BTreeMap;

use gen_lsp_types::{Position, SemanticToken, SemanticTokens};
use serde::Serialize;
use serde_json::{Value, json};

use super::analysis::Analysis;
use super::workspace::{Document, Workspace};
use crate::lang::diagnostics::Span;
use crate::lang::syntax::{Lexeme, lexemes};
use crate::lang::typecheck::{Symbol, SymbolKind};

/// By the protocol's names.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
enum Colour {
    Keyword,
    Variable,
    Parameter,
    Property,
    EnumMember,
    Function,
    Event,
    Number,
    String,
    Operator,
    Comment,
}

/// In the order of their numbers.
pub fn legend() -> Value {
    use Colour::*;
    let colours =
        [Keyword, Variable, Parameter, Property, EnumMember, Function, Event, Number, String, Operator, Comment];
    json!({ "tokenTypes": colours, "tokenModifiers": [] })
}

pub fn of(workspace: &Workspace, document: &Document) -> Option<SemanticTokens> {
    let analysis = Analysis::of(workspace, document)?;
    let own = Span { start: analysis.base, end: 0 }..Span { start: analysis.base + document.text().len(), end: 0 };
    let mut coloured = BTreeMap::new();
    for code in analysis.survey.strings.range(own.clone()).map(|(_, code)| code) {
        let found = lexemes(&code.text, code.is_template).into_iter();
        coloured.extend(found.map(|(range, lexeme)| (code.origin.span(range.start, range.end), of_lexeme(lexeme))));
    }
    coloured.extend(analysis.survey.mentions.range(own).map(|(span, symbol)| (*span, of_symbol(symbol))));

    let (mut data, mut previous, mut done) = (Vec::new(), Position::default(), 0);
    for (span, colour) in coloured {
        let range = analysis.in_document(span);
        // Tokens may neither overlap nor go on in the next line.
        if range.start < done {
            continue;
        }
        let Some(line) = document.text().get(range.clone()).and_then(|text| text.lines().next()) else { continue };
        let start = document.lines.position(range.start);
        let delta_line = start.line - previous.line;
        let delta_start = start.character - if delta_line == 0 { previous.character } else { 0 };
        let length = line.encode_utf16().count() as u32;
        data.push(SemanticToken {
            delta_line,
            delta_start,
            length,
            token_type: colour as u32,
            token_modifiers_bitset: 0,
        });
        (previous, done) = (start, range.end);
    }
    Some(SemanticTokens { result_id: None, data })
}

fn of_lexeme(lexeme: Lexeme) -> Colour {
    match lexeme {
        Lexeme::Keyword => Colour::Keyword,
        Lexeme::Name => Colour::Variable,
        Lexeme::Call => Colour::Function,
        Lexeme::Number => Colour::Number,
        Lexeme::Quoted => Colour::String,
        Lexeme::Symbol => Colour::Operator,
        Lexeme::Comment => Colour::Comment,
    }
}

fn of_symbol(symbol: &Symbol) -> Colour {
    match symbol.kind {
        SymbolKind::Variable | SymbolKind::Global | SymbolKind::Die => Colour::Variable,
        SymbolKind::Parameter | SymbolKind::InputField => Colour::Parameter,
        SymbolKind::Field => Colour::Property,
        SymbolKind::Member => Colour::EnumMember,
        SymbolKind::Function | SymbolKind::Action => Colour::Function,
        SymbolKind::Event => Colour::Event,
    }
}
