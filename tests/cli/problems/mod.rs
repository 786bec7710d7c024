//! Two hard judge problems, each with a solution of its own and ten mistakes in that.

mod minions;
mod pigs;

use crate::harness::{Folder, read, with_rules};

/// Each input with its answer.
fn generate(problem: &str, flags: &str) -> Vec<(String, String)> {
    let folder: Folder = with_rules(&read(&format!("tests/problems/{problem}.toml")));
    let written = folder.run(&format!("generate game.toml cases --json {flags}")).status(0).json();
    let text = |case: &serde_json::Value, key: &str| folder.read(case[key].as_str().unwrap());
    written["cases"].as_array().unwrap().iter().map(|case| (text(case, "input"), text(case, "answer"))).collect()
}

/// The mistakes that pass every case, as the right solution must.
fn missed<M: Copy>(
    cases: &[(String, String)],
    mistakes: [M; 10],
    solve: impl Fn(&str, Option<M>) -> Option<String>,
) -> Vec<M> {
    let passes = |mistake| cases.iter().all(|(input, answer)| solve(input, mistake).as_ref() == Some(answer));
    assert!(passes(None));
    mistakes.into_iter().filter(|mistake| passes(Some(*mistake))).collect()
}

fn missed_of_pigs(flags: &str) -> Vec<pigs::Mistake> {
    missed(&generate("pigs", flags), pigs::MISTAKES, |input, mistake| Some(pigs::solve(input, mistake)))
}

fn missed_of_minions(flags: &str) -> Vec<minions::Mistake> {
    missed(&generate("minions", flags), minions::MISTAKES, minions::solve)
}

#[test]
fn random_cases_agree_with_the_solutions_and_miss_mistakes() {
    assert!(missed_of_pigs("--count 40").len() > 1);
    assert!(missed_of_minions("--count 40").len() > 1);
}

#[test]
#[ignore = "takes minutes; run it with --release"]
fn at_full_budget_strong_cases_catch_nine_mistakes_in_ten() {
    let flags = "--strong --count 40";
    let (of_pigs, of_minions) = (missed_of_pigs(flags), missed_of_minions(flags));
    assert!(of_pigs.len() <= 1 && of_minions.len() <= 1, "{of_pigs:?} {of_minions:?}");
}
