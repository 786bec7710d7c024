//! The report for a terminal.

use unicode_width::UnicodeWidthStr;

use super::{COIN, json_in, number};
use crate::harness::{assert_has, folder, with_rules};

fn headline(rules: &str) -> String {
    with_rules(rules).run("simulate game.toml --games 100").ok().lines().next().unwrap().to_owned()
}

#[test]
fn it_opens_with_who_wins() {
    let ending = |players: u32, winners: &str| {
        format!("params.players = {players}\n[endings.over]\non = 'round_end'\n{winners}")
    };
    assert_eq!(headline(&ending(4, "winners = 'players[2]'")), "seat 2 wins 100% of games; a fair share is 25%");
    assert_eq!(headline(&ending(4, "winners = 'living'")), "No seat leads beyond noise; a fair share is 100%");
    assert_eq!(headline(&ending(2, "")), "nobody ever wins; a game lasts 2.00 turns on average");
    assert_has(&headline(&ending(1, "winners = 'living'")), "the only player wins 100% of games");
    assert_eq!(
        headline("params.players = 3\ncamps.few.seats = 1\n[camps.many.endings.over]\non = 'round_end'"),
        "camp many wins 100% of games"
    );
}

#[test]
fn it_says_whether_a_lead_is_noise() {
    let folder = with_rules(COIN);
    assert!(folder.run("simulate game.toml --html page.html").ok().starts_with("No seat leads"));
    assert_has(&folder.read("page.html"), "<h1>No seat leads");
    assert_has(&folder.run("simulate game.toml --set edge=46").ok(), "Seat 2 is above a fair share, beyond noise.");
}

#[test]
fn rules_that_never_fired_are_called_out() {
    let folder = with_rules("extends = 'estates'\nrules.late = { on = 'turn', when = 'round > 999', say = 'hi' }");
    assert_has(&folder.run("simulate game.toml --games 200").ok(), "Never fired: rules.late.");
}

#[test]
fn what_says_nothing_is_left_out() {
    let folder = with_rules(&format!(
        "board = {{ squares = 9, start = 'player.seat' }}\nrules.off = {{ on = 'turn', when = 'edge > 99', say = 'hi' }}\n{COIN}"
    ));
    for more in ["", "--sweep edge=50,60"] {
        let text = folder.run(&format!("simulate game.toml --games 50 --html page.html --force {more}")).ok();
        let all = text + &folder.read("page.html");
        for needless in ["rules.off", "How games end", "Landings", "Where turns end"] {
            assert!(!all.contains(needless), "{needless} is in {all}");
        }
    }
}

#[test]
fn a_game_without_turns_is_measured_in_rounds() {
    assert_has(&folder().run("simulate mafia --games 200").ok(), "Length in rounds");
}

#[test]
fn a_role_with_many_players_is_no_surer_than_its_games() {
    let rules = "params.players = 9\nroles.one.camp = 'us'\n\
                 [camps.us.endings.over]\non = 'round_end'\nwinners = 'p in players if game.luck'\n\
                 [state.game]\nluck = false\n[rules.toss]\non = 'setup'\ndo = 'game.luck = random(1..3) == 1'";
    let report = json_in(&with_rules(rules), "game.toml --games 400");
    assert_eq!(report["roles"]["one"]["of"], 3600);
    for end in [0, 1] {
        assert!((number(&report["roles"]["one"]["ci"][end]) - number(&report["camps"]["us"]["ci"][end])).abs() < 1e-9);
    }
}

#[test]
fn tiles_that_chance_places_are_not_named() {
    let rules = "extends = 'estates'\n[rules.scatter]\non = 'setup'\ndo = \"board[random(1..64)].tile = 'bonus'\"";
    assert!(json_in(&with_rules(rules), "game.toml --games 10")["squares"][0].get("tile").is_none());
}

#[test]
fn it_stays_narrow_and_short_for_a_huge_game() {
    let mut rules =
        "params.players = 5000\nboard.squares = 100000\n[endings.over]\non = 'round_end'\nwinners = 'living'\n\
                     [rules.move]\non = 'turn'\ndo = 'walk(player, random(1..99))'\n"
            .to_owned();
    for rule in 0..200 {
        rules += &format!(
            "[rules.\"{}{rule}\"]\non = 'round_start'\nwhen = 'round == {}'\nsay = 'hi'\n",
            "规则".repeat(30),
            rule % 2
        );
    }
    let folder = with_rules(&rules);
    for arguments in ["game.toml", "game.toml --vs chutes", "game.toml --sweep players=1..9", "eggy", "eggy --vs mafia"]
    {
        let text = folder.run(&format!("simulate {arguments} --games 3")).ok();
        assert!(text.lines().count() < 140, "{text}");
        assert!(text.lines().all(|line| line.width() <= 80 || line.starts_with("  houserules run")), "{text}");
    }
}

#[test]
fn wide_titles_line_up() {
    let rules = "params.players = 2\n[camps.a]\ntitle = '好蛋'\nseats = 1\n[camps.b]\ntitle = 'others'\n\
                 [endings.all]\non = 'round_end'\nwinners = 'living'";
    let text = with_rules(rules).run("simulate game.toml --games 10").ok();
    let bar_column =
        |title| text.lines().find(|line| line.starts_with(title)).unwrap().split('█').next().unwrap().width();
    assert_eq!(bar_column("  好蛋"), bar_column("  others"));
}

fn in_one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

#[test]
fn an_agent_that_wins_all_of_ten_games_is_better() {
    let rules = "params.players = 2\nchoices.number = { options = '1..100000', usual = '1' }\n\
                 endings.low = { on = 'turn', when = 'game.n == 1', winners = 'player' }\nstate.game.n = 0\n\
                 rules.r = { on = 'turn', do = 'game.n = number(player)' }";
    let headline = |games: u32| {
        with_rules(rules).run(&format!("simulate game.toml --agent usual --agent random --rotate --games {games}")).ok()
    };
    assert!(headline(10).starts_with("usual is better: usual wins 100% (72.2-100.0)"));
    assert!(headline(4).starts_with("usual may be better"));
    assert!(headline(1).starts_with("no agent is better"));
}

#[test]
fn a_seat_that_only_trails_is_named() {
    let rules = "params.players = 9\nendings.over = { on = 'round_end', winners = 'players[random(1..8)]' }";
    let text = with_rules(rules).run("simulate game.toml --games 100").ok();
    assert!(text.starts_with("seat 9 wins only 0% of games; a fair share is 11.1%\nSeat 9 is below"), "{text}");
}

#[test]
fn every_report_says_who_played() {
    let folder = with_rules(
        "params = { players = 2, top = 3 }\nstate.game.n = 0\nchoices.bid.options = '1..top'\n\
         strategies.low.choices.bid = '1'\nrules.r = { on = 'turn', do = 'game.n += bid(player)' }\n\
         endings.over = { on = 'turn', when = 'game.n > 4', winners = 'player' }",
    );
    let unguided =
        "Played by usual in every seat. For `bid`, the rules have no usual play, so usual chooses at random.";
    let tune = "tune game.toml --vary top=2..3 --goal fair --budget 1000";
    for command in ["simulate game.toml", "solve game.toml", "simulate game.toml --sweep top=2,3", tune] {
        assert_has(&in_one_line(&folder.run(command).ok()), unguided);
        assert_eq!(folder.run(&format!("{command} --json")).json()["played_by"], unguided);
        let guided = in_one_line(&folder.run(&format!("{command} --agent low --agent random")).ok());
        assert_has(&guided, "Played by low in seat 1 and random in seat 2.");
        assert!(!guided.contains("no usual play"), "{guided}");
    }
    for command in ["simulate", "solve"] {
        let csv = folder.run(&format!("{command} game.toml --csv --html page.html --force")).ok();
        assert!(csv.contains(",played_by,usual,2") && csv.contains(",at_random,bid,1"), "{csv}");
        assert_has(folder.read("page.html").split("</header>").next().unwrap(), unguided);
    }
    assert_has(&folder.run("simulate pig --vs chutes --games 9").ok(), "pig: Played by usual in every seat. chutes: ");
}

#[test]
fn it_does_not_pay_to_stall_where_every_payoff_is_below_zero() {
    let rules = "params.players = 1\ngame.payoff = '-game.cost'\nstate.game.cost = 'random(2..4)'\n\
                 endings.over = { on = 'turn', when = '6 / (game.cost - 2) > 0', winners = 'player' }";
    let report = json_in(&with_rules(rules), "game.toml --games 3000");
    assert!((number(&report["seats"][0]["payoff"]) + 11.0 / 3.0).abs() < 0.04, "{report}");
    assert_has(report["summary"].as_str().unwrap(), "a game that finishes lasts");
}

#[test]
fn an_unfinished_game_pays_each_seat_as_it_does_in_solve() {
    for (payoff, right) in [
        ("if player.seat == 1 { -game.cost } else { 1 }", [-11.0 / 3.0, 2.0 / 3.0]),
        ("if player.seat == 1 { -game.cost } else { game.cost }", [-7.0 / 3.0, 7.0 / 3.0]),
        ("-game.cost * player.seat", [-11.0 / 3.0, -22.0 / 3.0]),
    ] {
        let folder = with_rules(&format!(
            "params.players = 2\ngame.payoff = '{payoff}'\nstate.game.cost = 'random(2..4)'\n\
            endings.over = {{ on = 'turn', when = '6 / (game.cost - 2) > 0' }}"
        ));
        let report = json_in(&folder, "game.toml --games 3000 --agent usual --agent random");
        let solved = folder.run("solve game.toml --json").json();
        for (seat, agent) in ["usual", "random"].into_iter().enumerate() {
            assert!((number(&solved["seats"][seat]["payoff"]) - right[seat]).abs() < 1e-9, "{payoff}");
            assert!((number(&report["seats"][seat]["payoff"]) - right[seat]).abs() < 0.1, "{payoff}");
            assert_eq!(report["agents"][agent]["payoff"], report["seats"][seat]["payoff"]);
        }
    }
}

#[test]
fn tiles_are_named_only_if_chance_cannot_change_them() {
    let tile_of = |more: &str| {
        let rules = format!(
            "params.players = 1\nboard = {{ shape = 'track', squares = 3 }}\ntiles.gold.at = 1\nstate.game.n = 'random(1..5000)'\n\
            endings.over.on = 'turn'\n{more}"
        );
        json_in(&with_rules(&rules), "game.toml --games 2")["squares"][0]["tile"].take()
    };
    let dug = |when: &str| {
        format!("tiles.pit = {{}}\nrules.dig = {{ on = 'setup', when = '{when}', do = \"squares[1].tile = 'pit'\" }}")
    };
    assert_eq!(tile_of(""), "gold");
    assert_eq!(tile_of(&dug("count(players) == 1")), "pit");
    assert!(tile_of(&dug("game.n == 1")).is_null());
    assert!(tile_of(&dug("random(1..5000) == 1")).is_null());
    assert!(tile_of("tiles.pit.at = 'if random(1..5000) == 1 { 1 } else { 2 }'").is_null());
}
