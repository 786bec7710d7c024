//! The three drawings of a grid with texts and several pieces a player.

use super::replay::page;
use super::{Svg, board_as_text, render_page};
use crate::vm::picture::{Beat, Difference, Frame, Layout, Mark, Reel, Shape, Snapshot, Token};

fn token(owner: i64, kind: Option<&str>, square: Option<i64>) -> Token {
    Token { owner: Some(owner), kind: kind.map(str::to_owned), square, is_out: false }
}

/// Two rows of three, with X on a1, O on c2 and seeds on b1.
fn game() -> (Layout, Snapshot) {
    let mut marks = vec![Mark::default(); 6];
    for (cell, text, owner) in [(3, "X", Some(1)), (2, "O", Some(2)), (4, "12", None)] {
        marks[cell] = Mark { text: text.to_owned(), owner, ..Mark::default() };
    }
    let tokens =
        vec![token(1, Some("king"), Some(1)), token(2, None, Some(6)), token(2, None, Some(6)), token(1, None, None)];
    (Layout::grid(1, 2, 3), Snapshot { marks, tokens, ..Snapshot::default() })
}

fn svg(layout: &Layout, snapshot: &Snapshot) -> String {
    let page = std::collections::BTreeMap::from([("board", Svg::new(layout, snapshot, true))]);
    render_page(r#"{% from "board.html" import drawing %}{{ drawing(board) }}"#, &page).unwrap()
}

#[test]
fn a_grid_is_drawn_as_text_with_a1_at_the_bottom_left() {
    let (layout, snapshot) = game();
    assert_eq!(board_as_text(&layout, &snapshot), "2 @K1 .  O\n1 X   12 @2x2\n  a   b  c\nOff the board: @1\n");
}

#[test]
fn a_track_shows_the_texts_and_the_pieces_too() {
    let mut layout = Layout::numbered(Shape::Track, 1..=6);
    layout.cells[0].title = Some("Old Kent Road".to_owned());
    let lines = "1@K1  2     3:O   4:X   5:12  6@2x2\n1 is Old Kent Road\nOff the board: @1\n";
    assert_eq!(board_as_text(&layout, &game().1), lines);
}

#[test]
fn a_mark_has_its_players_colour_and_each_piece_its_own_place() {
    let (layout, snapshot) = game();
    let svg = svg(&layout, &snapshot);
    let cell = |name: &str| svg.lines().find(|line| line.contains(&format!("<title>{name}<"))).unwrap();
    assert!(
        cell("a1").contains(r#"class="cell seat-0""#) && cell("a1").contains(r#"(60.0 102.0)" font-size="40.0">X<"#)
    );
    assert!(
        cell("c2").contains(r#"class="cell seat-1""#) && cell("c2").contains(r#"(188.0 38.0)" font-size="40.0">O<"#)
    );
    assert!(!cell("b1").contains("seat-"));
    let places = svg.split("transform:").skip(1).map(|rest| rest.split(' ').next().unwrap());
    let wanted = ["60.0px,38.0px", "174.0px,102.0px", "202.0px,102.0px", "113.0px,204.0px"];
    assert_eq!(Vec::from_iter(places), wanted.map(|place| format!("translate({place})")));
}

#[test]
fn a_replay_holds_what_changes_on_a_grid() {
    let (layout, start) = game();
    let mut end = start.clone();
    end.marks[1] = Mark { text: "</script>".to_owned(), owner: Some(2), ..Mark::default() };
    end.tokens[3].square = Some(3);
    let frame = |beat, difference| Frame { beat, round: 1, player: None, told: 0, difference };
    let frames = vec![
        frame(Beat::SetUp, Difference::between(&Snapshot::default(), &start)),
        frame(Beat::Game, Difference::between(&start, &end)),
    ];
    let reel = Reel { game: 1, layout: Some(layout), frames, jumps: Default::default(), latest: end };
    let page = page("Grid", "A test", &reel, &[], Vec::new()).unwrap();
    let json = page.split(r#"id="steps">"#).nth(1).unwrap().split("</script>").next().unwrap();
    let last = &serde_json::from_str::<serde_json::Value>(json).unwrap()[1];
    assert_eq!(last["faces"].as_array().unwrap().len(), 1);
    let (cell, face) = (&last["faces"][0][0], &last["faces"][0][1]);
    assert_eq!((cell, &face["class"], &face["texts"][0]["text"]), (&1.into(), &"seat-1".into(), &"</script>".into()));
    assert_eq!(last["tokens"][3]["at"], serde_json::json!([188.0, 38.0]));
    assert!(page.contains(">off the board<"));
}
