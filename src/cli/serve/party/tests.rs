//! Two games that differ only in what a seat may not know send it the same bytes.

use std::time::Duration;

use super::sight::record_of;
use super::{Party, Stage};
use crate::cli::serve::plan::Plan;
use crate::cli::sitting::Terms;
use crate::draw::table::Easel;
use crate::game::LoadedGame;
use crate::game::saved::Saved;
use crate::lang::ir::{Table, Type, Value};
use crate::lang::rulefile::{Location, RuleSet, bundled};
use crate::vm::flat::{Drawing, Place, Tracing};
use crate::vm::runtime::{Chance, Glimpse, ONLOOKER, Shown};

/// Each is the number of answers after which the two games part, and the viewer.
const FORKS: [(usize, Value); 3] = [(0, 2), (3, ONLOOKER), (13, 1)];
const ANSWERS_AFTER: usize = 5;

/// What was sent, and what its viewer could know by then.
struct Sent {
    bytes: String,
    record: Vec<Shown>,
    state: Vec<Glimpse>,
}

/// Changes all that the viewer cannot see: cards change places, so do the others' secrets, and chance goes another way.
fn scramble(party: &mut Party, viewer: Value) {
    let (executable, m) = (party.course.loaded.executable.clone(), &mut party.course.session.machine);
    let mut piles = Vec::new();
    for (place, variable) in Place::all(executable.game()).filter(|(place, _)| place.table() != Some(Table::Pairs)) {
        let mut hidden = Vec::new();
        for row in m.rows_of(place) {
            if !executable.sees(m, viewer, place, row) {
                hidden.extend(m.state.address(place, row));
            }
        }
        let mut values = Vec::from_iter(hidden.iter().map(|address| m.state.values[*address]));
        match values.as_mut_slice() {
            _ if executable.game().is_pile(variable) => piles.extend(&values),
            _ if variable.of.is_compound() => {}
            [only] if variable.of == Type::Int && *only > 0 => *only = if *only == 1 { 2 } else { *only - 1 },
            all => all.reverse(),
        }
        hidden.iter().zip(values).for_each(|(address, value)| m.state.values[*address] = value);
    }
    let mut cards = Vec::from_iter(piles.iter().flat_map(|pile| m.state.list(*pile).to_vec()));
    for pile in piles {
        m.state.lists[pile as usize].items_mut().fill_with(|| cards.pop().unwrap());
    }
    m.chance = Chance::new(99, 1);
}

/// Plays on, and notes all that a page of the viewer and its `/view` would be sent.
fn play(plan: &Plan, party: &mut Party, viewer: Value, answers: usize, others_differ: bool) -> Vec<Sent> {
    let (mut sent, mut easel, mut left) = (Vec::<Sent>::new(), Easel::default(), answers);
    let mut version = None;
    while matches!(party.stage, Stage::Running | Stage::Waiting) {
        if version.replace(party.version(viewer)) != Some(party.version(viewer)) || !party.is_running() {
            let number = party.answered(viewer) + 1;
            let (frame, message) = (party.frame(plan, viewer, number, &mut easel), party.message(viewer, number));
            let bytes = format!("{}\n{:?}\n{}\n{message:?}", frame.page, frame.story, frame.plan);
            if sent.last().is_none_or(|last| last.bytes != bytes) {
                let mut m = party.course.copy().machine;
                let state = party.course.loaded.executable.glimpses(&mut m, viewer);
                sent.push(Sent { bytes, record: record_of(&m, viewer).to_vec(), state });
            }
        }
        if party.is_running() {
            party.step();
        } else if left == 0 {
            break;
        } else {
            left -= 1;
            let seat = party.course.open_seat().unwrap().number();
            party.answer(seat, if others_differ && seat != viewer { party.course.labels.len() - 1 } else { 0 });
        }
    }
    sent
}

/// Gives how many frames the two games have in common before one shows the viewer something that the other does not.
fn compare(name: &str, first: &[Sent], second: &[Sent]) -> usize {
    let alike = first.iter().zip(second).take_while(|(a, b)| (&a.record, &a.state) == (&b.record, &b.state));
    alike.map(|(a, b)| assert!(a.bytes == b.bytes, "{name}:\n{}\n\n{}", a.bytes, b.bytes)).count()
}

#[test]
fn in_no_bundled_game_do_a_seats_bytes_depend_on_what_it_may_not_know() {
    let terms = Terms { timeout: Duration::MAX, max_steps: None, drawing: Drawing::Nothing };
    let mut tested = Vec::new();
    for name in bundled::games().into_iter().map(|game| game.name) {
        let mut game = Saved { seed: 5, agents: Some(Vec::new()), ..Saved::default() };
        let set = RuleSet::load(&Location::parse(&name).unwrap(), &[]).unwrap();
        // Some games are played only from an input.
        if !LoadedGame::new(&set, false, Tracing::Off).is_ok_and(|loaded| loaded.keeps_secrets()) {
            continue;
        }
        let plan = Plan::new(&name, set, &game, terms).unwrap();
        game.seats = (1..=plan.ready.players()).collect();
        let (mut frames, mut secrets_differed) = (0, false);
        for (fork, viewer) in FORKS {
            let twin = |is_scrambled: bool, others_differ: bool| {
                let mut party = Party::new(&plan.ready, game.clone()).unwrap();
                for _ in 0..fork {
                    let Some(seat) = party.course.open_seat().map(|seat| seat.number()) else { break };
                    party.answer(seat, 0);
                    while party.is_running() {
                        party.step();
                    }
                }
                if is_scrambled {
                    scramble(&mut party, viewer);
                }
                // No sight is left with the secrets as they were.
                party.let_look(true, None);
                let state = party.course.session.machine.state.clone();
                (play(&plan, &mut party, viewer, ANSWERS_AFTER, others_differ), state)
            };
            let ((plain, state), (scrambled, other_state)) = (twin(false, false), twin(true, false));
            secrets_differed |= state != other_state;
            frames += compare(&name, &plain, &scrambled) + compare(&name, &plain, &twin(false, true).0);
        }
        assert!(frames >= 4, "{name}: only {frames} frames could be compared");
        assert!(secrets_differed || !plan.ready.loaded.game().has_secrets(), "{name}: no secret was changed");
        tested.push(name);
    }
    for name in ["eggy", "hearts", "werewolf", "goofspiel", "rock-paper-scissors", "kuhn-poker", "landlord"] {
        assert!(tested.iter().any(|tested| tested == name), "{name} is not among {tested:?}");
    }
}

#[test]
fn the_secrets_that_are_changed_for_that_do_show_on_their_holders_page() {
    let terms = Terms { timeout: Duration::MAX, max_steps: None, drawing: Drawing::Nothing };
    let game = Saved { seats: vec![1, 2], agents: Some(Vec::new()), ..Saved::default() };
    let plan = Plan::load("kuhn-poker", &game, terms).unwrap();
    let mut party = Party::new(&plan.ready, game).unwrap();
    let pages = |party: &Party| [1, 2].map(|seat| party.frame(&plan, seat, 1, &mut Easel::default()).page);
    let before = pages(&party);
    scramble(&mut party, 1);
    party.let_look(true, None);
    let after = pages(&party);
    assert_eq!([before[0] == after[0], before[1] == after[1]], [true, false]);
}
