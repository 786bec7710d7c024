//! What takes long to work out, and serves all games that begin with the same seated players.

use std::sync::Arc;

use crate::game::{Backend, LoadedGame, Playouts};
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::{ListId, Slot};
use crate::lang::secrecy::{Hidden, obstacle_to_search};
use crate::solve::Best;
use crate::vm::flat::{Cell, Function, Op, Program};
use crate::vm::runtime::{Audience, Machine};

pub struct Shared {
    pub(super) playouts: Arc<Playouts>,
    pub(super) best: Option<Best>,
    seated: Machine,
}

impl Shared {
    /// Refuses an agent that could not play the game without cheating.
    pub fn new(loaded: &LoadedGame, seated: &Machine, backend: Backend) -> Result<Arc<Self>, Diagnostic> {
        if loaded.lineup.has_search()
            && let Some(refusal) = refusal_to_search(loaded)
        {
            return Err(refusal);
        }
        Ok(Self::unchecked(loaded, seated, backend))
    }

    /// For a game that `new` has accepted with other seated players.
    pub(super) fn unchecked(loaded: &LoadedGame, seated: &Machine, backend: Backend) -> Arc<Self> {
        let executable = &loaded.executable;
        Arc::new(Self {
            playouts: Arc::new(Playouts::new(executable, seated, backend)),
            best: loaded.lineup.has_best().then(|| Best::new(executable, seated, rayon::current_num_threads())),
            seated: seated.copy_for(Audience::Nobody),
        })
    }

    /// Whether another game of an input begins as the one that this was made for.
    pub(super) fn suits(&self, loaded: &LoadedGame, seated: &Machine) -> bool {
        let (program, own, other) = (&loaded.executable.program, &self.seated.state, &seated.state);
        let mut values = other.values.clone();
        if !heeds_game_number(program) {
            values[Cell::of_slot(Slot::GAME_NUMBER)] = own.get(Slot::GAME_NUMBER);
        }
        // The lists before these are constants, and room for results.
        let first = program.game.lists.len() + program.lists.len();
        (own.shapes, &own.values, &own.lists[first..]) == (other.shapes, &values, &other.lists[first..])
            && own.lists[ListId::LIVING] == other.lists[ListId::LIVING]
            && (&self.seated.given, self.seated.texts.as_slice()) == (&seated.given, seated.texts.as_slice())
    }
}

/// Whether it can make a difference to an agent.
fn heeds_game_number(program: &Program) -> bool {
    const NUMBER: Cell = Cell::of_slot(Slot::GAME_NUMBER);
    let reads = |function: &Function| function.instructions().any(|instruction| instruction.op == Op::Get(NUMBER));
    // Where something is hidden, agents go by the texts that they are shown too.
    if program.hidden != Hidden::Nothing {
        return program.functions.iter().any(reads);
    }
    let played = program.stages().into_iter().chain([program.rounds, program.out_of_dice]).chain(program.end);
    program.reached_from(played).any(reads)
}

pub fn refusal_to_search(loaded: &LoadedGame) -> Option<Diagnostic> {
    let mut refusal = obstacle_to_search(loaded.game())?.locate(&loaded.game().sources);
    refusal.message = format!("`search` cannot play this game without cheating: {}", refusal.message);
    Some(refusal)
}
