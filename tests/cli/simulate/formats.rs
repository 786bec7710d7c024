//! `--csv` and `--html`

use super::{COIN, json, number};
use crate::harness::{Folder, assert_has, folder, with_rules};

fn records(csv: &str) -> Vec<csv::StringRecord> {
    csv::Reader::from_reader(csv.as_bytes()).records().map(Result::unwrap).collect()
}

fn with_hostile_names() -> Folder {
    let rules = r#"
        game.title = "</title><script>alert(1)</script>"
        params.players = 2
        rules."<script>" = { on = "turn", say = "hi" }
        rules."=1+1" = { on = "turn", say = "hi" }
        endings."=2+2" = { on = "round_end", winners = "living" }
        camps.all = { code = "@SUM(A1)", title = "\"><img src=x>" }
    "#;
    with_rules(rules).file("=cmd.toml", rules)
}

#[test]
fn csv_has_the_figures_of_json() {
    let arguments = "estates --sweep toll_per_round=5,10 --games 1000";
    let (report, records) = (json(arguments), records(&folder().run(&format!("simulate {arguments} --csv")).ok()));
    let find = |section: &str, name: &str| {
        records.iter().find(|record| record.iter().take(3).eq(["toll_per_round=10", section, name])).unwrap()
    };
    let variant = &report["variants"][1];
    for (section, name, column, expected) in [
        ("seats", "1", 4, &variant["seats"][0]["win_rate"]),
        ("seats", "1", 6, &variant["seats"][0]["ci"][1]),
        ("turns", "mean", 4, &variant["turns"]["mean"]),
        ("turns", "median", 4, &variant["turns"]["median"]),
        ("squares", "3", 3, &variant["squares"][2]["landings"]),
        ("rules", "rules.pay", 3, &variant["rules"]["rules.pay"]),
        ("endings", "last_standing", 3, &variant["endings"]["last_standing"]),
    ] {
        let found: f64 = find(section, name)[column].parse().unwrap();
        assert!((found - number(expected)).abs() < 1e-9, "{section} {name}: {found} is not {expected}");
    }
    assert_eq!(&find("turns", "mean")[8], "true");
}

#[test]
fn names_are_no_formulas_in_csv() {
    let records = records(&with_hostile_names().run("simulate =cmd.toml --games 5 --csv").ok());
    assert!(records.iter().all(|record| &record[0] == "'=cmd.toml" && !record[2].starts_with(['=', '@'])));
    for name in ["=1+1", "<script>", "'=2+2", "'@SUM(A1)"] {
        assert!(records.iter().any(|record| record[2].contains(name)), "{name} is not in {records:?}");
    }
}

#[test]
fn names_stay_text_in_the_page() {
    for more in ["", "--vs =cmd.toml", "--sweep players=2,3"] {
        let folder = with_hostile_names();
        folder.run(&format!("simulate game.toml --games 5 --html page.html {more}")).ok();
        let page = folder.read("page.html");
        assert_has(&page, "&lt;script&gt;");
        assert_has(&page, "=1+1");
        assert!(!page.contains("<script") && !page.contains("<img"), "{page}");
    }
}

#[test]
fn the_page_has_the_sweep_and_the_board_and_fetches_nothing() {
    let folder = folder();
    folder.run("simulate estates --sweep fine=0,50,200 --games 300 --html page.html").ok();
    let page = folder.read("page.html");
    assert_has(&page, r#"aria-label="Mean length in turns by fine""#);
    assert!(!page.contains(">-0"));
    assert_eq!(page.matches(r#"style="--heat:"#).count(), 3 * 64);
    assert!(["http:", "https:", "src=", "href=", "url(", "NaN"].iter().all(|word| !page.contains(word)));
}

#[test]
fn the_page_replaces_a_file_only_with_force() {
    let folder = with_rules(COIN).file("page.html", "mine");
    assert_has(&folder.run("simulate game.toml --games 1000000000000 --html page.html").refused(), "`--force`");
    assert_eq!(folder.read("page.html"), "mine");
    assert_has(&folder.run("simulate game.toml --games 1000000000000 --html no/page.html").refused(), "no folder no");
    folder.run("simulate game.toml --html page.html --force").ok();
    assert!(folder.read("page.html").starts_with("<!doctype html>"));
}

#[test]
fn a_sweep_over_names_is_drawn_as_labelled_bars() {
    let names = Vec::from_iter((1..=10).map(|number| format!("a_long_name_{number}")));
    let rules = format!(
        "enums.kind = {names:?}\nmeasures.first = \"sort == 'a_long_name_1'\"\n{}",
        COIN.replace("edge = 50", "edge = 50\nsort = 'a_long_name_1'")
    );
    let folder = with_rules(&rules);
    folder.run(&format!("simulate game.toml --games 20 --sweep sort={} --html page.html", names.join(","))).status(0);
    let page = folder.read("page.html");
    assert!(!page.contains("<polyline"));
    for name in names {
        // For each seat, the length and the measure.
        assert_eq!(page.matches(&format!(r#"<span class="label">{name}</span>"#)).count(), 4);
    }
}
