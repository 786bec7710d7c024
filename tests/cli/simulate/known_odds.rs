//! Figures that were computed exactly, which a simulation must meet within four standard errors.

use serde_json::Value as Json;

use super::{json, number};

#[track_caller]
fn assert_near(found: f64, exact: f64, standard_error: f64) {
    assert!((found - exact).abs() <= 4.0 * standard_error, "{found} is not within 4 × {standard_error} of {exact}");
}

#[track_caller]
fn assert_rate(report: &Json, found: &Json, exact: f64) {
    assert_near(number(found), exact, (exact * (1.0 - exact) / number(&report["games"])).sqrt());
}

#[track_caller]
fn assert_seats(report: &Json, exact: &[f64]) {
    for (seat, exact) in exact.iter().enumerate() {
        assert_rate(report, &report["seats"][seat]["win_rate"], *exact);
    }
}

#[track_caller]
fn assert_turns(report: &Json, exact: f64) {
    let turns = &report["turns"];
    assert_near(number(&turns["mean"]), exact, number(&turns["sd"]) / number(&report["games"]).sqrt());
}

#[test]
fn chutes_alone() {
    assert_turns(&json("chutes --set players=1 --games 200000"), 39.2251);
}

#[test]
fn chutes_for_two() {
    assert_seats(&json("chutes --set players=2 --games 200000"), &[0.507912]);
}

#[test]
fn chutes_for_four() {
    let report = json("chutes --games 200000");
    assert_seats(&report, &[0.260079, 0.253225, 0.246575, 0.240122]);
    assert_turns(&report, 75.535);
}

#[test]
fn goose() {
    let report = json("goose --games 100000");
    assert_seats(&report, &[0.3936251, 0.3799853]);
    assert_rate(&report, &report["draw_rate"], 0.2263896);
}

#[test]
fn pig() {
    assert_seats(&json("pig --games 100000"), &[0.5346983]);
}

#[test]
fn mafia() {
    for (players, mafia, exact) in
        [(4, 1, 3. / 8.), (5, 1, 8. / 15.), (7, 2, 27. / 35.), (10, 2, 63. / 128.), (12, 3, 21. / 32.)]
    {
        let report = json(&format!("mafia --set players={players} --set mafia={mafia} --games 50000"));
        assert_rate(&report, &report["camps"]["mafia"]["win_rate"], exact);
    }
}

#[test]
fn monopoly_squares() {
    // Few long games, so that the start on square 0 doesn't count.
    let report = json("monopoly-squares --set throws=200000 --games 16");
    let throws = 3_200_000.0;
    for (square, exact) in [(10, 0.062422), (24, 0.031838), (0, 0.030952)] {
        assert_eq!(report["squares"][square]["square"], square);
        let share = number(&report["squares"][square]["landings"]) / throws;
        assert_near(share, exact, (exact * (1.0 - exact) / throws).sqrt());
    }
}
