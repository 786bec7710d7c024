//! The order of checking. Each stage may use all that those before it have declared.

use super::checker::Checker;
use super::code::inference::Wants;
use crate::lang::diagnostics::Problem;
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Types, parameters and the names of the input's fields, which any expression may use.
    Names,
    /// The board, cards and dice. Their sizes may come from parameters, but not from state.
    Components,
    /// State and events, and then the choices and functions that read them.
    Declarations,
    /// The input fills state, so it needs that declared.
    Input,
    /// What is worked out before `setup`.
    SetUp,
    Play,
    /// What is shown of a game, and measured.
    Reports,
    /// It follows values through all rules, so it needs them free of mistakes.
    Secrecy,
    Scenarios,
    /// What needs every use to be known, those in scenarios too.
    Whole,
}

impl Checker<'_> {
    /// Checks with fresh checkers until no further type can be [inferred](super::code::inference). Gives the last, and
    /// the problems of each scenario.
    pub fn settled(fresh: impl Fn() -> Self) -> (Self, Vec<Vec<Problem>>) {
        let (mut inferred, mut passes) = (Wants::default(), 0);
        loop {
            let mut checker = fresh();
            (checker.wants, checker.inferred) = (inferred.clone(), inferred);
            let of_scenarios = checker.check_all();
            let has_errors = checker.problems.iter().chain(of_scenarios.iter().flatten()).any(Problem::is_error);
            if !has_errors || checker.wants.len() == checker.inferred.len() || passes == limits::INFERENCE_DEPTH {
                return (checker, of_scenarios);
            }
            (inferred, passes) = (checker.wants, passes + 1);
        }
    }

    fn check_all(&mut self) -> Vec<Vec<Problem>> {
        self.stage = Stage::Names;
        self.declare_kinds();
        self.declare_params();
        self.declare_input_names();

        self.stage = Stage::Components;
        self.check_player_count();
        self.check_board();
        self.check_packs();
        self.check_dice();

        self.stage = Stage::Declarations;
        self.declare_state();
        self.declare_events();
        self.check_seen_by();
        self.check_choices();
        self.check_functions();
        self.check_strategies();

        self.stage = Stage::Input;
        self.check_input();

        self.stage = Stage::SetUp;
        self.check_pieces();
        self.check_starting_values();
        self.check_tile_places();
        self.check_deal();

        self.stage = Stage::Play;
        self.check_phases();
        self.check_rules_and_endings();
        self.find_phase_of_turns();
        self.link_scripts();
        self.check_worths();

        self.stage = Stage::Reports;
        self.check_output();
        self.check_views();
        self.check_show();
        self.check_measures();

        self.stage = Stage::Secrecy;
        if !self.problems.iter().any(Problem::is_error) {
            self.find_shuffled_lists();
            if !self.set.is_altered {
                self.problems.extend(crate::lang::secrecy::mistakes(&self.game));
            }
        }

        self.stage = Stage::Scenarios;
        let of_scenarios = self.check_own_scenarios();

        self.stage = Stage::Whole;
        if !self.set.is_altered {
            self.refuse_unread_params();
        }
        self.warn_of_unread_card_fields();
        self.make_room_for_headcounts();
        of_scenarios
    }
}
