//! Every way to play a game gives the same. The reference is the program as it was lowered, in the interpreter, which
//! pauses at every draw and choice, and goes on from a copy.

use std::hash::{BuildHasher, RandomState};

use crate::game::Lineup;
use crate::game::loaded::{LoadedGame, Settings};
use crate::game::{Backend, LongRuns, Series, Session, finish};
use crate::lang::ir::{EndingId, ListId, Slot, Table, Value, Variable};
use crate::lang::rulefile::RuleSet;
use crate::vm::flat::{Cell, DieCell, FunctionId, Purpose, Recording, Tracing};
use crate::vm::native::Effort;
use crate::vm::runtime::{
    Audience, Chance, Executable, Fallible, FamilyCounts, Flow, Machine, OptionCounter, OptionTally, Pause, Pauses,
    Progress,
};

/// Panics where two ways differ. Gives each game's last fault, if it had one; `None` if the rules cannot be played.
pub fn compare_engines(
    set: &RuleSet,
    lineup: &Lineup,
    games: u64,
    max_steps: Option<u64>,
) -> Option<Vec<Fallible<EndingId>>> {
    let [plain, traced] = [Tracing::Off, Tracing::Changes]
        .map(|tracing| LoadedGame::with_agents(&mut set.clone(), false, tracing, lineup.clone()).ok());
    let (plain, traced, settings) = (plain?, traced?, Settings { max_steps, ..Settings::default() });
    let (seated, seated_traced) = (plain.seat(None, &settings).ok()?.0, traced.seat(None, &settings).ok()?.0);
    let chances = || (1..=games).map(|game| Chance::new(7, game));
    let fresh = |seated: &Machine, audience, chance| {
        let mut m = seated.copy_for(audience);
        m.seed(chance);
        m
    };

    let with_text: Vec<_> =
        chances().map(|chance| paused(&plain.executable, fresh(&seated, Audience::Output, chance))).collect();
    for (loaded, seated, backend) in
        [(&plain, &seated, Backend::Native), (&traced, &seated_traced, Backend::Interpreter)]
    {
        let long_runs = LongRuns::default();
        for (chance, reference) in chances().zip(&with_text) {
            let played = single(&loaded.executable, fresh(seated, Audience::Everything, chance), backend, &long_runs);
            let with_counts =
                |(m, ending): &(Machine, _)| (record(m, ending), m.observer.output.clone(), m.observer.counts.clone());
            assert_eq!(with_counts(&played), with_counts(reference), "one game, with {backend:?}");
        }
    }

    let quiet: Vec<_> =
        chances().map(|chance| paused(&plain.executable, fresh(&seated, Audience::Nobody, chance))).collect();
    for ((m, ending), (without, its_ending)) in
        with_text.iter().zip(&quiet).filter(|((m, ending), _)| ending.is_ok() || m.fuel == 0)
    {
        assert_eq!(record(m, ending), record(without, its_ending), "with text and without");
    }
    // The series counts options, and must play as a program does that counts none.
    let counting = |recording| {
        let (has_agents, counts_options) = (!lineup.is_usual(), true);
        let mut loaded = LoadedGame::of(
            plain.game().clone(),
            Purpose { has_agents, counts_options, recording, ..Purpose::default() },
        );
        loaded.line_up(lineup.clone());
        let seated = loaded.seat(None, &settings).expect("the same game was seated").0.copy_for(Audience::Nobody);
        (loaded, seated)
    };
    let (by_routine, its_seated) = counting(Recording::WhereHidden);
    let mut options = OptionTally::default();
    for chance in chances() {
        let mut m = fresh(&its_seated, Audience::Nobody, chance);
        m.observer.options = OptionCounter::new(&by_routine.executable.program.option_layout);
        let (mut m, ending) = paused(&by_routine.executable, m);
        m.gather_options(ending.is_ok());
        options.merge(m.take_option_tally());
    }
    let options = options_of(&options, &by_routine.executable);
    let (counting, seated) = counting(Recording::Never);
    let compare_series = |series: &Series, references: &[_], how: &str| {
        let counted = options_of(&compare_series(series, references, how), &counting.executable);
        for (counted, expected) in counted.iter().zip(&options) {
            // A table that is cut has no room for those that a domain adds.
            if expected.0.left_out.is_none() {
                assert_eq!(counted, expected, "options, {how}");
            }
        }
    };
    let mut series = Series::from_seats(&counting.executable, &seated);
    series.expect(&plain.policies);
    compare_series(&series, &quiet, "as lowered");
    series.prepare(Backend::Interpreter, u64::MAX);
    compare_series(&series, &quiet, "optimised");
    for effort in [Effort::Quick, Effort::Full] {
        series.compile(effort);
        assert_eq!(series.is_native(), cfg!(feature = "jit"));
        compare_series(&series, &quiet, &format!("native, with {effort:?} effort"));
    }
    Some(quiet.into_iter().map(|(_, ending)| ending).collect())
}

/// By family, with whether its options were always listed.
fn options_of(tally: &OptionTally, executable: &Executable) -> Vec<(FamilyCounts, bool)> {
    let layout = &executable.program.option_layout;
    let families = layout.families.iter().enumerate();
    families
        .map(|(id, family)| (tally.of_family(layout, id.into()), tally.was_always_listed(layout, family.choice)))
        .collect()
}

fn compare_series(series: &Series, references: &[(Machine, Fallible<EndingId>)], how: &str) -> OptionTally {
    let mut runner = series.runner(&[]);
    for (game, (m, ending)) in (1..).zip(references) {
        let played = runner.play(Chance::new(7, game));
        assert_eq!(record(runner.machine(), &played), record(m, ending), "game {game}, {how}");
    }
    let mut last = runner.into_machine();
    let counted = &last.observer;
    let total = |counts: fn(&Machine) -> &[u64]| -> Vec<u64> {
        (0..counts(&references[0].0).len())
            .map(|index| references.iter().map(|(m, _)| counts(m)[index]).sum())
            .collect()
    };
    assert_eq!(counted.fired(), total(|m| m.observer.fired()), "rules fired, {how}");
    assert_eq!(counted.asked(), total(|m| m.observer.asked()), "choices asked, {how}");
    assert_eq!(counted.landings(), total(|m| m.observer.landings()), "landings, {how}");
    last.take_option_tally()
}

fn single(
    executable: &std::sync::Arc<Executable>,
    m: Machine,
    backend: Backend,
    long_runs: &LongRuns,
) -> (Machine, Fallible<EndingId>) {
    let mut session = Session::new(executable, m);
    let ending = long_runs.play(&mut session, backend);
    (session.machine, ending)
}

fn paused(executable: &Executable, mut m: Machine) -> (Machine, Fallible<EndingId>) {
    let mut flows = executable
        .program
        .stages()
        .into_iter()
        .chain([executable.program.rounds])
        .map(|function| call_pausing(executable, &mut m, function));
    let stopped = flows.find(|flow| !matches!(flow, Ok(Flow::Returned(_)))).expect("rounds go on until play stops");
    let ending = finish(&mut m, executable, stopped, |m, function| call_pausing(executable, m, function));
    (m, ending)
}

fn call_pausing(executable: &Executable, m: &mut Machine, function: FunctionId) -> Fallible<Flow> {
    m.state.stack.begin(&executable.code, function, &[]);
    for pauses in 1_u64.. {
        let pause = match executable.resume(&executable.code, m, Pauses::ALWAYS)? {
            Progress::Stopped(flow) => return Ok(flow),
            Progress::Paused(pause) => pause,
        };
        // Ever more seldom, so that a long game stays quick.
        if pauses < 16 || pauses.is_power_of_two() {
            let (copy, hasher) = (m.state.clone(), RandomState::new());
            assert!(copy == m.state && hasher.hash_one(&copy) == hasher.hash_one(&m.state));
            m.state = copy;
        }
        let mut drawn = m.own_answer(&pause);
        // Play goes on with the outcome that stands for the one drawn, which must come to the same.
        if let Pause::Draw(draw) = pause
            && draw.count <= 64
        {
            assert_eq!(draw.outcomes(&m.state).map(|(_, weight)| weight).sum::<u64>(), draw.count.max(1));
            let stands_for_it = |(outcome, _): &(u64, u64)| draw.come_to_the_same(&m.state, *outcome, drawn);
            drawn = draw.outcomes(&m.state).find(stands_for_it).expect("every outcome is listed").0;
        }
        m.state.stack.answer(drawn);
    }
    unreachable!()
}

/// All that a game leaves behind, but for the observer.
fn record(m: &Machine, ending: &Fallible<EndingId>) -> String {
    let (state, game) = (&m.state, &m.game);
    let outcome = ending.as_ref().map(|ending| (ending, &m.chance)).map_err(|fault| m.diagnostic(fault).to_string());
    // A traced program has more lists, so the same list may have another handle.
    let contents = |variable: &Variable, value: Value| match variable.of.is_compound() {
        true => state.list(value).to_vec(),
        false => vec![value],
    };
    let own = &state.values[..Cell::of_slot(Slot::global(0)).index()];
    let globals = game.globals.iter().enumerate();
    let globals: Vec<_> = globals.map(|(index, variable)| contents(variable, state.get(Slot::global(index)))).collect();
    let dice = (0..game.dice.len()).flat_map(|die| {
        [DieCell::Sides, DieCell::Count, DieCell::HasPeeked, DieCell::Peeked]
            .map(|cell| state.values[Cell::of_die(game, die.into(), cell)])
    });
    let tables = Table::ALL.map(|table| {
        let columns = || game.columns(table).iter().enumerate();
        let row =
            |row| columns().map(move |(column, variable)| contents(variable, state.field(table, row, column.into())));
        m.rows(table).flat_map(row).collect::<Vec<_>>()
    });
    let lists: Vec<_> = (0..ListId::RESERVED).map(|list| state.lists[list].items()).collect();
    format!("{outcome:?}, fuel {}, {own:?} {globals:?} {:?} {tables:?} {lists:?}", m.fuel, Vec::from_iter(dice))
}
