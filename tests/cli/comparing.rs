//! How `check` compares an output with its answer.

use crate::harness::{Outcome, assert_has, folder};

/// Compares `output` with `answer`, with the game printing the one and a file holding the other.
fn compare(answer: &str, output: &str, options: &str) -> Outcome {
    let rules = format!(
        "format = 1\nparams.players = 1\ninput.fields.n = {{}}\n\
         endings.over = {{ on = 'round_end', when = 'true' }}\noutput.lines.all = '{output}'"
    );
    folder()
        .file("game.toml", rules)
        .file("1.in", "1")
        .file("1.ans", answer)
        .run(&format!("check game.toml 1.in {options}"))
}

#[test]
fn only_ascii_white_space_is_space() {
    for how in ["--compare lines", "--compare tokens"] {
        compare("a b \t\x0b\x0c\r\n\n", "a b", how).status(0);
        for space in ['\u{3000}', '\u{a0}', '\u{85}', '\u{2028}'] {
            let shown = space.escape_unicode().to_string();
            assert_has(&compare(&format!("a b{space}\n"), "a b", how).status(1).stdout, &shown);
            assert_has(&compare(&format!("a b\n{space}\n"), "a b", how).status(1).stdout, &shown);
            assert_has(&compare(&format!("a{space}b\n"), "a b", how).status(1).stdout, &shown);
        }
        assert_has(&compare("a b", "a b\u{3000}", how).status(1).stdout, r"b\u{3000}");
    }
}

#[test]
fn a_tolerance_is_an_absolute_or_a_relative_error() {
    for (answer, output, status) in [
        ("0.5", "0.501", 0),
        ("0.5", "0.5011", 1),
        ("0.5", "0.499", 0),
        ("0.5", "5e-1", 0),
        ("0.5", ".5", 0),
        ("0.5", "-0.5", 1),
        ("0", "-0.000", 0),
        ("2000", "2002", 0),
        ("2000", "2003", 1),
        ("-2000", "-2002", 0),
        ("won 33.33% of 3", "won 33.333% of 3.0", 0),
        ("Cash=0.25, done", "Cash=0.2501, done", 0),
        ("Cash=0.25,", "Cost=0.25,", 1),
        ("0.25%", "0.25", 1),
        ("12:05", "12:5", 1),
        ("1", "nan", 1),
        ("1e999", "2e999", 1),
        ("1 2", "1", 1),
        ("1", "1 2", 1),
    ] {
        for how in ["lines", "tokens"] {
            let outcome = compare(answer, output, &format!("--tolerance 1e-3 --compare {how}"));
            assert_eq!(outcome.status, Some(status), "{answer} and {output} as {how}: {outcome:?}");
        }
    }
    compare("0.5", "0.50", "").status(1);
    compare("0.5  1", "0.50 1", "--tolerance 0").status(1);
    compare("0.5  1", "0.50 1", "--tolerance 0 --compare tokens").status(0);
}

#[test]
fn a_tolerance_that_means_nothing_is_refused() {
    for options in ["--tolerance=-1", "--tolerance nan", "--tolerance inf", "--tolerance 0.1 --compare exact"] {
        assert_has(&compare("1", "1", options).refused(), "--tolerance");
    }
}

#[cfg(unix)]
#[test]
fn a_nul_in_a_programs_output_shows_in_the_difference() {
    let folder = crate::check::with_files(&[("1.in", "1")]);
    for (how, shown) in [("lines", r"n is 1\0"), ("tokens", r"1\0"), ("exact", r"n is 1\0\n")] {
        let arguments = ["check", "game.toml", "1.in", "--json", "--compare", how, "--program", r"printf 'n is 1\0\n'"];
        assert_eq!(folder.run_with(&arguments).status(1).json()["cases"][0]["differences"][0]["found"], shown);
    }
}
