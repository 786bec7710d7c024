//! Go to definition.

use gen_lsp_types::{Location, Range};

use super::analysis::{Analysis, Subject, entry, subject_at};
use super::workspace::{Document, Texts, Workspace};
use crate::lang::rulefile::{At, Data, RuleSet};

pub fn at(workspace: &Workspace, document: &Document, offset: usize) -> Option<Location> {
    let analysis = Analysis::of(workspace, document);
    match subject_at(document, analysis.as_ref(), offset)?.1 {
        Subject::Parent(name) => {
            let named = At { value: Data::Text(name), span: Default::default() };
            let parent = document.location().parent(&named, &workspace.unsaved(Texts::Mended)).ok()?;
            Some(Location { uri: workspace.uri_of(&parent)?, range: Range::default() })
        }
        Subject::Symbol(symbol) => workspace.locate(&analysis.as_ref()?.set.sources.place(symbol.declared?)?),
        Subject::Entry(path) => {
            // What a file overrides or removes is found only in its parents.
            let set = &analysis.as_ref()?.set;
            let parents = RuleSet::load_unsaved(&set.parents, workspace.unsaved(Texts::Mended)).ok();
            let place =
                parents.iter().chain([set]).find_map(|set| set.sources.place(entry(&set.tree, &path)?.0.span))?;
            workspace.locate(&place)
        }
        Subject::Key(..) | Subject::Word(_) => None,
    }
}
