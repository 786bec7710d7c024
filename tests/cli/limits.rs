//! Both sides of each limit in docs/limits.md.

use crate::harness::{Folder, assert_has, with_rules};

const ENDS_AT_ONCE: &str = "params.players = 1\nendings.now.on = 'setup'\noutput.lines = {}\n";

#[track_caller]
fn assert_limit(limit: usize, cause: &str, scratch: impl Fn(usize) -> Folder) {
    scratch(limit).run("run game.toml").status(0);
    assert_has(&scratch(limit + 1).run("run game.toml").refused(), cause);
}

fn game(rest: impl AsRef<str>) -> Folder {
    with_rules(&format!("{ENDS_AT_ONCE}{}", rest.as_ref()))
}

fn doing(steps: impl AsRef<str>) -> Folder {
    game(format!("state.game = {{ n = 0, list = [] }}\n[rules.r]\non = 'setup'\ndo = \"{}\"", steps.as_ref()))
}

fn many(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn sizes_of_files() {
    assert_limit(1 << 20, "limit of 1 MiB", |bytes| game("#".repeat(bytes - ENDS_AT_ONCE.len())));
    assert_limit(64 << 20, "limit of 64 MiB", |bytes| game("input.fields.n = {}").stdin(" ".repeat(bytes - 1) + "1"));
}

#[cfg(unix)]
#[test]
fn an_endless_stream_is_refused() {
    use crate::harness::folder;

    assert_has(&folder().run("run estates /dev/zero").refused(), "limit of 64 MiB");
    assert_has(&folder().run("run /dev/zero").refused(), "limit of 1 MiB");
}

#[test]
fn length_of_the_output() {
    assert_limit(512, "limit of 256 MiB", |lines| {
        doing(format!("repeat {lines} {{ print '{}' }}", "x".repeat((1 << 19) - 1)))
    });
}

#[test]
fn depth_and_number_of_files() {
    assert_limit(32, "32 files deep", |depth| {
        let files = (1..depth).fold(with_rules("extends = '1.toml'"), |files, n| {
            files.file(&format!("{n}.toml"), format!("extends = '{}.toml'", n + 1))
        });
        files.file(&format!("{depth}.toml"), ENDS_AT_ONCE)
    });
    assert_limit(256, "256 rule files", |count| {
        let root = game(format!("extends = [{}]", many(count - 1, |n| format!("'{n}.toml',"))));
        (0..count - 1).fold(root, |files, n| files.file(&format!("{n}.toml"), ""))
    });
}

#[test]
fn sizes_of_tables() {
    assert_limit(4000, "4000 entries", |count| game(many(count, |n| format!("rules.r{n}.on = 'setup'\n"))));
    assert_limit(500, "500 kinds of role", |count| game(many(count, |n| format!("roles.r{n} = {{}}\n"))));
    assert_limit(8, "at most 8 values", |count| {
        game(format!("events.e = '{}'", many(count, |n| format!("v{n}: int,")).trim_end_matches(',')))
    });
    assert_limit(78, "effect table", |count| {
        game(
            "board.squares = 1\n".to_owned()
                + &many(count, |n| format!("roles.r{n}.rules.r.on = 'land'\ntiles.t{n}.rules.r.on = 'land'\n")),
        )
    });
}

#[test]
fn nesting_and_size_of_code() {
    assert_limit(199, "nested more than 200", |depth| {
        doing(format!("game.n = {}1{}", "(".repeat(depth), ")".repeat(depth)))
    });
    assert_limit(199, "nested more than 200", |depth| doing(format!("game.n = 1{}", " + 1".repeat(depth))));
    let calls = |body: &'static str| {
        move |depth| {
            game(
                "functions.f0 = 'round'\n".to_owned()
                    + &many(depth, |n| format!("functions.f{} = '{}'\n", n + 1, body.replace('f', &format!("f{n}")))),
            )
        }
    };
    assert_limit(15, "500000 terms", calls("f + f"));
    assert_limit(400, "more than 400 deep", calls("f"));
    let lets = |count| doing(many(count, |n| format!("let v{n} = 0;"))).run("run game.toml");
    lets(4000).status(0);
    assert_has(&lets(4097).refused(), "4096 variables");
}

#[test]
fn size_of_a_graph() {
    assert_limit(1000, "1000 squares", |count| {
        game(format!("board.maps.m.squares = [{}]", many(count, |n| format!("'s{n}',"))))
    });
    assert_limit(8, "8 kinds of path", |count| {
        game("[board.maps.m]\nsquares = ['a']\n".to_owned() + &many(count, |n| format!("paths.p{n} = []\n")))
    });
}

#[test]
fn players_squares_and_state() {
    let seated =
        |state: &'static str| move |count| with_rules(&(ENDS_AT_ONCE.replace("= 1", &format!("= {count}")) + state));
    assert_limit(1_000_000, "from 1 to 1000000", seated(""));
    assert_limit(4471, "20000000 values", seated("state.pair.trust = 0"));
    assert_limit(1_000_000, "<stdin>:1:1", |count| {
        game("input.fields.n = {}\nboard.squares = 'n'").stdin(format!("{count}"))
    });
}

#[test]
fn dice_lists_and_playouts() {
    assert_limit(1000, "from 1 to 1000", |count| game(format!("dice.d = {{ sides = 6, count = {count} }}")));
    assert_limit(1000, "from 0 to 1000", |count| game(format!("dice.d.faces.x = {count}")));
    assert_limit(5_000_000, "5000000 items", |count| doing(format!("game.list = 1..{count}")));
    let forecast = |count| {
        format!(
            "params.players = 1\nendings.soon.on = 'round_start'\ninput = {{}}\nforecast = {{ after = 'setup', playouts = {count} }}"
        )
    };
    assert_limit(1_000_000, "from 1 to 1000000", |count| with_rules(&forecast(count)));
}

#[test]
fn a_huge_count_is_refused_before_anything_is_read() {
    let counted = game("[input.fields]\nn = {}\nitems.count = 'n'").stdin("900000000000\n1");
    assert_has(&counted.run("run game.toml").refused(), "at most 5000000 items");
}

#[test]
fn an_event_inside_itself() {
    assert_limit(200, "inside itself", |depth| {
        game(format!(
            "events.dive = 'n: int'\nrules.start = {{ on = 'setup', do = 'dive({depth})' }}\nrules.dive = {{ on = 'dive', when = 'n > 1', do = 'dive(n - 1)' }}"
        ))
    });
}

#[test]
fn steps_of_a_game_and_the_flag_that_raises_them() {
    let looping = |steps: u64| game(format!("rules.r = {{ on = 'setup', do = 'repeat {steps} {{ }}' }}"));
    looping(99_000_000).run("run game.toml").ok();
    assert_has(&looping(100_000_001).run("run game.toml").refused(), "limit of 100000000 steps");
    looping(19_000_000).run("run game.toml --random").ok();
    assert_has(&looping(20_000_001).run("run game.toml --random").refused(), "limit of 20000000 steps");
    looping(20_000_001).run("run game.toml --random --max-steps 21000000").ok();
}

#[test]
fn steps_of_a_whole_input() {
    let games = |count| {
        game(
            "rules.r = { on = 'setup', do = 'repeat 990 { }' }\ninput.games = { until = 'end of file', fields.n = {} }",
        )
        .stdin("1\n".repeat(count))
    };
    games(10).run("run game.toml --max-steps 1000").ok();
    assert_has(&games(11).run("run game.toml --max-steps 1000").refused(), "limit of 10000 steps");
}

#[test]
fn steps_of_a_whole_forecast() {
    let forecast = |playouts| {
        with_rules(&format!(
            "params.players = 1\ninput = {{}}\nforecast = {{ after = 'setup', playouts = {playouts} }}\n\
        rules.r = {{ on = 'turn', do = 'repeat 900 {{ }}' }}\nendings.soon.on = 'turn'"
        ))
    };
    forecast(10).run("run game.toml --max-steps 1000").status(0);
    assert_has(&forecast(12).run("run game.toml --max-steps 1000").refused(), "playouts together");
}

#[test]
fn a_long_trace_and_many_warnings_are_cut_but_the_game_goes_on() {
    let is_cut = |lines| {
        doing(format!("repeat {lines} {{ say 'x' }}"))
            .run("run game.toml --trace")
            .status(0)
            .stderr
            .contains("trace stops")
    };
    assert!(!is_cut(499_000) && is_cut(500_001));
    let warned = doing("for n in 1..150 { warn '{n}' }").run("run game.toml --json").status(0).json();
    assert_eq!(warned["warnings"].as_array().unwrap().len(), 100);
}

#[test]
fn simulating_a_game_that_never_ends_stops_early() {
    let folder = with_rules("params.players = 1\nrules.r = { on = 'turn', do = 'repeat 1000 { }' }");
    for (games, is_given_up) in [(32, false), (33, true)] {
        let outcome = folder.run(&format!("simulate game.toml --games {games} --json")).status(0);
        assert_eq!(outcome.json()["unfinished"], 32);
        assert_eq!(outcome.stderr.contains("only the first 32 games were played"), is_given_up);
    }
}

#[test]
fn playouts_of_a_search() {
    let with = |playouts: u32| game("").run(&format!("run game.toml --agent search:{playouts}"));
    with(1).ok();
    with(1_000_000).ok();
    for outside in [0, 1_000_001] {
        assert_has(&with(outside).refused(), "1 to 1000000 playouts");
    }
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn size_of_a_saved_game() {
    const SAVED: &str = "saved_game = 1\nseed = '3'\nseats = [1]\nanswers = []\n#";
    let resume = |bytes: usize| {
        game("").file("saved", SAVED.to_owned() + &"x".repeat(bytes - SAVED.len())).run("play game.toml --resume saved")
    };
    resume(256 << 20).ok();
    assert_has(&resume((256 << 20) + 1).refused(), "limit of 256 MiB");
}

#[test]
fn sets_that_subsets_tries() {
    // Even numbers have no odd sum, but that is found out only by trying.
    let searching = |count: usize| doing(format!("game.n = count(subsets((n in 1..{count}: 2), {count} - 1))"));
    searching(20).run("run game.toml").status(0);
    assert_has(&searching(30).run("run game.toml").refused(), "`subsets` tries must be from 0 to 10000000");
}

#[test]
fn grids_routes_pieces_and_cards() {
    assert_limit(1000, "from 1 to 1000", |rows| {
        game(format!("board = {{ shape = 'grid', rows = {rows}, columns = 2 }}"))
    });
    assert_limit(1000, "from 1 to 1000", |columns| {
        game("input.fields.n = {}\nboard = { shape = 'grid', rows = 2, columns = 'n' }").stdin(columns.to_string())
    });
    assert_limit(4, "limit of 1000000", |routes| {
        game(format!("board = {{ squares = 250000, routes = [{}] }}", many(routes, |_| "'1-3',".into())))
    });
    assert_limit(1000, "from 0 to 1000", |all| {
        game(format!("board.squares = 5\npieces = {{ pawn.each = 600, king.each = {} }}", all - 600))
    });
    assert_limit(1000, "from 0 to 1000", |copies| game(format!("packs.pack.cards.ace = {copies}")));
    assert_limit(500, "more than 500", |cards| {
        let names = |count, letter: char| many(count, |n| format!("'{letter}{n}',"));
        game(format!(
            "enums = {{ a = [{}], b = [{}] }}\npacks.pack = {{ of = ['a', 'b'], cards = [{}] }}",
            names(20, 'a'),
            names(24, 'b'),
            names(cards - 480, 'c')
        ))
    });
}
