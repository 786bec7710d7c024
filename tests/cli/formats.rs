//! Inputs as judges write them: `line`, closing text, styles of numbers, names, and promises that only `--strict` keeps.

use crate::harness::{Folder, assert_has, folder, project, read, with_rules};

/// A game that ends at once, and prints `shown`.
fn game(input: &str, shown: &str) -> Folder {
    with_rules(&format!("params.players = 2\nendings.now.on = 'setup'\noutput.lines.all = \"{shown}\"\n{input}"))
}

struct Form<'a> {
    input: &'a str,
    shown: &'a str,
    exact: &'a str,
    output: &'a str,
    /// The same input as people type it.
    loose: &'a [&'a str],
    /// Each with the place and a part of the message.
    bad: &'a [(&'a str, &'a str, &'a str)],
}

impl Form<'_> {
    /// Reading, `--strict`, messages, `generate` and the shrinker's rewriting all follow the one declaration.
    #[track_caller]
    fn holds(&self) {
        let run =
            |text: &str, flags: &str| game(self.input, self.shown).stdin(text).run(&format!("run game.toml {flags}"));
        let output = format!("{}\n", self.output);
        assert_eq!(run(self.exact, "--strict").ok(), output);
        let saved = [format!("\u{feff}{}", self.exact.replace('\n', " \r\n")), self.exact.trim_end().to_owned()];
        for text in self.loose.iter().copied().chain(saved.iter().map(String::as_str)) {
            assert_eq!(run(text, "").ok(), output, "{text:?}");
            assert_has(&run(text, "--strict").refused(), "<stdin>:");
        }
        for (text, place, cause) in self.bad {
            let message = run(text, "").refused();
            assert_has(&message, &format!("--> <stdin>:{place}\n"));
            assert_has(&message, cause);
        }
        let scratch = game(self.input, self.shown).file("1.in", self.exact);
        scratch.run("generate game.toml made --count 10").ok();
        assert_eq!(scratch.run("check game.toml made --strict --json").status(0).json()["passed"], 10);
        scratch.run("check game.toml 1.in --program false --shrink small.in").status(1);
        assert!(scratch.read("small.in").len() <= self.exact.len());
        scratch.run("run game.toml small.in --strict").ok();
    }
}

#[test]
fn fields_between_marks_and_names_with_spaces() {
    Form {
        input: "[input.fields.units]\nuntil = 'End'\nline = '{name};{attack};{health}'\n\
            fields = { name.type = 'text', attack = {}, health.min = 1 }",
        shown: "{join(u in units: u.name, '|')} {u in units: u.attack} {u in units: u.health}",
        exact: "Iron golem;12;80\nEnd boss;-3;5\nEnd\n",
        output: "Iron golem|End boss 12 -3 80 5",
        loose: &["  Iron  golem ; 12 ;\t80\n\nEnd boss; -3; +05\nEND\n"],
        bad: &[
            ("Iron golem;12\n80\nEnd\n", "1:14", "expected `;`, but the line ends"),
            ("Iron golem;12;\n80\nEnd\n", "1:15", "but is missing"),
            ("Iron golem;1x;80\nEnd\n", "1:12", "but is `1x`"),
            (";12;80\nEnd\n", "1:1", "must be some text, but is missing"),
            ("Iron golem,12,80\nEnd\n", "1:17", "should look like `{name};{attack};{health}`"),
            ("Iron golem;12;80;4\nEnd\n", "1:15", "but is `80;4`"),
        ],
    }
    .holds();
}

#[test]
fn fixed_words_around_the_files_own_fields() {
    Form {
        input: "[input.fields]\nteam = { line = 'Team {team} needs: {goal} points.', type = 'text' }\ngoal.min = 1",
        shown: "{team}|{goal}",
        exact: "Team Needs More Salt needs: 12 points.\n",
        output: "Needs More Salt|12",
        loose: &["team Needs More Salt NEEDS :12points .\n"],
        bad: &[
            ("Teams A needs: 12 points.\n", "1:1", "expected `Team`, but found `Teams`"),
            ("Team A needs 12 points.\n", "1:24", "expected `needs:`"),
            ("Team A needs: 12 goals.\n", "1:18", "expected `points.`, but found `goals.`"),
            ("", "1:1", "is empty"),
        ],
    }
    .holds();
}

#[test]
fn a_name_ends_at_the_text_that_is_spaced_as_declared() {
    Form {
        input: "[input.fields]\nhome = { line = '{home} - {away}.', type = 'text' }\naway.type = 'text'\n\
            city = { line = '{city} {size} {age}', type = 'text' }\nsize = {}\nage = {}",
        shown: "{home}|{away}|{city}|{size}|{age}",
        exact: "Saint-Malo - St. Ives.\nArea 51 3 4\n",
        output: "Saint-Malo|St. Ives|Area 51|3|4",
        loose: &[],
        bad: &[("A - B.\n3 4\n", "2:1", "`city` must be some text")],
    }
    .holds();
}

#[test]
fn lists_with_separators_brackets_and_items_of_their_own_shape() {
    Form {
        input: "[input.fields]\nhand = { line = \"Hand: [{join(hand, ', ')}] bet {bet}\", until = 'end of line' }\nbet = {}\n\
            empty = { line = 'Pile: {empty}', until = 'end of line' }\n\
            steps = { line = '({x},{y})', until = 'end of line', fields = { x = {}, y = {} } }\n\
            rolls = { line = 'Roll {value}', count = 2 }\nrest = { line = \"{join(rest, ',')}\", until = '0' }",
        shown: "{hand}|{bet}|{empty}|{steps}|{rolls}|{rest}",
        exact: "Hand: [3, -4, 5] bet 7\nPile:\n(1,2) (3,4)\nRoll 6\nRoll 1\n10,20,0\n",
        output: "3 -4 5|7||1 2, 3 4|6 1|10 20",
        loose: &["hand:[3,-4 , 5 ]bet 7\n\npile: \n( 1, 2)(3,4)\nroll 6\nRoll1\n10, 20, 0\n"],
        bad: &[("Hand: [3 4] bet 7\n", "1:10", "expected `,`, but found `4]`"), ("Hand: [3,\n4] bet 7\n", "1:10", "missing")],
    }
    .holds();
}

#[test]
fn a_field_that_is_absent_takes_its_text_along() {
    Form {
        input: "[input.fields.moves]\nuntil = 'end of file'\nfields.steps = { line = 'Move {steps} bonus {bonus}!' }\n\
            fields.bonus.optional = true\nfields.fee = { line = 'Pay {fee} to {seat}', optional = true }\nfields.seat = {}",
        shown: "{m in moves: m.steps}|{m in moves: m.bonus}|{m in moves: m.fee}|{m in moves: m.seat}",
        exact: "Move 3!\nPay 5 to 2\nMove 4 bonus 9!\n",
        output: "3 4|0 9|5 0|2 0",
        loose: &[],
        bad: &[("Move 3\n", "1:7", "expected `!`")],
    }
    .holds();
}

#[test]
fn a_closing_line_of_which_a_part_is_fixed() {
    let games = |until: &str| {
        format!("[input.games]\nuntil = '{until}'\nfields = {{ a.min = 1, b.same_line = true, c.same_line = true }}")
    };
    Form {
        input: &games("0 {} {}"),
        shown: "{a + b + c}",
        exact: "1 2 3\n10 0 0\n0 7 3\n",
        output: "6\n10",
        loose: &["1 2 3\n10 0 0\n0  0  0\n"],
        bad: &[("1 2 3\n0 7\n", "2:1", "only `0 {} {}` closes them")],
    }
    .holds();
    // A star has always stood for itself.
    let starred = || game(&games("0 * *"), "{a}");
    assert_eq!(starred().stdin("1 2 3\n0 * *\n").run("run game.toml --strict").ok(), "1\n");
    let message = starred().stdin("1 2 3\n0 7 3\n").run("run game.toml").refused();
    assert_has(&message, "only `0 * *` closes them");
    assert_has(&message, "write `{}` for any word");
}

#[test]
fn rules_read_the_fields_after_the_games() {
    Form {
        input: "[input.fields]\nbase = {}\nfactor = { after = 'games', line = 'Factor: {factor}', min = 1 }\n\
            [input.games]\nuntil = '0'\nfields.n.min = 1",
        shown: "{base + n * factor}",
        exact: "100\n2\n3\n0\nFactor: 7\n",
        output: "114\n121",
        loose: &[],
        bad: &[("100\n2\n0\n", "3:2", "the input ends before `Factor:`")],
    }
    .holds();
}

#[test]
fn a_list_ends_at_an_empty_line() {
    Form {
        input: "[input.fields]\na = { line = \"Player 1:\\n{a}\", until = 'end of paragraph', per_line = 1 }\n\
            b = { until = 'end of paragraph', per_line = 1 }\nc = { until = 'end of paragraph' }",
        shown: "{a}|{b}|{c}",
        exact: "Player 1:\n9\n2\n\n5\n\n7 8\n",
        output: "9 2|5|7 8",
        loose: &["\nPlayer 1:\n9\n2\n \n\n\n5\n\n\n7 8\n\n\n"],
        bad: &[],
    }
    .holds();
    let paragraphs = "[input.games]\nuntil = 'end of file'\nfields.a.until = 'end of paragraph'";
    assert_eq!(game(paragraphs, "{a}").stdin("1 2\n\n3\n\n").run("run game.toml --strict").ok(), "1 2\n3\n");
}

#[test]
fn an_empty_line_stands_between_games() {
    Form {
        input: "[input.games]\nuntil = 'end of file'\nfields.n.line = \"\\n{n}\"",
        shown: "{n}",
        exact: "1\n\n2\n",
        output: "1\n2",
        loose: &["1\n2\n", "\n1\n\n2\n"],
        bad: &[],
    }
    .holds();
}

#[test]
fn a_list_ends_at_a_letter_inside_its_word() {
    let points =
        |how: &str| format!("enums.point = ['W', 'L']\n[input.fields.points]\ntype = 'point'\nuntil = 'E'\n{how}");
    for how in ["line = \"{join(points, '')}\"", "joined = true"] {
        Form {
            input: &points(how),
            shown: "{points}",
            exact: "WWLWE\n",
            output: "W W L W",
            loose: &["ww\nlwe\n"],
            bad: &[("WWLW\n", "1:5", "the `E` that closes `points`"), ("WWXE\n", "1:3", "but is `X`")],
        }
        .holds();
    }
}

#[test]
fn decimals_and_leading_zeros_are_whole_numbers_inside() {
    Form {
        input: "[input.fields]\nrates = { line = '{decimal(rates, 2)}.', count = 3, min = -500, max = 500 }\n\
            hour = { line = '{zeros(hour, 2)}{zeros(minute, 2)}h', min = 0, max = 23 }\nminute = { min = 0, max = 59 }",
        shown: "{rates} {hour} {minute}",
        exact: "0.05 -0.50 3.00.\n0705h\n",
        output: "5 -50 300 7 5",
        loose: &[".05 -0.5 3.\n0705 h\n", "0.0500 -.5 +3.0.\n0705h\n"],
        bad: &[
            ("0.055 0 0.\n0705h\n", "1:1", "from -5.00 to 5.00, with 2 places after a point, but is `0.055`"),
            ("0,05 0 0.\n0705h\n", "1:1", "but is `0,05`"),
            ("5.01 0 0.\n0705h\n", "1:1", "but is `5.01`"),
            ("0 0 0.\n0760h\n", "2:3", "from 00 to 59"),
        ],
    }
    .holds();
}

#[test]
fn numbers_are_printed_in_styles() {
    let print = |shown: &str| game("", shown).run("run game.toml");
    assert_eq!(
        print("{decimal([5, -5, 1234], 2)} {zeros(-7, 3)} {zeros(1234, 2)}").ok(),
        "0.05 -0.05 12.34 -007 1234\n"
    );
    assert_eq!(print("{pad(zeros(decimal(5, 1), 2), 6)}|{letter(1, 'A')}{letter(26, 'a')}").ok(), "  00.5|Az\n");
    assert_eq!(
        print("{ratio(2, 3, 3)} {ratio(1, 16, 3)} {ratio(1, -16, 3)} {ratio(-1, 9999, 3)} {ratio(5, 2, 0)}").ok(),
        "0.667 0.063 -0.063 0.000 3\n"
    );
    assert_eq!(print("{ratio(9223372036854775807, 2, 18)}").ok(), "4611686018427387903.500000000000000000\n");
    assert_has(&print("{decimal(1, 19)}").refused(), "from 0 to 18");
    assert_has(&print("{ratio(1, round, 3)}").refused(), "division by zero");
    assert_has(&print("{letter(27, 'A')}").refused(), "must be from 1 to 26, but is 27");
}

#[test]
fn new_built_ins_yield_to_the_names_in_a_file() {
    let own = "params.is_strict = 5\nenums.letter = ['x']\nfunctions.ratio = { of = 'a: int, b: int, c: int', is = 'a + b + c' }\n\
        input.fields.sign.type = 'letter'";
    assert_eq!(game(own, "{ratio(1, 2, is_strict)} {sign}").stdin("x\n").run("run game.toml --strict").ok(), "8 x\n");
}

#[test]
fn players_are_called_by_name() {
    Form {
        input: "state.player.name = \"''\"\n[input.fields.names]\nfor = 'p in players'\ntype = 'line'\ninto = 'p.name'\n\
            [input.fields.hits]\nuntil = 'end of file'\nline = '{by} hits {target}'\n\
            fields.by = { type = 'player', called = 'value.name' }\nfields.target = { type = 'player', called = 'value.name' }",
        shown: "{h in hits: h.by.seat}|{h in hits: h.target.seat}",
        exact: "Ann\nAnn Lee\nAnn Lee hits Ann\nAnn hits Ann Lee\n",
        output: "2 1|1 2",
        loose: &["Ann\nAnn Lee\nann  lee hits ANN\nAnn hits Ann Lee\n"],
        bad: &[
            ("Anne\nBob\nAnna hits Bob\n", "3:1", "must be `Anne` or `Bob`, but is `Anna`"),
            ("Ann\nAnn\nAnn hits Ann\n", "3:1", "more than one player is called `Ann`"),
            ("ann\nAnn\nANN hits Ann\n", "3:1", "more than one player is called `ANN`"),
        ],
    }
    .holds();
}

#[test]
fn a_grid_has_the_width_that_the_input_gives_and_letters_are_numbers() {
    Form {
        input: "[input.fields]\nwidth = { line = '{width}x{height}', min = 1 }\nheight.min = 1\n\
            grid = { line = \"{join(letter(grid, 'A'), '')}\", count = 'width * height', per_line = 'width' }\n\
            costs = { line = \"{join(costs, ',')}\", count = 'width * height', per_line = 'width' }\n\
            file = { line = \"{letter(file, 'a')}{rank}\", max = 8 }\nrank = { min = 1, max = 10 }",
        shown: "{grid}|{costs}|{file} {rank}",
        exact: "3x2\nABC\nXYZ\n1,2,3\n4,5,6\ne10\n",
        output: "1 2 3 24 25 26|1 2 3 4 5 6|5 10",
        loose: &["3 X 2\nabc\nx y z\n1, 2, 3\n4,5,6\nE 10\n"],
        bad: &[
            ("3x2\nAB\nCXYZ\n", "2:1", "has 2 items, but should have 3"),
            ("2x2\nAB\nCD\n1\n2,3,4\n", "4:2", "expected `,`, but the line ends"),
            ("1x1\nA\n1\ni4\n", "4:1", "must be a letter from a to h, but is `i`"),
        ],
    }
    .holds();
}

#[test]
fn distinct_compares_records_and_pairs_and_pools_a_list() {
    let cards = |distinct: &str| {
        format!(
            "enums.suit = ['H', 'S']\n[input.fields.cards]\nuntil = 'end of file'\njoined = true\n\
            fields = {{ rank = {{ min = 2, max = 9 }}, suit.type = 'suit' }}\ndistinct = '{distinct}'"
        )
    };
    for distinct in ["value", "{rank}{suit}"] {
        Form {
            input: &cards(distinct),
            shown: "{c in cards: c.rank}",
            exact: "2H\n2S\n3H\n",
            output: "2 2 3",
            loose: &[],
            bad: &[("2H\n3H\n2h\n", "3:1", "has `2H` a second time")],
        }
        .holds();
    }
    let run = |distinct: &str, text: &str| {
        let links = format!(
            "[input.fields.links]\nuntil = 'end of file'\nfields = {{ a = {{}}, b = {{}} }}\ndistinct = '{distinct}'"
        );
        game(&links, "{count(links)}").stdin(text).run("run game.toml")
    };
    let partly_absent =
        "[input.fields.all]\ncount = 2\ndistinct = 'value'\nfields = { a = {}, b = { when = 'a > 1', fields.c = {} } }";
    assert_has(&game(partly_absent, "x").stdin("1\n1\n").run("run game.toml").refused(), "a second time");
    assert_eq!(run("{a} {b}", "1 2\n2 1\n1 1\n").ok(), "3\n");
    assert_has(&run("[a, b]", "1 2\n2 3\n").refused(), "has `2` a second time");
    assert_has(&run("{min(a, b)}-{max(a, b)}", "1 2\n2 1\n").refused(), "has `1-2` a second time");
}

#[test]
fn a_line_that_cannot_be_read_is_refused_when_the_rules_are_loaded() {
    for (fields, cause) in [
        ("a.line = 'START'", "names no field"),
        ("a.line = '{b}'\nb = {}", "must start with `{a}` or `{value}`"),
        ("a.line = '{a} {c}'\nb = {}\nc = {}", "the field that comes here is `b`"),
        ("a.line = '{a} {b}'", "no further field `b`"),
        ("a.line = '{a} {b}'\nb.line = 'x {b}'", "another `line` places `b`"),
        ("a.line = '{a + 1}'", "cannot be read into this"),
        ("a.line = \"{join(a, ',')}\"", "is no list"),
        ("a = { line = '{decimal(a, 2)}', type = 'word' }", "not written as a number"),
        ("a = { line = '{a}{b}', type = 'word' }\nb = {}", "nothing shows where `a` ends"),
        ("a.line = \"{a}\\t{b}\"\nb = {}", "only single spaces"),
        ("a = { line = '{a}', optional = true }", "is `optional`"),
        ("a.called = 'value'", "add `type = \"player\"`"),
        ("a.type = 'letter'", "letter(value, 'A')"),
        ("a = { count = 2, per_line = -1 }", "`per_line` must be from 0"),
        ("a = { after = 'games', max = 'n' }\n[input.games]\ncount = 1\nfields.n = {}", "belongs to one game"),
        ("players.after = 'games'\n[input.games]\ncount = 1\nfields.n = {}", "cannot come after the games"),
        ("a.after = 'games'\n[input.games]\nuntil = 'end of file'\nfields.n = {}", "nothing can come after"),
    ] {
        assert_has(&game(&format!("[input.fields]\n{fields}"), "x").run("run game.toml").refused(), cause);
    }
}

#[test]
fn a_long_list_on_one_line_is_read() {
    let input = "[input.fields]\nnames = { line = \"{join(names, ' - ')}\", type = 'text', until = 'end of line' }\n\
        digits = { joined = true, until = 'E' }";
    let text = format!("{}\n{}E\n", ["a"; 2000].join("-"), "1".repeat(200_000));
    assert_eq!(game(input, "{count(names)} {sum(digits)}").stdin(text).run("run game.toml").ok(), "2000 200000\n");
}

#[test]
fn judge_problems_need_no_parsing_in_their_rules() {
    for name in ["table-tennis", "snail", "tournament", "hangman"] {
        let scratch =
            with_rules(&read(&format!("tests/formats/{name}.toml"))).stdin(read(&format!("tests/formats/{name}.in")));
        assert_eq!(scratch.run("run game.toml --strict").ok(), read(&format!("tests/formats/{name}.ans")));
        scratch.run("generate game.toml made").ok();
        assert_eq!(scratch.run("check game.toml made --strict --json").status(0).json()["passed"], 20);
    }
    let ragged = with_rules(&read("tests/formats/table-tennis.toml")).stdin("WWL\nLWWWEWWL x\nWE\n");
    assert_eq!(ragged.run("run game.toml").ok(), "5:2\n\n5:2\n");
}

#[test]
fn a_broken_promise_is_refused_only_by_strict_where_the_answer_is_clear() {
    let cases = project("tests/inputs/snakes-uva").display().to_string();
    assert_eq!(folder().run_with(&["check", "snakes-uva", &cases, "--json"]).status(0).json()["passed"], 3);
    assert_eq!(folder().run_with(&["check", "snakes-uva", &cases, "--json", "--strict"]).status(1).json()["errors"], 3);

    let squares = "A square\n".repeat(40);
    let seven: String = ["A", "B", "C", "D", "E", "F", "G"].map(|name| format!("{name} 0\n")).concat();
    for (game, input, output) in [
        ("snakes-uva", "1\n1 3 2\n4 30\n4 30\n32 32\n3\n2\n", "Position of player 1 is 32.\n"),
        ("lcr", "2 CCC\n0\n", "Game 1:\nPlayer 1:0\nPlayer 2:3(W)\nCenter:3\n"),
        ("lcr", "3\n0\n", "Game 1:\nPlayer 1:3(*)\nPlayer 2:3\nPlayer 3:3\nCenter:0\n"),
        ("snakes-ccc", "0\n5\n", "You Quit!\n"),
        ("sugoroku", "3 2\n1\n0\n-2\n2\n1\n0 0\n", "1\n"),
        ("sugoroku", "3 1\n0\n5000\n0\n1\n0 0\n", "1\n"),
        ("werewolf-express", "2\n0 1\n1 1\n", "langrenshengli\n"),
        ("monopoly-duel", "1 2000000 1 1\n0\n0\n1 1001\n2 0\n1 1\n", "2000000 2000000\n"),
        ("monopoly-turns", &format!("1\nA 0\n1\n1 2\n{squares}"), "A 3\n"),
        ("monopoly-turns", &format!("7\n{seven}0\n{squares}"), &seven),
    ] {
        assert_eq!(folder().stdin(input).run(&format!("run {game}")).ok(), output);
        assert_has(&folder().stdin(input).run(&format!("run {game} --strict")).refused(), "<stdin>:");
    }
    let spare_throw = folder().stdin("8\n6\n3\n12\n2\n5\n");
    assert!(spare_throw.run("run snakes-ccc").ok().ends_with("square 100\nYou Win!\n"));
    for unclear in ["1\n1 2 1\n4 30\n4 31\n3\n", "1\n1 2 1\n9 20\n4 9\n3\n"] {
        assert_has(&folder().stdin(unclear).run("run snakes-uva").refused(), "a second time");
    }
}

#[test]
fn squares_of_a_grid_are_read_by_name() {
    Form {
        input: "board = { shape = 'grid', rows = 2, columns = 3 }\ninput.fields.moves = { type = 'square', count = 2 }",
        shown: "{s in moves: s.column} {last(moves)}",
        exact: "c1 a2\n",
        output: "3 1 a2",
        loose: &["C1  A2\r\n"],
        bad: &[("c1 d2\n", "1:4", "from a1 to c2"), ("c1 3\n", "1:4", "from a1 to c2")],
    }
    .holds();
}

#[test]
fn distinct_cards_come_as_often_as_the_pack_has_them() {
    Form {
        input: "packs.pack.cards = { guard = 3, priest = 2, king = 1 }\n\
            input.fields.deck = { type = 'card', count = 'count(pack)', distinct = 'value' }",
        shown: "{first(deck)} {count(c in deck: c == 'guard')}",
        exact: "priest guard king guard priest guard\n",
        output: "priest 3",
        loose: &["Priest GUARD king\nguard priest guard"],
        bad: &[
            ("king guard king guard priest guard\n", "1:12", "has `king` a second time"),
            ("priest guard priest guard priest guard\n", "1:27", "has `priest` more often than its pack does"),
        ],
    }
    .holds();
}

#[test]
fn a_prefix_is_a_whole_word_after_which_the_line_may_break() {
    let rules = "params.players = 1\nendings.done.on = 'setup'\noutput.lines.all = '{a} {b}'\n\
        input.fields = { a = { prefix = '-', optional = true }, b = { same_line = true } }";
    for (input, output) in [("- 4 5\n", "4 5\n"), ("-\n4\n5\n", "4 5\n"), ("-4\n", "0 -4\n")] {
        assert_eq!(with_rules(rules).stdin(input).run("run game.toml").ok(), output);
    }
}

/// `xs` has as many items as `count` says. `before` are fields that take the numbers in `start`.
fn counted_by(state: &str, before: &str, start: &str, count: &str) -> Folder {
    let fields = format!("[input.fields]\n{before}\nxs.count = \"{count}\"\nrest.until = 'end of file'");
    game(&format!("{state}\n{fields}"), "{count(xs)}").stdin(format!("{start} 1 2 3 4 5 6 7 8 9"))
}

const DEALT: &str = "camps.good = {}\nroles.seer = { camp = 'good', code = 1, state.n = 4 }\n\
    roles.fool = { camp = 'good', code = 2 }\nstate.player.n = 1";

#[test]
fn a_field_reads_starting_values_that_are_worked_out() {
    let track = "board = { shape = 'track', squares = 9 }\ntiles.pit.at = 's in squares if s.number > k'";
    let roles = "who = { for = 'player in players', into = 'player.role' }";
    for (state, before, start, count, right) in [
        ("state.player.n = 'player.seat'", "", "", "sum(p in players: p.n)", 3),
        ("state.game = { a = 'k + 1', b = 'game.a * 2' }", "k = {}", "2", "game.b", 6),
        ("state.player.n = 'player.seat'", "k = { into = 'players[1].n' }", "5", "sum(p in players: p.n)", 7),
        ("state.player.own = '1..player.seat'", "", "", "if players[1].own == players[2].own { 1 } else { 2 }", 2),
        ("state.pair.n = 'player.seat * 3 - other.seat'", "", "", "players[2].n[players[1]]", 5),
        (track, "k = {}", "6", "count(s in squares if s.tile == 'pit')", 3),
        (DEALT, roles, "2 1", "sum(p in players: p.n)", 5),
        (DEALT, roles, "2 1", "count('good'.living)", 2),
    ] {
        assert_eq!(counted_by(state, before, start, count).run("run game.toml").ok(), format!("{right}\n"), "{state}");
    }
}

#[test]
fn a_field_cannot_read_what_is_not_known_yet() {
    for (state, count, reason) in [
        ("state.game.n = 'random(1..3)'", "game.n", "it depends on chance"),
        ("state.game = { a = 'random(1..3)', n = 'game.a' }", "game.n", "it depends on chance"),
        ("state.game.n = 'count(rest)'", "game.n", "it depends on input that is still to come"),
        (DEALT, "players[1].n", "roles and camps are dealt by chance"),
    ] {
        let folder = counted_by(state, "", "", count);
        let message = folder.run("run game.toml").refused();
        assert_has(&message, &format!("this is not known yet while `input.fields.xs` is read: {reason}"));
        assert_has(&message, "game.toml:");
        folder.run("lint game.toml").status(0);
    }
    let unseated = "state.game.n = 'sum(p in players: p.seat)'\ninput.fields = { xs.count = 'game.n', players = {} }";
    assert_has(&game(unseated, "{xs}").stdin("2").run("run game.toml").refused(), "input that is still to come");
}
