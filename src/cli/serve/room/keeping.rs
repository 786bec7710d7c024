//! The files of a table: its saved game, the games that it has put aside, and the replay.

use super::Room;
use crate::cli::files::IfExists;
use crate::cli::keeper::{Keeper, thin_out_the_shelf};
use crate::cli::serve::party::Stage;
use crate::cli::streams;
use crate::draw::replay_page;
use crate::game::commands::flag_words;
use crate::lang::diagnostics::Diagnostic;

impl Room {
    pub fn saved_in(&self) -> Option<String> {
        self.keeper.as_ref().map(|keeper| keeper.target().path.display().to_string())
    }

    /// A file that cannot be written stops nobody's game. The host is told, and the next answer tries again.
    pub(super) fn save(&mut self) {
        let error = self.try_to_save().err();
        if let (Some(error), None) = (&error, &self.save_error) {
            streams::show(std::slice::from_ref(error));
        }
        self.save_error = error.map(|error| error.message);
    }

    fn try_to_save(&mut self) -> Result<(), Diagnostic> {
        let (Some(party), Some(plan)) = (&mut self.party, &self.plan) else { return Ok(()) };
        let (game, is_picked) = (&mut party.course.game, !self.catalogue.is_empty());
        let served = game.served.get_or_insert_default();
        self.links.write_into(served);
        served.asked_before.clone_from(&self.asked_before);
        (served.port, served.game) = (self.address.bound.port(), is_picked.then(|| plan.rules.clone()));
        let keeper = match &mut self.keeper {
            Some(keeper) => keeper,
            none => none.insert(Keeper::on_the_shelf(&plan.rules)?),
        };
        keeper.keep(game)?;
        let command = self.flags.resuming("serve", &plan.rules, keeper, &plan.ready.loaded.lineup);
        let command = command.map(|command| command + &flag_words(&self.address.flags()));
        self.farewell.set_due(if game.is_over { None } else { command });
        Ok(())
    }

    /// The next game is saved in the same file. So one that was begun and is unfinished, or that `--save` was to keep,
    /// gets a file of its own on the shelf.
    pub(super) fn put_the_game_aside(&self) -> Result<(), Diagnostic> {
        let (Some(party), Some(plan)) = (&self.party, &self.plan) else { return Ok(()) };
        let game = &party.course.game;
        if party.without_the_last_move().is_none() || (game.is_over && self.flags.save.is_none()) {
            return Ok(());
        }
        let mut keeper = Keeper::on_the_shelf(&plan.rules)?;
        keeper.keep(game)?;
        thin_out_the_shelf();
        streams::note(&format!("The game before is kept in {}\n", keeper.target().path.display()));
        Ok(())
    }

    pub(super) fn make_the_replay(&mut self) {
        let (Some(party), Some(plan)) = (&self.party, &self.plan) else { return };
        if !matches!(party.stage, Stage::Over) || self.replay.is_some() {
            return;
        }
        let origin = format!("A game at the table, with seed {}", party.course.game.seed);
        let page = match replay_page(plan.title(), &origin, &party.course.session.machine.observer.trace) {
            Ok(page) => page,
            Err(cause) => return streams::show(&[Diagnostic::warning(cause.to_string())]),
        };
        if let Some((file, is_ours)) = &mut self.replay_file {
            match file.write(page.as_bytes(), IfExists::replace_if(self.flags.force || *is_ours)) {
                Ok(()) => *is_ours = true,
                Err(error) => streams::show(&[error]),
            }
        }
        self.replay = Some(page.into());
    }
}
