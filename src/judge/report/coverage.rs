//! What a set of cases leaves untested, as text and JSON.

use serde_json::{Value, json};

use crate::author::mutants::{Mutant, survivors_text};
use crate::judge::coverage::{Coverage, Examiner, Fate};
use crate::lang::diagnostics::{Span, plural, printable};
use crate::lang::ir::{Bound, Field};

/// The text lists no more of what is unreached than this.
const UNREACHED_SHOWN: usize = 30;

impl Examiner<'_> {
    /// "the `max` of `m`, 64"
    pub fn describe_bound(&self, field: &Field, bound: Bound) -> String {
        let fixed = bound.of(field).and_then(|formula| self.loaded.game().formulas[formula].expr.constant());
        let is_a_length = matches!(bound, Bound::MinCount | Bound::MaxCount);
        let spell = |value: i64| if is_a_length { value.to_string() } else { field.look.numeral.spell(value.into()) };
        format!(
            "the `{}` of `{}`{}",
            bound.key(),
            field.name,
            fixed.map(|value| format!(", {}", spell(value))).unwrap_or_default()
        )
    }
}

impl Coverage<'_> {
    fn survivors(&self) -> Vec<&Mutant> {
        let all = self.examiner.catalogue.mutants.iter().zip(&self.fates);
        all.filter(|(_, fate)| **fate == Fate::Survives).map(|(mutant, _)| mutant).collect()
    }

    fn caught(&self) -> usize {
        self.fates.iter().filter(|fate| matches!(fate, Fate::Caught(_))).count()
    }

    /// What is unreached and what is untouched, each with its place.
    fn gaps(&self) -> [Vec<(String, String)>; 2] {
        let game = self.examiner.loaded.game();
        let place = |span: Span| game.sources.place(span).map(|place| place.to_string()).unwrap_or_default();
        let bound = |(field, bound): &(&Field, Bound)| {
            (place(game.sites[field.site].span), self.examiner.describe_bound(field, *bound))
        };
        [
            self.unreached.iter().map(|part| (place(part.span), part.name.clone())).collect(),
            self.untouched.iter().map(bound).collect(),
        ]
    }

    pub fn text(&self) -> String {
        let ([unreached, untouched], survivors) = (self.gaps(), self.survivors());
        let line = |label: &str, (place, what): &(String, String)| format!("{label}  {place}: {}\n", printable(what));
        let mut text: String = unreached.iter().take(UNREACHED_SHOWN).map(|gap| line("unreached", gap)).collect();
        if unreached.len() > UNREACHED_SHOWN {
            text += &format!("           and {} more, which `--json` lists\n", unreached.len() - UNREACHED_SHOWN);
        }
        text.extend(untouched.iter().map(|gap| line("untouched", gap)));
        text += &survivors_text(&survivors, &self.examiner.set.sources);
        text + &format!(
            "coverage: {} of {} caught, {} unreached, {} untouched\n",
            self.caught(),
            plural(self.caught() + survivors.len(), "mutant"),
            plural(unreached.len(), "place"),
            plural(untouched.len(), "bound")
        )
    }

    pub fn json(&self) -> Value {
        let as_json = |gaps: Vec<(String, String)>| {
            Vec::from_iter(gaps.iter().map(|(place, what)| json!({ "place": place, "what": what })))
        };
        let [unreached, untouched] = self.gaps().map(as_json);
        let survivors: Vec<_> = self.survivors().iter().map(|mutant| mutant.json(&self.examiner.set.sources)).collect();
        json!({
            "mutants": self.caught() + survivors.len(), "caught": self.caught(), "survivors": survivors,
            "unreached": unreached, "untouched": untouched,
        })
    }
}
