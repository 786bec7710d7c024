//! The strategy of best play, for a spreadsheet.

use crate::solve::Decision;
use crate::study::report::csv::inert;

/// A line for each option of these decisions, which are numbered from `first`. The first of all has the heading.
pub fn policy(first: usize, decisions: &[Decision]) -> Result<Vec<u8>, csv::Error> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    if first == 1 {
        writer.write_record(["decision", "seat", "choice", "question", "state", "option", "payoff", "chance"])?;
    }
    for (number, decision) in (first..).zip(decisions) {
        let [choice, question, state] =
            [&decision.choice, &decision.question, &decision.state.join(" ")].map(|text| inert(text));
        for option in &decision.options {
            let label = inert(&option.label);
            writer.serialize((
                number,
                decision.seat,
                &choice,
                &question,
                &state,
                label,
                option.choice.payoff,
                option.choice.chance,
            ))?;
        }
    }
    Ok(writer.into_inner().map_err(|error| error.into_error())?)
}
