//! Monte Carlo tree search, for any number of players, with chance and secrets.
//!
//! Each playout starts from a copy of the game in which all that the seat cannot see is dealt afresh. A node of the
//! tree stands for what one player has seen and answered, so no player in a playout uses what they couldn't know.

use super::Mishaps;
use super::allowance::Allowance;
use super::sight::{Part, parts};
use super::tree::{NodeId, Tree};
use crate::game::{Moment, Playout, Playouts, Rewind, RoundSoFar, Stop, payoff};
use crate::lang::ir::{ChoiceId, EndingId, Policy, Slot, Value};
use crate::vm::flat::{Cause, Cell};
use crate::vm::native::Reply;
use crate::vm::runtime::{Audience, Chance, Executable, Fallible, Machine, Pause, Pauses, Question, State, Stream};

const AT_CHOICES: Pauses = Pauses { choices: true, ..Pauses::NEVER };
/// Where there is a usual answer, it is better than trying everything, until a question has come up this often.
const TRIES_AS_USUAL: u32 = 12;
/// So that of two options that pay the same, the one that ends the game is chosen.
const TIE_BREAK: f64 = 1e-6;

pub struct Search<'a> {
    executable: &'a Executable,
    playouts: &'a Playouts,
    parts: Vec<Part<'a>>,
    tree: Tree,
    /// Each question of the present playout that is in the tree: its node, the answer and the player.
    path: Vec<(NodeId, usize, Value)>,
    /// The steps that the present playout may take.
    limit: u64,
    is_patient: bool,
    /// By seat: the lowest and the highest that an ending has paid.
    paid: Vec<Option<(Value, Value)>>,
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

fn mixed(key: u64, value: Value) -> u64 {
    (key.rotate_left(23) ^ value as u64).wrapping_mul(Stream::STRIDE)
}

/// Four at a time, because each `mixed` must wait for the last.
fn all_mixed(key: u64, values: &[Value]) -> u64 {
    const FACTORS: [u64; 4] = [1, Stream::STRIDE, Stream::MIXING[0].1, Stream::MIXING[1].1];
    let (fours, rest) = values.as_chunks::<4>();
    let joined = |four: &[Value; 4]| {
        four.iter()
            .zip(FACTORS)
            .fold(0, |sum: Value, (value, factor)| sum.wrapping_add(value.wrapping_mul(factor as Value)))
    };
    fours.iter().map(joined).chain(rest.iter().copied()).fold(key, mixed)
}

impl<'a> Search<'a> {
    pub fn new(playouts: &'a Playouts) -> Self {
        let executable = playouts.executable();
        let mut parts = parts(&executable.program);
        parts.retain(|part| !part.is_unused(&executable.program));
        Self {
            executable,
            playouts,
            parts,
            tree: Tree::default(),
            path: Vec::new(),
            limit: 0,
            is_patient: true,
            paid: Vec::new(),
        }
    }

    /// Without patience, no playout runs to the game's own limit to see whether it ends.
    pub fn with_patience(self, is_patient: bool) -> Self {
        Self { is_patient, ..self }
    }

    /// It depends only on `stream` and on what the player sees.
    pub fn rank(mut self, moment: &Moment<'_>, playouts: u32, mut stream: Stream) -> Ranking {
        let player = moment.question.player;
        let rewind = moment.rewind.filter(|rewind| rewind.answers.iter().any(|answer| answer.player != player));
        let mut m = moment.machine.copy_for(Audience::Nobody);
        let mut round = moment.round.filter(|_| rewind.is_none() && self.playouts.can_be_guided()).cloned();
        rewind.into_iter().for_each(|rewind| m.state.copy_from(&rewind.state));
        round.iter().for_each(|round| round.go_back(&mut m));
        m.drop_scripts();
        m.fill_unused_rows();
        round.iter_mut().for_each(|round| round.state.copy_from(&m.state));
        let (start, seed) = (m.state.clone(), stream.branch(1).0);

        let mut mishaps = Mishaps::default();
        let Some(root) = self.tree.node(0, moment.count()) else { return Ranking { options: Vec::new(), mishaps } };
        let mut allowance = Allowance::new(moment.machine.step_limit, moment.count(), playouts);
        if !self.is_patient {
            allowance.lose_patience();
        }
        self.paid = vec![None; m.agents.len()];
        for played in 0..playouts {
            if allowance.is_spent() && played as usize >= moment.count() {
                break;
            }
            let option = self.select(root, player, &mut stream);
            // Every option meets the same luck, in the same order, so that less of a difference between them is noise.
            let luck = Chance::new(seed, self.tree.arms(root)[option].tries.into());
            self.path.clear();
            self.path.push((root, option, player));
            self.limit = allowance.limit(option);
            let outcome = match &round {
                Some(round) => self.play_natively(&mut m, round, &luck, &mut stream).map(Some),
                None => {
                    m.state.copy_from(&start);
                    self.play_out(&mut m, moment, rewind, &luck, &mut stream)
                }
            };
            match &outcome {
                Err(fault) if fault.cause == Cause::Steps => allowance.note_cut_off(option),
                _ => allowance.note_end(m.steps_used()),
            }
            mishaps.count_playout();
            if let Err(fault) = &outcome {
                mishaps.count(&m, fault);
            }
            self.learn(&m, outcome.unwrap_or(None));
        }
        Ranking { options: self.best_first(root, player, &mut stream), mishaps }
    }

    /// What a playout without an ending pays: 0, but the worst of the endings where all of them pay less.
    fn unfinished_pays(&self, player: Value) -> f64 {
        match self.paid[player as usize] {
            Some((worst, best)) if best < 0 => worst as f64,
            _ => 0.0,
        }
    }

    fn select(&self, node: NodeId, player: Value, stream: &mut Stream) -> usize {
        self.tree.select(node, self.unfinished_pays(player) - TIE_BREAK, stream)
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

    fn best_first(&self, root: NodeId, player: Value, stream: &mut Stream) -> Vec<Ranked> {
        let (arms, unfinished) = (self.tree.arms(root), self.unfinished_pays(player));
        let mut tried = Vec::from_iter((0..arms.len()).filter(|index| arms[*index].tries > 0));
        let first = stream.below(tried.len() as u64) as usize;
        tried.rotate_left(first);
        let worth = |index: usize| arms[index].mean(unfinished - TIE_BREAK);
        tried.sort_by(|a, b| arms[*b].tries.cmp(&arms[*a].tries).then(worth(*b).total_cmp(&worth(*a))));
        let ranked = |index: usize| Ranked { index, playouts: arms[index].tries, mean: arms[index].mean(unfinished) };
        tried.into_iter().map(ranked).collect()
    }

    /// Makes a guess of the game at the question that is being searched.
    fn deal_afresh(&self, m: &mut Machine, luck: &Chance) -> Fallible<()> {
        m.agents.iter_mut().for_each(|agent| agent.policy = Policy::Usual.code());
        m.seed(luck.clone());
        m.refuel(self.limit);
        let paused = std::mem::take(&mut m.state.stack);
        let redeal = self.executable.program.redeal.expect("a program with agents has it");
        let dealt = self.executable.call(m, redeal, &[self.path[0].2]);
        m.state.stack = paused;
        dealt?;
        // The game itself pays nothing for that.
        m.refuel(self.limit);
        Ok(())
    }

    /// Gives what `play_out` would. The round is played again as it really went, but only up to the question.
    fn play_natively(
        &mut self,
        m: &mut Machine,
        round: &RoundSoFar,
        luck: &Chance,
        stream: &mut Stream,
    ) -> Fallible<EndingId> {
        round.go_back(m);
        let (playouts, mut pauses) = (self.playouts, 0..);
        let mut guide = |m: &mut Machine, pause: &Pause| {
            let answer =
                match pauses.next().filter(|count| *count <= round.answers.len()).map(|count| round.answers.get(count))
                {
                    Some(Some(answer)) => *answer,
                    Some(None) => self.deal_afresh(m, luck).map(|()| self.path[0].1 as u64)?,
                    None => return Ok(self.reply(m, pause, stream)),
                };
            Ok(Reply { answer, is_last: false })
        };
        playouts.play_rounds(m, &mut guide)
    }

    /// `None` if the others' fresh answers don't lead to the question.
    fn play_out(
        &mut self,
        m: &mut Machine,
        moment: &Moment<'_>,
        rewind: Option<&Rewind>,
        luck: &Chance,
        stream: &mut Stream,
    ) -> Fallible<Option<EndingId>> {
        self.deal_afresh(m, luck)?;
        let mut playout = Playout { playouts: self.playouts, rest: moment.rest };
        if let Some(rewind) = rewind
            && !catch_up(m, &mut playout, moment, rewind)?
        {
            return Ok(None);
        }
        m.state.stack.answer(self.path[0].1 as u64);
        let mut pauses = AT_CHOICES;
        loop {
            let reply = match playout.go_on(m, pauses)? {
                Stop::Over(ending) => return Ok(Some(ending)),
                Stop::Paused(pause) => self.reply(m, &pause, stream),
            };
            pauses = if reply.is_last { Pauses::NEVER } else { pauses };
            m.state.stack.answer(reply.answer);
        }
    }

    fn reply(&mut self, m: &mut Machine, pause: &Pause, stream: &mut Stream) -> Reply {
        match pause {
            Pause::Policy(choice, _) => Reply { answer: self.listing_policy(*choice).code() as u64, is_last: false },
            Pause::Ask(question) => {
                let (answer, is_new) = self.step_down(&m.state, question, stream);
                Reply { answer: answer as u64, is_last: is_new }
            }
            Pause::Draw(_) => Reply { answer: m.own_answer(pause), is_last: false },
        }
    }

    /// A decision lists its options only for an agent.
    fn listing_policy(&self, choice: ChoiceId) -> Policy {
        if self.executable.game().choices[choice].called().is_some() { Policy::Usual } else { Policy::Random }
    }

    /// Answers a question in the tree, and says whether the playout leaves the tree there.
    fn step_down(&mut self, state: &State, question: &Question, stream: &mut Stream) -> (usize, bool) {
        let choice = &self.executable.game().choices[question.choice];
        let (options, proposed) = (state.list(question.options).len() / choice.width(), question.proposed as usize);
        if options < 2 {
            return (0, false);
        }
        let Some(node) = self.tree.node(self.key(state, question), options) else { return (proposed, true) };
        let has_usual = choice.called().is_some_and(|called| called.usual.is_some());
        let is_new = self.tree.tries(node) < if has_usual { TRIES_AS_USUAL } else { 1 };
        let option = if is_new { proposed } else { self.select(node, question.player, stream) };
        self.path.push((node, option, question.player));
        (option, is_new)
    }

    /// Of the question, of what its player sees, and of their last question in this playout with its answer.
    fn key(&self, state: &State, question: &Question) -> u64 {
        let last = self.path.iter().rfind(|(.., player)| *player == question.player);
        let mut key = last.map_or(1, |(node, option, _)| mixed(node.number(), *option as Value));
        let own = [question.choice.0.into(), state.values[Cell::of_slot(Slot::ROUND)]];
        key = own.iter().chain(&question.values).chain(state.list(question.options)).copied().fold(key, mixed);
        for part in &self.parts {
            let seen = &state.values[part.fresh(state, question.player)];
            key = match part.variable.of.is_compound() {
                true => seen.iter().fold(key, |key, list| all_mixed(mixed(key, -2), state.list(*list))),
                false => all_mixed(key, seen),
            };
            if part.is_a_pile_face_down(self.executable.game(), state) {
                key =
                    state.values[part.all(state)].iter().map(|pile| state.list(*pile).len() as Value).fold(key, mixed);
            }
        }
        key | 1
    }
}

/// Plays from before the others' sealed answers, which they give afresh, up to the player's own question.
/// The player's own answers and the draws of their own step are as they were. Says whether it got there.
fn catch_up(m: &mut Machine, playout: &mut Playout<'_>, moment: &Moment<'_>, rewind: &Rewind) -> Fallible<bool> {
    let player = moment.question.player;
    let mut answers = rewind.answers.iter().filter(|answer| answer.player == player);
    let mut draws = rewind.draws.iter().filter(|drawn| drawn.actor == player);
    let mut pause = rewind.pause.clone();
    loop {
        let answer = match &pause {
            Pause::Policy(_, asked) if *asked == player => Policy::Outside.code() as u64,
            Pause::Ask(question) if question.player == player => match answers.next() {
                Some(answer) => answer.index,
                None => {
                    let has_same_options =
                        m.state.list(question.options) == moment.machine.state.list(moment.question.options);
                    return Ok(question.choice == moment.question.choice && has_same_options);
                }
            },
            Pause::Draw(draw) if draw.agent == 0 && m.state.get(Slot::ACTOR) == player && m.state.is_sealed() => draws
                .next()
                .filter(|drawn| drawn.count == draw.count)
                .map_or_else(|| m.own_answer(&pause), |drawn| drawn.outcome),
            _ => m.own_answer(&pause),
        };
        m.state.stack.answer(answer);
        let Stop::Paused(next) = playout.go_on(m, Pauses::ALWAYS)? else { return Ok(false) };
        pause = next;
    }
}
