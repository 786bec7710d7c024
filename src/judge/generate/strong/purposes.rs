//! Says what each case of a finished set is there for.

use std::collections::HashMap;

use super::Found;
use super::suite::{Candidate, Goal, Suite};
use crate::judge::coverage::Examiner;
use crate::judge::generate::Example;
use crate::lang::diagnostics::plural;

pub fn explain<'a>(examiner: &'a Examiner<'a>, mut suite: Suite) -> Found<'a> {
    suite.cases.sort_by_key(|case| (case.is_large, case.cost));
    let mut first_to_meet = HashMap::new();
    for (index, case) in suite.cases.iter().enumerate() {
        for goal in &case.met {
            first_to_meet.entry(*goal).or_insert(index);
        }
    }
    let specimens: Vec<_> = suite.cases.iter().map(|case| &case.specimen).collect();
    let coverage = examiner.measure(&specimens, |mutant| first_to_meet.get(&Goal::Catch(mutant)).copied(), || ());
    let explained = |case: &Candidate| {
        let example = Example { input: case.specimen.input.text.clone(), answer: case.specimen.answer.clone() };
        (example, purposes(examiner, &suite, case))
    };
    Found { cases: suite.cases.iter().map(explained).collect(), coverage }
}

/// What the fewest other cases are known to do.
fn purposes(examiner: &Examiner<'_>, suite: &Suite, case: &Candidate) -> Vec<String> {
    let mut purposes = Vec::new();
    if case.is_large {
        purposes.push(format!("is large, with {}", plural(case.specimen.input.text.len(), "byte")));
    }
    let (mut mutants, mut others) = (Vec::new(), 0);
    for goal in &case.met {
        match (*goal, suite.record(*goal).cases) {
            (Goal::Touch(bound), 1) => {
                let (field, bound) = examiner.bounds[bound];
                purposes.push(format!("touches {}", examiner.describe_bound(field, bound)));
            }
            (Goal::Reach(part), 1) => purposes.push(format!("reaches {}", examiner.catalogue.parts[part].name)),
            (Goal::Catch(mutant), cases @ ..=Goal::ENOUGH) => mutants.push((cases, mutant)),
            (goal, cases) => others += usize::from(goal.worth(cases - 1) > 0),
        }
    }
    if let Some((_, rarest)) = mutants.iter().min() {
        let summary = examiner.catalogue.mutants[*rarest].summary(&examiner.set.sources);
        purposes.push(match mutants.len() {
            1 => format!("catches {summary}"),
            count => format!("catches {count} mutants that few others do, such as {summary}"),
        });
    }
    if purposes.is_empty() {
        purposes.push(format!("has {} that few others have", plural(others, "situation")));
    }
    purposes
}
