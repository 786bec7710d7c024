//! The strategy that the bounds on best play give, and its choices in words.

use super::Choice;
use super::best::Values;
use super::explore::Explorer;
use super::graph::{Edge, Graph, Label, Node};
use super::model::Model;
use super::numbers::{Fraction, Number};
use super::unseen::is_token;
use super::walker::Walker;
use crate::game::View;
use crate::lang::ir::{Type, Value};
use crate::vm::runtime::{Machine, as_json};

/// Gives each option that may be best an even chance, and the others none.
///
/// That never gives up a win by going round in circles: if all best options stayed inside a circle, it would be worth 0.
pub fn choose_evenly(graph: &mut Graph, values: &Values) {
    let (mut is_best, mut labels) = (Vec::new(), std::collections::HashMap::with_hasher(rustc_hash::FxBuildHasher));
    for node in 0..graph.choosers.len() as Node {
        if graph.choosers[node as usize] == 0 {
            continue;
        }
        is_best.clear();
        is_best.extend(values.best_options(graph, node));
        let count = is_best.iter().filter(|is_best| **is_best).count() as u32;
        for (index, share) in graph.range(node).zip(is_best.iter().map(|is_best| u32::from(*is_best))) {
            let old = graph.edges[index].label;
            graph.edges[index].label = *labels.entry((old, share, count)).or_insert_with(|| {
                let label = &graph.labels[old as usize];
                let exact = label.exact.as_ref().map(|_| Box::new(Fraction::whole(share) / Fraction::whole(count)));
                graph.add_label(Label { chance: (f64::from(share) / f64::from(count)).to_bits(), exact, ..*label })
            });
        }
    }
}

/// One state in which a seat that plays best is asked.
pub struct Decision {
    pub seat: Value,
    pub choice: String,
    pub question: String,
    /// The state that can still make a difference, such as `players[1].score=12`.
    pub state: Vec<String>,
    /// What sets it apart from the seat's other first decisions, such as "card J". Empty where nothing is hidden.
    pub holding: String,
    /// In the order in which they are offered.
    pub options: Vec<Ranked>,
}

pub struct Ranked {
    pub label: String,
    pub choice: Choice,
}

pub struct GraphStrategy {
    pub model: Model,
    pub explorer: Explorer,
    pub values: Values,
}

impl GraphStrategy {
    /// Those nearest to the start come first.
    pub fn decisions(&self) -> impl Iterator<Item = Decision> {
        let (graph, mut walker) = (&self.explorer.graph, Walker::new(&self.model, &self.explorer.layouts.changing));
        let nodes = (0..).zip(&graph.choosers).filter(|(_, chooser)| **chooser != 0);
        nodes.filter_map(move |(node, _)| self.decision(&mut walker, node))
    }

    fn decision(&self, walker: &mut Walker<'_>, node: Node) -> Option<Decision> {
        let (model, graph, layouts) = (&self.model, &self.explorer.graph, &self.explorer.layouts);
        walker.unpack(layouts, graph.keys.get(node));
        let (question, m) = (walker.question()?, &walker.memory.machine);
        let mut view = View::new(&model.executable, m, &question);
        // State that makes no difference is not kept, and a text that shows it may fail.
        let labels = view.labels().unwrap_or_default();
        let option = |(index, edge): (usize, &Edge)| {
            let [low, high] = self.values.interval(edge.to, question.player);
            let label = labels.get(index).cloned().unwrap_or_else(|| format!("option {}", index + 1));
            Ranked {
                label,
                choice: Choice { payoff: low.midpoint(high) + 0.0, chance: graph.chance(edge), is_mixed: false },
            }
        };
        let parts = layouts.of_key(graph.keys.get(node)).parts.iter();
        Some(Decision {
            seat: question.player,
            choice: m.game.choices[question.choice].name.clone(),
            question: view.question().unwrap_or_default(),
            state: parts
                .filter_map(|part| Some(format!("{}={}", model.name(*part, true)?, self.shown(m, *part))))
                .collect(),
            holding: String::new(),
            options: graph.edges(node).iter().enumerate().map(option).collect(),
        })
    }

    fn shown(&self, m: &Machine, part: u32) -> String {
        let of = self.model.homes.get(&part).and_then(|(place, _)| place.variable(&m.game)).map(|own| &own.of);
        match (part.checked_sub(self.model.first_list()).map(Value::from), of) {
            (None, of) => as_json(m, m.state.values[part as usize], of.unwrap_or(&Type::Int)).to_string(),
            (Some(list), _) if self.model.listing.shuffles && m.state.list(list).iter().any(|item| is_token(*item)) => {
                format!("{} unseen", m.state.list(list).len())
            }
            (Some(list), Some(of)) => as_json(m, list, of).to_string(),
            (Some(list), None) => serde_json::json!(m.state.list(list)).to_string(),
        }
    }
}
