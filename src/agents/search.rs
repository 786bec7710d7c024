//! Monte Carlo tree search, for any number of players, with chance and secrets.
//!
//! Each playout starts in one of the worlds that the seat may be in. A node of the tree stands for what one player has
//! seen and answered, so no player in a playout uses what they couldn't know.

use super::Mishaps;
use super::allowance::Allowance;
use super::node_keys::NodeKeys;
use super::tree::{NodeId, Tree};
use crate::game::{Playout, Playouts, Seat, Session, payoff};
use crate::lang::ir::{EndingId, Policy, Value};
use crate::vm::flat::Cause;
use crate::vm::native::Reply;
use crate::vm::runtime::{Chance, Executable, Machine, Pause, Question, Stream};

/// Where there is a usual answer, it is better than trying everything, until a question has come up this often.
const TRIES_AS_USUAL: u32 = 12;
/// So that of two options that pay the same, the one that ends the game is chosen.
const TIE_BREAK: f64 = 1e-6;
/// Its multiples spread evenly between whole numbers, however many are taken.
const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

pub struct Search<'a> {
    executable: &'a Executable,
    tree: Tree,
    keys: NodeKeys<'a>,
    /// Each question of the present playout that is in the tree: its node, the answer and the player.
    path: Vec<(NodeId, usize, Value)>,
    /// By seat: the lowest and the highest that an ending has paid.
    paid: Vec<Option<(Value, Value)>>,
    stream: Stream,
}

/// How much a search may do.
#[derive(Clone, Copy)]
pub struct Effort {
    pub playouts: u32,
    /// Some playouts may run to the game's own limit, to see whether they end.
    pub is_patient: bool,
}

pub struct Ranking {
    /// Those that were tried, best first.
    pub options: Vec<Ranked>,
    pub mishaps: Mishaps,
}

pub struct Ranked {
    pub index: usize,
    pub playouts: u32,
    pub mean: f64,
}

impl<'a> Search<'a> {
    pub fn new(seat: &Seat<'a>, stream: Stream) -> Self {
        let executable = seat.rules();
        let keys = NodeKeys::new(executable);
        Self { executable, tree: Tree::default(), keys, path: Vec::new(), paid: Vec::new(), stream }
    }

    /// Each world waits at the seat's question, and comes with its weight. There is at least one.
    pub fn rank(
        mut self,
        seat: &Seat<'_>,
        mut worlds: Vec<(Session, f64)>,
        playouts: &Playouts,
        effort: Effort,
    ) -> Ranking {
        let (player, mut mishaps) = (seat.number(), Mishaps::default());
        let Some(root) = self.tree.node(0, seat.options()) else { return Ranking { options: Vec::new(), mishaps } };
        let mut total = 0.0;
        for (world, weight) in &mut worlds {
            playouts.ready(world);
            total += *weight;
            *weight = total;
        }
        let mut allowance = Allowance::new(seat.step_limit(), seat.options(), effort.playouts);
        if !effort.is_patient {
            allowance.lose_patience();
        }
        let mut session = worlds[0].0.clone();
        let (seed, first_world) = (self.stream.branch(1).0, self.stream.branch(2).fraction());
        self.paid = vec![None; session.machine.agents.len()];
        for played in 0..effort.playouts {
            if allowance.is_spent() && played as usize >= seat.options() {
                break;
            }
            let option = self.select(root, player);
            // Every option meets the same worlds and luck, in the same order, so that less of a difference is noise.
            let tries = self.tree.arms(root)[option].tries;
            let place = (first_world + f64::from(tries) * GOLDEN_RATIO).fract() * total;
            let world = &worlds[worlds.partition_point(|(_, up_to)| *up_to <= place).min(worlds.len() - 1)].0;
            let luck = Chance::new(seed, tries.into());
            let playout = Playout { world, answer: option as u64, luck, steps: allowance.limit(option) };
            self.path.clear();
            self.path.push((root, option, player));
            let ending = playouts.play(&playout, &mut session, |m, pause| self.reply(m, pause));
            match &ending {
                Err(fault) if fault.cause == Cause::Steps => allowance.note_cut_off(option),
                _ => allowance.note_end(session.machine.steps_used()),
            }
            mishaps.count_playout();
            if let Err(fault) = &ending {
                mishaps.count(&session.machine, fault);
            }
            self.learn(&session.machine, ending.ok());
        }
        Ranking { options: self.best_first(root, player), mishaps }
    }

    /// What a playout without an ending pays: 0, but the worst of the endings where all of them pay less, unless another
    /// seat wins just what this one loses.
    fn unfinished_pays(&self, player: Value) -> f64 {
        match self.paid[player as usize] {
            Some((worst, best))
                if best < 0 && !self.paid.contains(&Some((best.saturating_neg(), worst.saturating_neg()))) =>
            {
                worst as f64
            }
            _ => 0.0,
        }
    }

    fn select(&mut self, node: NodeId, player: Value) -> usize {
        self.tree.select(node, self.unfinished_pays(player) - TIE_BREAK, &mut self.stream)
    }

    fn learn(&mut self, m: &Machine, ending: Option<EndingId>) {
        for (node, option, player) in self.path.drain(..) {
            let paid = ending.map(|ending| payoff(m, self.executable, ending, player));
            if let Some(paid) = paid {
                let (worst, best) = self.paid[player as usize].get_or_insert((paid, paid));
                (*worst, *best) = (paid.min(*worst), paid.max(*best));
            }
            self.tree.learn(node, option, paid.map(|paid| paid as f64));
        }
    }

    fn best_first(&mut self, root: NodeId, player: Value) -> Vec<Ranked> {
        let (arms, unfinished) = (self.tree.arms(root), self.unfinished_pays(player));
        let mut tried = Vec::from_iter((0..arms.len()).filter(|index| arms[*index].tries > 0));
        let first = self.stream.below(tried.len() as u64) as usize;
        tried.rotate_left(first);
        let worth = |index: usize| arms[index].mean(unfinished - TIE_BREAK);
        tried.sort_by(|a, b| arms[*b].tries.cmp(&arms[*a].tries).then(worth(*b).total_cmp(&worth(*a))));
        let ranked = |index: usize| Ranked { index, playouts: arms[index].tries, mean: arms[index].mean(unfinished) };
        tried.into_iter().map(ranked).collect()
    }

    fn reply(&mut self, m: &mut Machine, pause: &Pause) -> Reply {
        match pause {
            Pause::Policy(choice, _) => {
                // A decision lists its options only for an agent.
                let is_called = self.executable.game().choices[*choice].called().is_some();
                let policy = if is_called { Policy::Usual } else { Policy::Random };
                Reply { answer: policy.code() as u64, is_last: false }
            }
            Pause::Ask(question) => {
                let (answer, is_new) = self.step_down(m, question);
                Reply { answer: answer as u64, is_last: is_new }
            }
            Pause::Draw(_) | Pause::Shown => Reply { answer: m.own_answer(pause), is_last: false },
        }
    }

    /// Answers a question in the tree, and says whether the playout leaves the tree there.
    fn step_down(&mut self, m: &mut Machine, question: &Question) -> (usize, bool) {
        let (options, proposed) = (question.count(m), question.proposed as usize);
        if options < 2 {
            return (0, false);
        }
        let last = self.path.iter().rfind(|(.., player)| *player == question.player);
        let key = self.keys.of(m, question, last.map(|(node, option, _)| (*node, *option)));
        let Some(node) = self.tree.node(key, options) else { return (proposed, true) };
        let has_usual = m.game.choices[question.choice].has_usual();
        let is_new = self.tree.tries(node) < if has_usual { TRIES_AS_USUAL } else { 1 };
        let option = if is_new { proposed } else { self.select(node, question.player) };
        self.path.push((node, option, question.player));
        (option, is_new)
    }
}
