//! Cards from a spreadsheet, their numbers as parameters, and their rules.

use crate::harness::{Folder, assert_has, folder, project, read, with_rules};

const RULES: &str = "params.players = 1\nenums.class = ['gold', 'action']\npacks.pack.from = 'cards.csv'\n\
    endings.done.on = 'turn'\noutput.lines.all = { for = 'c in pack', text = '{c.name} {c.class} {c.cost} {c.is_rare} [{c.text}]' }\n";
const SHEET: &str =
    "name,class,copies,cost,is_rare,text\ncoin,gold,2,,,\nthrone_room,action,,-4,true,\"Twice, \"\"at\"\" once\"\n";
const CARDS: &str = "coin gold 0 false []\ncoin gold 0 false []\nthrone_room action -4 true [Twice, \"at\" once]\n";

fn with_sheet(sheet: impl AsRef<[u8]>) -> Folder {
    with_rules(RULES).file("cards.csv", sheet)
}

#[test]
fn a_sheet_is_read_as_people_save_and_type_it() {
    let text = "\"Twice, \"\"at\"\" once\"";
    for sheet in [
        SHEET.to_owned(),
        SHEET.replace("-4", "-4.00E+00").replace('2', "2E+00"),
format!("```\n{SHEET}```\n"),
format!("\u{feff}{}", SHEET.replace('\n', "\r\n")),
        format!("sep=;\nMy cards, first try;;\n;;;\nName;CLASS;Copies;Cost;Is rare;Text;\nCoin;Gold;2;;;;\n\n;;;;;;\nThrone Room;Action;;-4,0;TRUE;{text};"),
        "\tcost\tname\tclass\tcopies\tis-rare\ttext\n\t\tcoin\tgold\t2\n\t−4\tthrone room\taction\t\tTrue\tTwice, \"at\" once\n".to_owned(),
        format!("name , class , copies , cost , is_rare , text\n coin , \"gold\" , +2\nthrone_room, action, , -4, true, {text} \n"),
    ] {
        assert_eq!(with_sheet(&sheet).run("run game.toml").ok(), CARDS, "{sheet}");
    }
}

#[test]
fn a_mistake_in_a_sheet_is_shown_at_its_row_and_column() {
    for (row, place, message) in [
        ("gem,gold,1,3x", "4:12", "row 4, column D: `cost` must be a whole number, but this is `3x`"),
        ("gem,gold,1,1.000", "4:12", "row 4, column D: `cost` must be a whole number"),
        ("gem,gold,1,1.23E+11", "4:12", "row 4, column D: `cost` must be a whole number"),
        ("gem,glod", "4:5", "did you mean `gold`?"),
        ("gem,gold,1,1,yes", "4:14", "row 4, column E: `is_rare` must be `true` or `false`"),
        ("gem,gold,1,1,,one, two", "4:20", "row 4, column G: this cell is in a column without a name"),
        ("gem,gold,1,1,,\"open", "4:15", "opens with a quote"),
        (",gold", "4:1", "row 4, column A: this card has no name"),
        ("Coin,gold", "4:1", "there are two cards called `coin`"),
        ("Total,,3,-4", "4:1", "looks like totals"),
        ("gem,gold,many", "4:10", "`many` is not known here"),
    ] {
        let refusal = with_sheet(format!("{SHEET}{row}\n")).run("run game.toml").refused();
        assert_has(&refusal, &format!("cards.csv:{place}"));
        assert_has(&refusal, message);
    }
    assert_has(&with_sheet("card,cost\ncoin,1\n").run("run game.toml").refused(), "no column called `name`");
    assert_has(&with_sheet("name,cost,Cost\n").run("run game.toml").refused(), "two columns called `cost`");
    assert_has(&with_sheet(format!("{SHEET}Rare cards\n")).run("run game.toml").status(0).stderr, "has only a name");
}

#[test]
fn amounts_with_units_beside_plain_numbers_are_not_taken_for_text() {
    let with_costs = |costs: [&str; 3]| {
        let rows = ["a", "b", "c"].iter().zip(costs).map(|(name, cost)| format!("{name},gold,{cost},true,x\n"));
        with_sheet("name,class,cost,is_rare,text\n".to_owned() + &String::from_iter(rows)).run("run game.toml")
    };
    for costs in [["2", "3 kg", "4 kg"], ["2", "$3", "$4"], ["2", "3*", "1 000"]] {
        assert_has(&with_costs(costs).refused(), "row 3, column C: `cost` must be a whole number");
    }
    assert_has(&with_costs(["1 coin", "2 coins", "free"]).ok(), "b gold 2 coins true");
    let sum = with_rules(&RULES.replace("{c.cost}", "{c.cost + 1}")).file("cards.csv", SHEET.replace("-4", "4 kg"));
    assert_has(&sum.run("run game.toml").refused(), "the field `cost` holds text, such as `4 kg`");
    assert_has(&with_costs([""; 3]).status(0).stderr, "this column is empty");
}

#[test]
fn a_scenario_may_answer_with_the_title_of_a_card_and_play_tells_titles_apart() {
    let rules = "params.players = 1\npacks.pack.cards = { a.title = 'Fog Bank', b.title = 'Storm' }\nstate.player.hand = 'pack'\n\
        choices.lay = { options = 'player.hand', label = 'lay the {option}' }\nendings.done.on = 'turn'\n\
        rules.r = { on = 'turn', do = 'remove(player.hand, lay(player))' }\n\
        tests.t = { choices.lay = ['fog bank'], expect = \"players[1].hand == ['b']\" }\n";
    assert_has(&with_rules(rules).run("test game.toml").ok(), "1 passed");
    let screen = with_rules(rules).stdin("quit\n").run("play game.toml --save /dev/null").status(0).stdout;
    assert_has(&screen, "hand [Fog Bank, Storm]");
}

#[test]
fn a_program_is_offered_numbers_and_null_where_it_may_pass() {
    let rules = "params.players = 1\nchoices.bid = { options = '1..2', pass = 'no bid' }\nendings.done.on = 'turn'\n\
        rules.r = { on = 'turn', when = 'bid(player) == none', print = 'passed' }\n";
    let scratch = with_rules(rules).file("bot.sh", "read -r asked; echo \"$asked\" > asked; echo null\n");
    assert_has(&scratch.run_with(&["run", "game.toml", "--agent", "program:sh bot.sh"]).ok(), "passed");
    assert_has(&scratch.read("asked"), r#""options":[1,2,null]"#);
    assert_has(&scratch.read("asked"), r#""labels":["1","2","no bid"]"#);
}

#[test]
fn a_sheet_has_as_many_cards_as_a_rule_file_can() {
    let with =
        |count| with_sheet(SHEET.to_owned() + &String::from_iter((2..count).map(|card| format!("c{card},gold\n"))));
    with(500).run("run game.toml").ok();
    assert_has(&with(501).run("run game.toml").refused(), "more than 500 kinds of card");
}

#[cfg(unix)]
#[test]
fn only_a_sheet_in_the_folder_of_its_rule_file_is_read() {
    let scratch = folder().file("outside.csv", SHEET).file("game/below/cards.CSV", SHEET).file("game/notes.txt", SHEET);
    for (target, link) in [("../outside.csv", "out.csv"), ("notes.txt", "notes.csv"), ("below/cards.CSV", "in.csv")] {
        std::os::unix::fs::symlink(target, scratch.path("game").join(link)).unwrap();
    }
    let from = |path: &str| {
        std::fs::write(scratch.path("game/game.toml"), RULES.replace("cards.csv", path)).unwrap();
        scratch.run("run game/game.toml")
    };
    assert_eq!([from("below/cards.CSV").ok(), from("in.csv").ok()], [CARDS; 2]);
    for path in ["../outside.csv", "out.csv", "notes.csv", scratch.path("outside.csv").to_str().unwrap()] {
        assert_has(&from(path).refused(), "does not lead to a spreadsheet in this file's folder");
    }
    assert_has(&from("notes.txt").refused(), "is no `.csv` or `.tsv` file");
}

#[test]
fn a_variant_changes_cards_or_brings_a_sheet_of_its_own() {
    let scratch = with_sheet(SHEET)
        .file("sub/dear.toml", "extends = '../game.toml'\npacks.pack.cards.coin = { cost = 3, copies = 1 }")
        .file("sub/new.toml", "extends = 'dear.toml'\npacks.pack.from = 'new.tsv'")
        .file("sub/new.tsv", "name\tclass\tcost\tis_rare\ttext\ncoin\tgold\t5\tfalse\tNew");
    assert!(scratch.run("run sub/dear.toml").ok().starts_with("coin gold 3 false []\nthrone_room"));
    assert_eq!(scratch.run("run sub/new.toml").ok(), "coin gold 5 false [New]\n");
    assert_has(&scratch.run("explain sub/dear.toml").ok(), "cards.throne_room { class = \"action\", cost = -4");
    assert_has(&scratch.run("explain sub/dear.toml --diff").ok(), "packs.pack.cards.coin.cost");
}

#[test]
fn a_card_that_a_variants_sheet_leaves_out_has_no_copies() {
    let sheet = read("rules/library/market-town.csv");
    let without =
        String::from_iter(sheet.lines().filter(|row| !row.starts_with("Bailiff")).map(|row| format!("{row}\n")));
    let rules = "extends = 'market-town'\npacks.pack.from = 'mine.csv'\ntests.gone = { rounds = 0, expect = \"'bailiff' not in pack\" }";
    with_rules(rules).file("mine.csv", without).run("test game.toml").ok();
}

#[test]
fn no_output_is_written_over_a_sheet() {
    let scratch = with_sheet(SHEET);
    assert_has(&scratch.run("simulate game.toml --games 2 --html cards.csv --force").refused(), "cards.csv");
    assert_eq!(scratch.read("cards.csv"), SHEET);
}

#[test]
fn a_saved_game_goes_on_with_its_sheet_and_notices_a_change() {
    let sheet = read("rules/library/market-town.csv");
    let scratch = with_rules("extends = 'market-town'\npacks.pack.from = 'mine.csv'")
        .file("mine.csv", &sheet)
        .stdin("nothing\nnothing\n");
    scratch.run("play game.toml --seed 1 --agent usual --set manor.cost=8 --save saved.toml").status(0);
    let scratch = scratch.stdin("");
    assert_has(&scratch.run("play game.toml --resume saved.toml").status(0).stdout, "Manor      for 8");
    scratch
        .file("mine.csv", sheet.replace("Penny,money,60,0,1", "Penny,money,60,0,2"))
        .run("play game.toml --resume saved.toml")
        .status(2);
}

#[test]
fn the_numbers_of_cards_are_set_swept_and_tuned() {
    let scratch = with_sheet(SHEET);
    assert!(
        scratch
            .run("run game.toml --set coin.cost=7 --set coin.copies=1")
            .ok()
            .starts_with("coin gold 7 false []\nthr")
    );
    assert_has(&scratch.run("run game.toml --set coin.cots=7").refused(), "did you mean `coin.cost`?");
    assert_has(&scratch.run("run game.toml --set coin.cost=dear").refused(), "expected a number");
    let total = "--games 2 --measure total=sum(c\tin\tpack:c.cost)";
    let run =
        |command: &str| scratch.run_with(&Vec::from_iter(format!("{command} {total}").split(' '))).status(0).stdout;
    let swept = run("simulate game.toml --sweep coin.cost=10,20 --csv");
    assert!(swept.contains(",16") && swept.contains(",36"), "{swept}");
    let tune = "tune game.toml --vary coin.cost=0..9 --measure total=first(pack).cost --goal total=7 --budget 20000 --write tuned.toml";
    scratch.run(tune).status(0);
    assert!(scratch.run("run tuned.toml").ok().starts_with("coin gold 7"));
}

#[test]
fn a_deck_builder_with_its_effects_on_the_cards_is_half_as_long_and_plays_the_same() {
    let lines = |name: &str| read(&format!("tests/cards/{name}")).lines().count();
    assert!(2 * (lines("on-the-cards.toml") + lines("on-the-cards.csv")) <= lines("in-the-rules.toml"));
    for agents in [["usual", "usual"], ["money", "usual"]] {
        let [long, short] = ["in-the-rules", "on-the-cards"].map(|name| {
            let rules = project(&format!("tests/cards/{name}.toml"));
            let mut arguments =
                vec!["simulate", rules.to_str().unwrap(), "--games", "20", "--json", "--set", "players=3"];
            arguments.extend([
                "--agent",
                agents[0],
                "--agent",
                agents[1],
                "--measure",
                "points=sum(p in players: p.seat * score(p))",
            ]);
            let report = folder().run_with(&arguments).status(0).json();
            ["turns", "seats", "measures"].map(|key| report[key].clone())
        });
        assert_eq!(long, short);
    }
}

#[test]
fn a_choice_of_several_is_solved_and_searched() {
    let rules = "params.players = 1\npacks.pack.cards = { one = { worth = 1, copies = 2 }, five.worth = 5 }\n\
        state.player = { hand = { value = 'shuffled(pack)', secret = true }, total = 0 }\n\
        choices.keep = { options = 'player.hand', several = '0..2' }\n\
        rules.keep = { on = 'turn', do = 'player.total = sum(c in keep(player): c.worth)' }\n\
        endings.done = { on = 'turn', winners = 'p in players if p.total == 6' }";
    let wins =
        |command: &str| with_rules(rules).run(command).status(0).json()["seats"][0]["win_rate"].as_f64().unwrap();
    // Each first answer is one of three. After `one` there are three again, and after `five` two.
    assert!((wins("solve game.toml --json") - (1.0 / 9.0 + 1.0 / 6.0)).abs() < 1e-9);
    assert_eq!(wins("simulate game.toml --games 5 --agent search:100 --json"), 1.0);
}
