//! `houserules lsp`, through its protocol.

mod completion;
mod diagnostics;
mod editor;
mod navigation;
mod session;
mod wire;

use serde_json::json;

use crate::harness::assert_has;
use editor::{MINE, editor};

#[test]
fn a_variant_is_checked_completed_and_explained_as_it_is_typed() {
    let variant = |step: &str| format!("extends = \"estates\"\n\n[rules.salary]\non = \"enter\"\ndo = \"{step}\"\n");
    let mut editor = editor();
    let found = editor.type_in(MINE, &variant("player.cahs += 200")).diagnostics(MINE);
    let range = json!({ "start": { "line": 4, "character": 13 }, "end": { "line": 4, "character": 17 } });
    let message = "a player has no `cahs`\nhelp: did you mean `cash`?";
    assert_eq!(found, [json!({ "range": range, "severity": 1, "source": "houserules", "message": message })]);

    assert_eq!(editor.complete(&variant("player.‸"), "cash"), variant("player.cash"));

    let toll = variant("player.cash += toll_per‸_round");
    assert_has(&editor.hover(&toll), "toll_per_round: int\n");
    assert_has(&editor.definition(&toll), "estates.toml: toll_per_round = ");
    assert_eq!(editor.marks(MINE), [""; 0]);
}
