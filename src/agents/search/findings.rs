//! What searches have found about the options of their question, and the order that follows from it.

use std::cmp::Ordering;

use super::Memory;
use super::payoffs::TIE_BREAK;
use super::tree::NodeId;
use crate::agents::Mishaps;
use crate::lang::ir::Value;
use crate::vm::runtime::Stream;

/// To beat the usual option, another must lead it in all by this many times the variance of one comparison, with payoffs
/// scaled to 0..1. That is the break-even point if other options are worse by 0.05 on average, give or take as much.
const LEAD_IN_VARIANCES: f64 = 20.0;
/// That of two games which are each won by the toss of a coin. It counts as one more comparison, so a few prove little.
const VARIANCE_AT_FIRST: f64 = 0.5;

pub struct Ranking {
    /// Those that were tried, best first.
    pub options: Vec<Ranked>,
    pub mishaps: Mishaps,
}

pub struct Ranked {
    pub index: usize,
    pub playouts: u64,
    /// If it is proved, what it pays with best play.
    pub mean: f64,
    pub is_proved: bool,
}

pub struct Findings {
    pub options: Vec<Finding>,
    pub mishaps: Mishaps,
}

#[derive(Clone, Copy, Default)]
pub struct Finding {
    index: usize,
    tries: u64,
    total: f64,
    /// The estimate, times the tries.
    estimates: f64,
    has_ended: bool,
    proved: Option<Proved>,
    lead: Lead,
}

#[derive(Clone, Copy)]
struct Proved {
    pays: Value,
    /// No ending pays more, or less.
    is_win: bool,
    is_loss: bool,
}

/// How much more an option has paid than the usual one, in playouts with the same worlds and luck.
#[derive(Clone, Copy, Default)]
struct Lead {
    comparisons: f64,
    sum: f64,
    squares: f64,
}

impl Lead {
    fn add(&mut self, other: Self) {
        self.comparisons += other.comparisons;
        self.sum += other.sum;
        self.squares += other.squares;
    }

    fn is_convincing(self) -> bool {
        let spread = self.squares - self.sum * self.sum / self.comparisons.max(1.0);
        self.sum > LEAD_IN_VARIANCES * (spread + VARIANCE_AT_FIRST) / (self.comparisons + 1.0)
    }
}

impl Finding {
    /// `paid` has the payoffs of each option's playouts, in order.
    pub fn of(memory: &Memory, index: usize, paid: &[Vec<Option<Value>>], usual: Option<usize>) -> Self {
        let Memory { tree, payoffs, .. } = memory;
        let (player, arms) = (tree.node(NodeId::ROOT).player, tree.arms(NodeId::ROOT));
        let (arm, unfinished) = (&arms[index], payoffs.unfinished(player));
        let proved_pay = |option: usize| arms[option].proof.map(|proof| tree.proofs.pays(proof, player));
        let mut lead = Lead::default();
        if let Some(usual) = usual {
            let worth = |paid: Option<Value>| paid.map_or(unfinished - TIE_BREAK, |paid| paid as f64);
            for (turn, own) in paid[index].iter().enumerate() {
                let Some(usual) = proved_pay(usual).map(Some).or(paid[usual].get(turn).copied()) else { break };
                let more = (worth(*own) - worth(usual)) / payoffs.span();
                lead.add(Lead { comparisons: 1.0, sum: more, squares: more * more });
            }
        }
        let proved = |pays: Value| Proved {
            pays,
            is_win: payoffs.bounds.is_some_and(|(_, most)| pays == most),
            is_loss: payoffs.bounds.is_some_and(|(least, _)| pays == least),
        };
        Self {
            index,
            tries: arm.tries.into(),
            total: arm.total(unfinished),
            estimates: f64::from(arm.tries) * tree.estimate_at_root(index, payoffs),
            has_ended: arm.has_ended(),
            proved: proved_pay(index).map(proved),
            lead,
        }
    }

    fn add(&mut self, other: &Self) {
        self.tries += other.tries;
        self.total += other.total;
        self.estimates += other.estimates;
        self.has_ended |= other.has_ended;
        self.proved = self.proved.or(other.proved);
        self.lead.add(other.lead);
    }

    fn mean(&self) -> f64 {
        self.proved.map_or(self.total / self.tries as f64, |proved| proved.pays as f64)
    }

    fn is_win(&self) -> bool {
        self.proved.is_some_and(|proved| proved.is_win)
    }

    fn is_loss(&self) -> bool {
        self.proved.is_some_and(|proved| proved.is_loss)
    }

    /// Of two that are both proved or both not. The win with the shortest proof comes first, so that the game gets on.
    fn order(&self, other: &Self) -> Ordering {
        let by_tries = other.tries.cmp(&self.tries);
        match (self.proved, other.proved) {
            (Some(own), Some(others)) => {
                others.pays.cmp(&own.pays).then(if own.is_win { by_tries.reverse() } else { by_tries })
            }
            _ => by_tries.then(other.estimates.total_cmp(&self.estimates)),
        }
    }

    /// `is_ahead` says that it would come first if neither were the usual one.
    fn beats(&self, usual: &Self, is_ahead: bool) -> bool {
        if self.proved.is_some() {
            is_ahead && (self.is_win() || self.mean() > usual.mean() || !usual.has_ended)
        } else if usual.has_ended {
            self.lead.is_convincing()
        } else {
            self.has_ended && self.mean() >= usual.mean()
        }
    }
}

impl Findings {
    /// There is one for each thread. Chance decides among equals.
    pub fn rank(all: Vec<Self>, usual: Option<usize>, mut stream: Stream) -> Ranking {
        let (mut options, mut mishaps) = (Vec::new(), Mishaps::default());
        for findings in all {
            options.iter_mut().zip(&findings.options).for_each(|(sum, more)| Finding::add(sum, more));
            if options.is_empty() {
                options = findings.options;
            }
            mishaps.add(findings.mishaps);
        }
        options.retain(|option| option.tries > 0);
        let first = stream.below(options.len() as u64) as usize;
        let first = options.iter().position(|option| Some(option.index) == usual).unwrap_or(first);
        options.rotate_left(first);
        let mut options = best_first(options);
        if let Some(place) = options.iter().position(|option| Some(option.index) == usual && !option.is_loss()) {
            let usual = options.remove(place);
            let (ahead, behind): (Vec<_>, _) = options
                .into_iter()
                .enumerate()
                .partition(|(own_place, option)| option.beats(&usual, *own_place < place));
            options = ahead.into_iter().chain([(place, usual)]).chain(behind).map(|(_, option)| option).collect();
        }
        let ranked = |option: Finding| Ranked {
            index: option.index,
            playouts: option.tries,
            mean: option.mean(),
            is_proved: option.proved.is_some(),
        };
        Ranking { options: options.into_iter().map(ranked).collect(), mishaps }
    }
}

/// The most tried come first, and each that is proved before the first that pays no more.
fn best_first(options: Vec<Finding>) -> Vec<Finding> {
    let (mut proved, mut ranked): (Vec<_>, Vec<_>) = options.into_iter().partition(|option| option.proved.is_some());
    proved.sort_by(Finding::order);
    ranked.sort_by(Finding::order);
    let mut open = std::mem::take(&mut ranked).into_iter().peekable();
    for certain in proved {
        ranked
            .extend(std::iter::from_fn(|| open.next_if(|option| certain.is_loss() || option.mean() > certain.mean())));
        ranked.push(certain);
    }
    ranked.extend(open);
    ranked
}
