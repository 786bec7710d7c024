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

#[test]
fn tic_tac_toe() {
    assert_odds("tic-tac-toe", &[737.0 / 1260.0, 363.0 / 1260.0], 160.0 / 1260.0, Some(3203.0 / 420.0));
}

#[test]
fn connect_four() {
    assert_odds("connect-four --set columns=4 --set rows=4", &[0.280788, 0.235903], 0.483309, Some(14.5885));
    assert_odds("connect-four --set columns=5 --set rows=4", &[0.424053, 0.330114], 0.245833, Some(16.6676));
    assert_odds("connect-four", &[0.5558, 0.4417], 0.0025, Some(21.31));
}

#[test]
fn reversi() {
    assert_odds("reversi --set size=4", &[0.352050, 0.551318], 0.096632, Some(11.78));
    assert_odds("reversi", &[0.4531, 0.5052], 0.0417, Some(59.97));
}

#[test]
fn ur() {
    assert_odds("ur --set pieces_each=2", &[0.524257], 0.0, Some(37.204));
    assert_odds("ur --set pieces_each=3", &[0.520133], 0.0, Some(58.870));
}

#[test]
fn kuhn_poker() {
    let report = folder().run("simulate kuhn-poker --games 20000 --json").status(0).json();
    // No game pays more than 2, so this is at least four standard errors.
    assert!((report["seats"][0]["payoff"].as_f64().unwrap() - 0.125).abs() < 0.057, "{}", report["seats"]);
}
