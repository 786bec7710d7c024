//! What `search` proves, and the wins that it finds with a tree that it keeps, against going through every line of play.

use super::Case;
use crate::agents::{Agents, Hint, Shared};
use crate::game::{Backend, Event, Session, payoff};
use crate::lang::ir::{Policy, Value};
use crate::solve::Budget;
use crate::vm::runtime::Chance;

/// What best play pays each seat after this answer. `None` if chance has a say, or the whim of a player who is indifferent.
fn minimax(session: &Session, answer: u64) -> Option<Vec<Value>> {
    let mut session = session.clone();
    session.pauses.draws = true;
    session.answer(answer);
    let (player, options) = loop {
        match session.advance() {
            Event::Draw(draw) if draw.agent == 0 => return None,
            Event::Choice(..) => session.follow(Policy::Outside),
            Event::Question(question) => break (question.player as usize - 1, question.count(&session.machine)),
            Event::End(ending) => {
                let (m, ending) = (&session.machine, ending.ok()?);
                return Some(
                    (1..=m.state.player_count()).map(|seat| payoff(m, session.executable(), ending, seat)).collect(),
                );
            }
            _ => {}
        }
    };
    let outcomes = Vec::from_iter((0..options as u64).map(|option| minimax(&session, option)));
    let wins_alone =
        |paid: &&Vec<Value>| paid.iter().enumerate().all(|(seat, paid)| *paid == if seat == player { 1 } else { -1 });
    if session.executable().program.payoffs.is_none()
        && let Some(win) = outcomes.iter().flatten().find(wins_alone)
    {
        return Some(win.clone());
    }
    let mut outcomes = outcomes.into_iter().collect::<Option<Vec<_>>>()?;
    let most = outcomes.iter().map(|paid| paid[player]).max()?;
    outcomes.retain(|paid| paid[player] == most);
    outcomes.dedup();
    if outcomes.len() == 1 { outcomes.pop() } else { None }
}

/// Plays a game in which `search` has seat 1, and gives how many options were proved at its questions.
fn check(case: &Case, backend: Backend, number: u64) -> usize {
    let shared = Shared::new(&case.loaded, &case.seated, backend).unwrap();
    let [mut agents, mut adviser] = [(); 2].map(|()| Agents::new(&case.loaded.lineup, shared.clone(), &[]));
    let (mut session, mut proved) = (Session::new(&case.loaded.executable, case.seated.clone()), 0);
    session.machine.seed(Chance::new(3, number));
    adviser.begin(&mut session.clone(), 1);
    agents.begin(&mut session, 1);
    loop {
        let event = session.advance();
        if let Event::End(_) = event {
            return proved;
        }
        let Some(seat) = session.seat().filter(|seat| seat.number() == 1) else {
            agents.respond(&mut session, &event, Budget::default().stop).unwrap();
            continue;
        };
        let Ok(Hint::Searched(ranking)) = adviser.hint(&case.loaded, &seat) else { panic!("{}", case.rules) };
        let pays = |option: u64| minimax(&session, option).map(|paid| paid[0] as f64);
        for option in ranking.options.iter().filter(|option| option.is_proved) {
            assert_eq!(Some(option.mean), pays(option.index as u64), "{}", case.rules);
            proved += 1;
        }
        let answer = agents.answer(&seat, Budget::default().stop).unwrap();
        if ranking.options.iter().all(|option| option.is_proved) {
            assert_eq!(pays(answer), Some(ranking.options[0].mean), "{}", case.rules);
        }
        session.answer(answer);
    }
}

/// Players take counters in turn. `more` has the rest of the rule, and of the file.
fn counters(players: u32, more: &str) -> String {
    format!(
        "params.players = {players}\nstate.game.left = 7\nstate.player.taken = 0\nchoices.take.options = '1..min(3, game.left)'\n\
        endings.last = {{ on = 'turn', when = 'game.left <= 0', winners = 'player' }}\n\
        [rules.r]\non = 'turn'\ndo = '''\nlet n = take(player); game.left -= n; player.taken += n\n{more}"
    )
}

#[test]
fn proofs_hold_with_more_players_with_payoffs_with_decisions_and_beside_chance() {
    let decision = "'''\n[rules.more]\non = 'round_end'\nfor = 'player in players if player.seat == 2'\ndo = 'extra(player)'\n\
        [events]\nextra = 'player'\n[rules.one]\non = 'extra'\nask = 'More?'\npass = 'no'\npick = 'n in [2]'\nallowed = 'n in [1]'\n\
        when = 'game.left > 2'\ndo = 'game.left -= n'";
    for rules in [
        counters(2, "'''"),
        counters(3, "'''"),
        counters(3, "'''\n[game]\npayoff = 'player.taken % 3'"),
        counters(2, "if n == 2 and game.left == 3 { game.left -= random(0..1) }'''"),
        counters(2, decision).replace("left = 7", "left = 8"),
    ] {
        for other in ["random", "usual"] {
            let case = Case::new(rules.clone(), &["search:400", other]).expect(&rules);
            for (number, backend) in (0..).zip([Backend::Interpreter, Backend::Interpreter, Backend::Native]) {
                assert!(check(&case, backend, number) > 0, "{rules}");
            }
        }
    }
}
