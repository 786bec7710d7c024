//! The forms of the report.

use super::{assert_near, json, json_of, number};
use crate::harness::{assert_has, folder, with_rules};

/// Seat 1 wins `edge` games in 100, and seat 2 the others.
const COIN: &str = "params = { players = 2, edge = 25 }\n\
    endings.tossed = { on = 'round_end', winners = 'players[if chance(edge, 100) { 1 } else { 2 }]' }";

#[test]
fn usual_play_points_to_best_play() {
    assert_has(&folder().run("solve pig").ok(), "`--agent best`");
    assert!(!folder().run("solve chutes").ok().contains("--agent"));
}

#[test]
fn details_agree_with_a_simulation() {
    let (exact, sampled) = (json("chutes --details"), folder().run("simulate chutes --games 5000 --json").json());
    for rule in ["rules.move", "rules.lay_links", "tiles.chute.rules.slide"] {
        assert_near(
            &exact["rules"][rule],
            number(&sampled["rules"][rule]) / 5000.0,
            0.03 * number(&exact["rules"][rule]),
        );
    }
    assert_near(&exact["squares"][100]["landings"], 1.0, 1e-9);
    let lengths = exact["turns"]["distribution"].as_array().unwrap();
    let mean = (0..).zip(lengths).map(|(turns, chance)| f64::from(turns) * number(chance)).sum();
    assert_near(&exact["turns"]["mean"], mean, 1e-9);
    // Seat 1 can be home with its seventh throw.
    assert_eq!(exact["turns"]["min"], 25);
    assert!(json("chutes")["rules"].is_null());
}

#[test]
fn measures_at_the_end_have_means_and_groups_and_others_are_left_out() {
    let rules = format!(
        "{COIN}\n[measures]\nwon = {{ for = 'player in players', is = 'player in winners', by = 'player.seat' }}\n\
        early = {{ on = 'turn', is = 'turns' }}\nrisky = '6 / (first(winners).seat - 1)'"
    );
    let outcome = with_rules(&rules).run("solve game.toml --json").status(0);
    let measures = &outcome.json()["measures"];
    assert_eq!(
        measures["won"]["groups"],
        serde_json::json!([{ "name": "1", "mean": 0.25 }, { "name": "2", "mean": 0.75 }])
    );
    assert_eq!(
        [&measures["won"]["mean"], &measures["risky"]["mean"], &measures["risky"]["failure_rate"]].map(number),
        [0.5, 6.0, 0.25]
    );
    assert!(measures["early"].is_null());
    ["`early` is left out", "`risky` fails in 25.0000%"].into_iter().for_each(|part| assert_has(&outcome.stderr, part));
}

#[test]
fn variants_are_compared_in_every_form() {
    let report = json_of(COIN, "--sweep edge=25,50,25");
    let wins = report["variants"].as_array().unwrap().iter().map(|variant| number(&variant["seats"][0]["win_rate"]));
    assert_eq!(Vec::from_iter(wins), [0.25, 0.5, 0.25]);
    let differences = report["comparison"]["differences"].as_array().unwrap().iter();
    let of_seat_1 = differences.filter(|row| row["section"] == "seats" && row["name"] == "1");
    assert_eq!(
        Vec::from_iter(of_seat_1.map(|row| (number(&row["change"]), row["differs"] == true))),
        [(0.25, true), (0.0, false)]
    );

    let scratch = with_rules(COIN).file("=fair.toml", "extends = 'game.toml'\ngame.title = '<b>'\nparams.edge = 50");
    let text = scratch.run("solve =fair.toml --vs game.toml --html page.html").ok();
    assert_has(&Vec::from_iter(text.split_whitespace()).join(" "), "seat 1 50.0000% 25.0000%");
    let page = scratch.read("page.html");
    assert!(page.contains("&lt;b&gt;") && page.contains("75.0000%"));
    assert_has(
        &scratch.run("solve game.toml --vs =fair.toml --csv --fractions").ok(),
        "'=fair.toml,seats,1,0.5,0.25,'1/2\n",
    );
}

#[test]
fn every_figure_has_the_name_that_simulate_gives_it() {
    let folder = with_rules(&format!(
        "{COIN}\nmeasures.score = {{ for = 'player in players', is = 'player in winners', by = 'player.seat' }}"
    ));
    let [solved, simulated] = ["solve game.toml --details", "simulate game.toml"].map(|command| {
        let csv = folder.run(&format!("{command} --csv")).ok();
        Vec::from_iter(csv.lines().map(|line| Vec::from_iter(line.split(',').skip(1).take(2)).join(" ")))
    });
    for name in
        ["seats 2", "games draws", "turns median", "measures score", "measure_groups score[1]", "endings tossed"]
    {
        assert!([&solved, &simulated].iter().all(|names| names.iter().any(|own| own == name)), "{name}");
    }
}
