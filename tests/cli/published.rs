//! Random play of the board games and of Hearts gives the figures of OpenSpiel 2.0.2, and chess its known counts of lines.

use crate::harness::{folder, with_rules};

/// A figure, with its standard error.
type Figure = (f64, f64);

/// `RANDOM_GAMES` multiplies the games by a tenth of itself. Each figure must be within four standard errors.
fn assert_figures(game: &str, games: u64, turns: Option<Figure>, wins: Figure, draws: Figure) {
    let games =
        games * std::env::var("RANDOM_GAMES").map_or(1, |count| count.parse::<u64>().unwrap().div_ceil(10).min(200));
    let report = folder().run(&format!("simulate {game} --games {games} --json")).status(0).json();
    let number = |value: &serde_json::Value| value.as_f64().unwrap();
    let assert_near = |what: &str, found: f64, deviation: f64, (published, error): Figure| {
        let margin = 4.0 * error.hypot(deviation / (games as f64).sqrt());
        assert!((found - published).abs() <= margin, "{game}: {what} {found}, and not {published}");
    };
    for (what, rate, figure) in
        [("wins", &report["seats"][0]["win_rate"], wins), ("draws", &report["draw_rate"], draws)]
    {
        assert_near(what, 100.0 * number(rate), (figure.0 * (100.0 - figure.0)).sqrt(), figure);
    }
    if let Some(turns) = turns {
        assert_near("turns", number(&report["turns"]["mean"]), number(&report["turns"]["sd"]), turns);
    }
}

const NEVER: Figure = (0.0, 0.0);

#[test]
fn hex() {
    assert_figures("hex --set size=7", 300, Some((42.263, 0.017)), (54.43, 0.16), NEVER);
    assert_figures("hex", 100, Some((107.563, 0.034)), (52.43, 0.16), NEVER);
}

#[test]
fn seat_1_wins_hex_with_best_play() {
    let report = folder().run("solve hex --set size=3 --agent best --json").status(0).json();
    assert_eq!(report["seats"][0]["win_rate"], 1.0);
}

#[test]
fn breakthrough() {
    assert_figures("breakthrough --set size=6", 300, Some((28.118, 0.028)), (51.37, 0.16), NEVER);
    assert_figures("breakthrough", 100, Some((64.140, 0.051)), (51.10, 0.16), NEVER);
}

#[test]
fn checkers() {
    assert_figures("checkers", 100, Some((66.57, 0.12)), (43.03, 0.22), (13.12, 0.15));
}

#[test]
fn dots_and_boxes() {
    assert_figures("dots-and-boxes --set size=2", 500, Some((12.0, 0.0)), (41.91, 0.16), (16.09, 0.12));
    assert_figures("dots-and-boxes", 50, Some((60.0, 0.0)), (50.15, 0.16), NEVER);
}

#[test]
fn go() {
    assert_figures("go", 30, Some((118.80, 0.10)), (36.90, 0.15), (0.186, 0.014));
}

#[test]
fn chess() {
    assert_figures("chess", 8, Some((342.7, 1.0)), (7.53, 0.23), (84.82, 0.31));
}

#[test]
fn hearts() {
    assert_figures("hearts --set limit=1", 200, Some((52.0, 0.0)), (31.22, 0.07), NEVER);
}

/// In random play, the mean product of the numbers of moves on offer is the number of lines.
fn lines_of_chess(set_up: &str, depth: u32) -> f64 {
    let rules = format!(
        "extends = 'chess'\nstate.game.lines = 1\nmeasures.lines = 'game.lines'\n\
         rules.set_up = {{ on = 'setup', before = 'begin', do = \"{set_up}\" }}\n\
         rules.count = {{ on = 'to_move', do = 'game.lines *= count(moves(player))' }}\n\
         endings.repetition.remove = true\nendings.deep = {{ on = 'to_move', when = 'turns == {depth} - 1' }}"
    );
    with_rules(&rules).run("solve game.toml --json").status(0).json()["measures"]["lines"]["mean"]
        .as_f64()
        .unwrap()
        .round()
}

/// Steps that lay out the men as the first field of a FEN record has them.
fn position(rows: &str, castling_rooks: &str) -> String {
    let mut steps = format!("for s in squares {{ cleared(s) }}; game.castling_rooks = [{castling_rooks}]");
    let mut square = 1;
    for letter in rows.chars().filter(|letter| *letter != '/') {
        if letter.is_alphabetic() {
            let (seat, letter) = (if letter.is_uppercase() { 1 } else { 2 }, letter.to_ascii_lowercase());
            steps += &format!(
                "; board[{square}].owner = players[{seat}]; board[{square}].man = first(m in man if m.letter == '{letter}')"
            );
        }
        square += letter.to_digit(10).unwrap_or(1);
    }
    steps + "; for s in squares if s.man == 'king' { s.owner.king = s }"
}

/// From the start, and from three positions of the Chess Programming Wiki with castling, pins and promotions.
#[test]
fn chess_has_its_counts_of_lines() {
    for (set_up, counts) in [
        ("game.lines = 1".to_owned(), &[20, 400, 8_902, 197_281][..]),
        (
            position("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R", "'a1', 'h1', 'a8', 'h8'"),
            &[48, 2_039, 97_862],
        ),
        (position("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8", ""), &[14, 191, 2_812, 43_238]),
        (position("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1", "'a8', 'h8'"), &[6, 264, 9_467, 422_333]),
    ] {
        let depth = if std::env::var("RANDOM_GAMES").is_ok() { counts.len() } else { 2 };
        assert_eq!(lines_of_chess(&set_up, depth as u32), f64::from(counts[depth - 1]), "{set_up}");
    }
}
