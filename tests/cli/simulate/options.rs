//! What wins: the report of options, leagues, and an agent as a goal.

use serde_json::{Value as Json, json};

use super::{json, json_in, number};
use crate::harness::{assert_has, folder, with_rules};

/// The highest number wins, and equal ones share the win.
const HIGHEST: &str = r#"
params = { players = 2, top = 3, low = 1 }
state.player.number = 0
choices.call = { options = "1..top", usual = "low" }
strategies.two.choices.call = "2"
strategies.three.choices.call = "3"
rules.call = { on = "turn", do = "player.number = call(player)" }
endings.over = { on = "round_end", winners = "p in players if p.number == max(q in players: q.number)" }
"#;

fn column(options: &Json, key: &str) -> Json {
    options.as_array().unwrap().iter().map(|option| option[key].clone()).collect()
}

fn total(options: &Json, key: &str) -> f64 {
    options.as_array().unwrap().iter().map(|option| number(&option[key])).sum()
}

#[test]
fn each_form_of_the_report_has_the_options() {
    let (folder, run) = (with_rules(HIGHEST), "game.toml --games 10 --agent two --agent usual");
    let options = json_in(&folder, run)["options"]["call"].take();
    assert_eq!(column(&options, "option"), json!(["1", "2", "3"]));
    assert_eq!(column(&options, "offered"), json!([20, 20, 20]));
    assert_eq!(column(&options, "taken"), json!([10, 10, 0]));
    assert_eq!(column(&options, "win_rate"), json!([0.0, 1.0, null]));

    let text = folder.run(&format!("simulate {run} --html page.html")).status(0).stdout;
    for part in ["Wins by option of call", "Never taken: `3`.", "no cause", "houserules learn"] {
        assert_has(&Vec::from_iter(text.split_whitespace()).join(" "), part);
        assert_has(&folder.read("page.html"), part);
    }
    let csv = folder.run(&format!("simulate {run} --csv")).ok();
    for line in [",options,call[2],10,1.0,", ",options_offered,call[3],20,2.0,", ",options_taken,call[3],0,0.0,"] {
        assert_has(&csv, line);
    }
}

#[test]
fn a_question_with_one_option_is_not_counted() {
    let report = json_in(&with_rules(HIGHEST), "game.toml --games 5 --set top=1");
    assert_eq!((&report["options"], &report["choices"]), (&json!({ "call": [] }), &json!({ "call": 0 })));
}

#[test]
fn a_usual_answer_in_a_certain_set_up_is_counted_in_every_game() {
    let rules = HIGHEST.replace(r#"on = "turn", do"#, r#"on = "setup", for = "player in players", do"#);
    let first = json_in(&with_rules(&rules), "game.toml --games 7")["options"]["call"][0].take();
    assert_eq!((&first["taken"], &first["wins"]), (&json!(14), &json!(14)));
}

#[test]
fn players_who_win_together_count_as_one_observation() {
    let rules = HIGHEST.replace("if p.number == max(q in players: q.number)", "if game.luck == 1")
        + "state.game.luck = 0\nrules.toss = { on = 'setup', do = 'game.luck = random(1..2)' }";
    let report = json_in(&with_rules(&rules), "game.toml --games 400 --set players=8");
    let (option, seat) = (&report["options"]["call"][0], &report["seats"][0]);
    assert_eq!(option["of"], 3200);
    (0..2).for_each(|end| assert!((number(&option["ci"][end]) - number(&seat["ci"][end])).abs() < 1e-9, "{option}"));
}

#[test]
fn a_label_names_an_option_only_if_it_is_the_same_in_every_game() {
    let texts = |label: &str| {
        let folder = with_rules(&HIGHEST.replace("usual =", &format!("label = \"{label}\", usual =")));
        column(&json_in(&folder, "game.toml --games 3")["options"]["call"], "option")
    };
    assert_eq!(texts("say {10 * option}"), json!(["say 10", "say 20", "say 30"]));
    assert_eq!(texts("{option + player.number}!"), json!(["1", "2", "3"]));
    assert_eq!(texts("{option} in round {round}"), json!(["1", "2", "3"]));
    assert_eq!(texts("{if option == 2 { 'even' } else { 'odd' }}"), json!(["odd (1)", "even", "odd (3)"]));
    assert_eq!(texts("{6 / (option - 2)} up"), json!(["-6 up", "2", "6 up"]));
}

#[test]
fn a_piece_is_known_by_its_kind_and_its_square() {
    let options = json("ur --games 20")["options"]["mover"].take();
    assert_has(&column(&options, "option").to_string(), " off the board");
    // A search has a routine count them, and plays with the same pieces.
    let searched = json("ur --games 2 --agent search:2")["options"]["mover"].take();
    let known = column(&options, "option");
    assert!(
        column(&searched, "option").as_array().unwrap().iter().all(|text| known.as_array().unwrap().contains(text))
    );
}

#[test]
fn a_decision_counts_its_rules_and_knows_its_offers_only_if_they_are_listed() {
    let folder = with_rules(
        r#"params.players = 1
        phases.turn = { choose = true, ask = "What now?", pass = "rest" }
        rules.shiver = { on = "turn", when = "round == 1", forced = true, say = "brr" }
        rules.chop = { on = "turn", when = "round == 2", pick = "logs in [1]", allowed = "logs in 1..2", say = "chop" }
        endings.dawn = { on = "round_end", when = "round == 4", winners = "players" }"#,
    );
    let usual = json_in(&folder, "game.toml --games 10")["options"]["turn"].take();
    assert_eq!(column(&usual, "option"), json!(["rest", "chop 1"]));
    assert_eq!((column(&usual, "taken"), column(&usual, "offered")), (json!([20, 10]), json!([null, null])));
    for agent in ["random", "search:5"] {
        let listed = json_in(&folder, &format!("game.toml --games 10 --agent {agent}"))["options"]["turn"].take();
        assert_eq!((column(&listed, "offered"), total(&listed, "taken")), (json!([30, 30, 30]), 30.0), "{agent}");
    }
}

#[test]
fn only_real_answers_count_where_an_agent_looks_ahead() {
    for agent in ["search:20", "best"] {
        let run = format!("tic-tac-toe --games 6 --agent {agent} --agent random");
        let report = json(&format!("{run} --jobs 1"));
        assert_eq!(total(&report["options"]["place"], "taken"), number(&report["choices"]["place"]));
        assert_eq!(report["options"], json(&format!("{run} --jobs 3 --engine interpreter"))["options"]);
    }
}

#[cfg(unix)]
#[test]
fn a_program_s_answers_are_counted() {
    let folder = with_rules(HIGHEST);
    let agent = "program:while read line; do echo 2; done";
    let report =
        folder.run_with(&["simulate", "game.toml", "--games", "3", "--json", "--agent", agent, "--agent", "usual"]);
    let options = report.status(0).json()["options"]["call"].take();
    assert_eq!((total(&options, "taken"), total(&options, "offered"), &options[0]["taken"]), (6.0, 18.0, &json!(3)));
}

#[test]
fn of_too_many_options_the_smallest_are_counted_exactly_with_any_jobs() {
    let rules = "params = { players = 1, count = 10000, length = 64 }
        state.game.seen = 0
        choices.call.options = 'n in 1..count: 1000 + n'
        choices.far.options = '[1000, 1000 + 1 + game.seen]'
        choices.row.options = '[1..1, 1..length]'
        rules.play = { on = 'turn', do = '''
            game.seen = call(player) + count(row(player))
            repeat 600 { game.seen = random(1..1000000); game.seen = far(player) }''' }
        endings.over = { on = 'round_end', winners = 'players' }";
    let folder = with_rules(rules);
    let within = json_in(&folder, "game.toml --games 1");
    assert_eq!(
        (within["options"]["call"].as_array().unwrap().len(), &within["options_left_out"]),
        (10_000, &json!({}))
    );

    let run = "game.toml --games 40 --set count=10001 --set length=65";
    let beyond = json_in(&folder, &format!("{run} --jobs 1"));
    assert_eq!(beyond, json_in(&folder, &format!("{run} --jobs 3")));
    for (choice, kept) in [("call", 10_000), ("far", 10_000), ("row", 1)] {
        let options = &beyond["options"][choice];
        assert_eq!(options.as_array().unwrap().len(), kept);
        assert_eq!(
            total(options, "taken") + number(&beyond["options_left_out"][choice]),
            number(&beyond["choices"][choice])
        );
    }
    assert_eq!(beyond["options"]["far"][0]["offered"], 24_000);
    assert_has(&folder.run("simulate game.toml --games 1 --set length=65").ok(), "too many options to count");
}

#[test]
fn a_list_that_is_cut_says_so_and_keeps_its_extremes() {
    let rules =
        HIGHEST.to_owned() + "measures.peak = { for = 'n in 1..30', is = 'if n == 25 { 777 } else { n }', by = 'n' }";
    let text = with_rules(&rules).run("simulate game.toml --games 3000 --set top=40 --agent random").ok();
    let chart = text.split("Wins by option of call").nth(1).unwrap();
    for part in ["\n  40 ", "\n  1 ", "The 8 highest and lowest of 40"] {
        assert_has(chart, part);
    }
    assert_has(&text, "The 8 highest and lowest of 30");
    assert!(text.lines().any(|line| line.starts_with("  25 ") && line.contains("777")), "{text}");
}

#[test]
fn squares_are_drawn_as_a_heat_map() {
    let folder = folder();
    let text = folder.run("simulate tic-tac-toe --games 3000 --html page.html").status(0).stdout;
    let middle = text.lines().find(|line| line.starts_with("  2 ░")).unwrap_or_else(|| panic!("{text}"));
    assert!(middle.split_whitespace().nth(2).unwrap().starts_with('█'), "{middle}");
    assert_has(folder.read("page.html").split("Wins by seat").next().unwrap(), "Wins by square of place");
    assert_eq!(folder.read("page.html").matches("class=\"cell heated").count(), 9);
}

const LEAGUE: &str = "game.toml --agent usual --agent three --agent two --rotate";

#[test]
fn more_agents_than_seats_play_a_league() {
    let folder = with_rules(HIGHEST);
    let report = json_in(&folder, &format!("{LEAGUE} --games 60"));
    let rates = ["usual", "two", "three"].map(|agent| number(&report["agents"][agent]["win_rate"]));
    assert_eq!((rates, &report["agents"]["two"]["of"]), ([0.0, 0.5, 1.0], &json!(40)));
    assert_eq!(report["agents"]["usual"]["payoff"], -1.0);
    assert_eq!(column(&report["league"], "against"), json!(["three", "two", "usual", "two", "usual", "three"]));
    assert_eq!(column(&report["league"], "wins"), json!([0, 0, 20, 20, 20, 0]));
    assert_eq!(column(&report["seats"], "wins"), json!([30, 30]));
    assert_eq!(report, json_in(&folder, &format!("{LEAGUE} --games 60 --jobs 3")));

    let text = folder.run(&format!("simulate {LEAGUE} --games 60 --html page.html")).status(0).stdout;
    assert!(text.starts_with("three is the best"), "{text}");
    let second = text.lines().find(|line| line.starts_with("  2. two")).unwrap();
    assert_eq!(Vec::from_iter(second.split_whitespace().skip(4).take(3)), ["0.0%", "-", "100.0%"]);
    assert_has(&folder.read("page.html"), "<th>v 3</th>");
    assert_has(&folder.run(&format!("simulate {LEAGUE} --games 6 --csv")).ok(), ",league,two against usual,2,1.0,");
    assert_has(&folder.run(&format!("simulate {LEAGUE} --games 1")).ok().replace('\n', " "), "which takes 6 games");
}

#[test]
fn a_game_of_a_league_is_replayed_with_its_line_up() {
    let report = json_in(&with_rules(HIGHEST), &format!("{LEAGUE} --games 6 --find players[1].number==2"));
    let replays = column(&report["found"]["games"], "replay");
    assert_has(replays[0].as_str().unwrap(), "--agent two --agent usual --random --seed 0 --game 4 ");
    assert_has(replays[1].as_str().unwrap(), "--agent two --agent three --random --seed 0 --game 6 ");
}

#[test]
fn unfinished_games_of_a_league_count_against_their_players() {
    let rules = HIGHEST.to_owned() + "endings.jam = { on = 'turn', when = 'player.number == 2', error = 'jammed' }";
    let agents = json_in(&with_rules(&rules), &format!("{LEAGUE} --games 60"))["agents"].take();
    assert_eq!((&agents["three"]["win_rate"], &agents["three"]["payoff"]), (&json!(0.5), &json!(0.5)));
    assert_eq!((&agents["two"]["of"], &agents["two"]["payoff"]), (&json!(40), &json!(0.0)));
}

#[test]
fn leagues_are_compared_game_by_game() {
    let run = "game.toml --agent usual --agent random --agent two --rotate --games 600 --sweep low=1,3";
    let report = json_in(&with_rules(HIGHEST), run);
    let differences = report["comparison"]["differences"].as_array().unwrap();
    let usual = differences.iter().find(|row| row["section"] == "agents" && row["name"] == "usual").unwrap();
    assert!(usual["beyond_noise"] == true && number(&usual["change_ci"][0]) > 0.7, "{usual}");
}

#[test]
fn a_league_needs_rotate_and_has_a_limit() {
    let run = |agents: usize, flag| {
        with_rules(HIGHEST).run(&format!("simulate game.toml --games 4{} {flag}", " --agent two".repeat(agents)))
    };
    assert_has(&run(3, "").refused(), "`simulate --rotate` has them play a league");
    run(32, "--rotate").ok();
    assert_has(&run(33, "--rotate").refused(), "the limit for a league is 32");
}

#[test]
fn tune_takes_an_agent_s_win_rate_as_a_goal() {
    let tuned = |goal: &str| {
        let run =
            format!("tune game.toml --agent two --agent usual --vary low=1..3 --budget 10000 --goal {goal} --json");
        with_rules(HIGHEST).run(&run)
    };
    assert_eq!(tuned("two=0%").status(0).json()["best"]["low"], 3);
    let highest = tuned("max:agents.usual").status(0).json();
    assert_eq!(highest["goals"][0]["figures"][0]["name"], "agent usual");
    assert_eq!(highest["goals"][0]["figures"][0]["value"], 1.0);
    assert_has(&tuned("two=2").refused(), "is a rate");
    assert_has(&tuned("tow=50%").refused(), "did you mean `two`");
}
