//! Random play of the classic games gives the odds that programs written apart from houserules have computed.

use crate::harness::folder;

const GAMES: f64 = 4000.0;

/// Each chance must be within four standard errors, and so must the mean length.
fn assert_odds(arguments: &str, wins: &[f64], draws: f64, turns: Option<f64>) {
    let report = folder().run(&format!("simulate {arguments} --games {GAMES} --json")).status(0).json();
    let number = |value: &serde_json::Value| value.as_f64().unwrap();
    let seats = report["seats"].as_array().unwrap().iter().map(|seat| number(&seat["win_rate"]));
    for (found, exact) in seats.zip(wins.iter().copied()).chain([(number(&report["draw_rate"]), draws)]) {
        let margin = 4.0 * (exact * (1.0 - exact) / GAMES).sqrt();
        assert!((found - exact).abs() <= margin, "{arguments}: {found} is not {exact}");
    }
    if let Some(exact) = turns {
        // No length here has a standard deviation above its mean.
        let found = number(&report["turns"]["mean"]);
        assert!((found - exact).abs() <= 4.0 * exact / GAMES.sqrt(), "{arguments}: {found} turns, and not {exact}");
    }
}

#[test]
fn craps() {
    assert_odds("craps", &[244.0 / 495.0], 0.0, Some(557.0 / 165.0));
}

#[test]
fn risk_battle() {
    assert_odds("risk-battle", &[0.567593, 0.432407], 0.0, None);
    assert_odds("risk-battle --set attackers=5 --set defenders=5", &[0.506203], 0.0, None);
    assert_odds("risk-battle --set attackers=20 --set defenders=20", &[0.633432], 0.0, None);
}

#[test]
fn shut_the_box() {
    assert_odds("shut-the-box", &[0.020393], 0.0, None);
}

#[test]
fn blackjack() {
    assert_odds("blackjack", &[0.282333], 0.039783, None);
}

#[test]
fn yacht_by_keeping_the_most_alike() {
    assert_odds("yacht --agent most_alike", &[0.046029], 0.0, Some(3.0));
}

#[test]
fn kalah() {
    assert_odds("kalah --set pits=3 --set seeds=3", &[0.449965, 0.454577], 0.095458, Some(12.074));
    assert_odds("kalah --set pits=4 --set seeds=2", &[0.472350, 0.429516], 0.098134, Some(11.636));
    assert_odds("kalah", &[0.4848, 0.4519], 0.0633, Some(40.41));
}

/// From heaps of 1 and 2, each of the three moves is as likely: one wins for sure, one loses, and one leaves a toss-up.
#[test]
fn nim() {
    assert_odds("nim --set heaps=[1,2]", &[0.5, 0.5], 0.0, Some(2.5));
}
