//! The outline: a file's headings, and the names that it declares or changes.

use gen_lsp_types::{DocumentSymbol, SymbolKind};

use super::schema::SchemaNode;
use super::statements::{self, Key, Statement};
use super::workspace::Document;

pub fn of(document: &Document) -> Vec<DocumentSymbol> {
    let (mut outline, mut is_below_heading) = (Vec::<DocumentSymbol>::new(), false);
    for statement in statements::split(document.text()).iter().filter(|statement| !statement.keys.is_empty()) {
        let end = statement.range.start + document.text()[statement.range.clone()].trim_end().len();
        let range = document.lines.range(statement.keys[0].range.start - usize::from(statement.is_heading)..end);
        let symbol = |last: &Key, kind| {
            let name = statement.keys[0].range.start..last.range.end;
            let selection_range = document.lines.range(name.clone());
            DocumentSymbol::new(document.text()[name].to_owned(), None, kind, None, None, range, selection_range, None)
        };
        if statement.is_heading {
            outline.extend(statement.keys.last().map(|last| symbol(last, SymbolKind::Namespace)));
            is_below_heading = true;
            continue;
        }
        let siblings = if is_below_heading && let Some(heading) = outline.last_mut() {
            heading.range.end = range.end;
            heading.children.get_or_insert_default()
        } else {
            &mut outline
        };
        let Some(named) = last_name(statement).map(|last| symbol(last, SymbolKind::Property)) else { continue };
        // `rules.a.on` and `rules.a.do` are one rule.
        match siblings.last_mut().filter(|previous| previous.name == named.name) {
            Some(previous) => previous.range.end = range.end,
            None => siblings.push(named),
        }
    }
    outline
}

/// The last of the keys before the `=` that is a name of the author's.
fn last_name(statement: &Statement) -> Option<&Key> {
    // The table that a dotted key makes has the place of its key.
    let dotted = statement.keys.iter().take_while(|key| key.value == key.range).count();
    statement.keys.iter().take(dotted + 1).rfind(|key| SchemaNode::ends_in_a_name(&key.path))
}
