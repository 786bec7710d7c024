//! Values that were worked out by other programs, or are published.

use super::{assert_near, assert_wins, json, number};

#[test]
fn chutes_for_one_two_and_four() {
    for (players, wins, turns) in [
        (1, &[1.0][..], 39.225122308235),
        (2, &[0.507911593870, 0.492088406130], 52.154001690224),
        (4, &[0.260078839221, 0.253224657009, 0.246574532540, 0.240121971231], 75.534638637526),
    ] {
        let report = json(&format!("chutes --set players={players}"));
        assert_wins(&report, wins, 5e-13);
        assert_near(&report["turns"]["mean"], turns, 1e-9);
        assert!(number(&report["states"]) < 1_000.0);
    }
}

#[test]
fn chutes_with_bumping_is_solved_whole() {
    let report = json("chutes-bump --set players=2");
    assert_wins(&report, &[0.505571689073, 0.494428310927], 5e-13);
    assert_near(&report["turns"]["mean"], 55.588859964616, 1e-9);
    assert_eq!(report["solved_apart"], false);
}

#[test]
fn the_game_of_the_goose() {
    let report = json("goose");
    assert_wins(&report, &[0.3936251, 0.3799853], 5e-8);
    assert_near(&report["draw_rate"], 0.2263896, 5e-8);
    // Each player's `origin` is written before it is read.
    assert!(number(&report["states"]) < 5_000.0);
}

#[test]
fn mafia_in_fractions() {
    for (players, mafia, wins) in [(4, 1, "3/8"), (5, 1, "8/15"), (7, 2, "27/35")] {
        let report = json(&format!("mafia --set players={players} --set mafia={mafia} --fractions"));
        assert_eq!(report["camps"]["mafia"]["win_fraction"], wins);
    }
}

#[test]
fn pig_as_usual_and_at_random() {
    assert_wins(&json("pig"), &[0.534698326165], 5e-13);
    assert_wins(&json("pig --set goal=50 --joint"), &[0.555561912745], 5e-13);
    assert_wins(&json("pig --agent random"), &[0.5306293139], 5e-11);
}

#[test]
fn pig_at_its_best() {
    assert_wins(&json("pig --set goal=50 --agent best"), &[0.546150844167], 5e-13);
    assert_wins(&json("pig --set goal=50 --agent best --agent usual"), &[0.643270507297], 5e-13);
    assert_wins(&json("pig --set goal=50 --agent usual --agent best"), &[0.450040107298], 5e-13);
}

#[test]
fn dice_games_without_choices() {
    let craps = json("craps --fractions");
    assert_eq!(
        (&craps["seats"][0]["win_fraction"], &craps["turns"]["mean_fraction"]),
        (&"244/495".into(), &"557/165".into())
    );
    assert_wins(&craps, &[244.0 / 495.0], 1e-16);
    assert_wins(&json("risk-battle --set attackers=5 --set defenders=5"), &[0.506202829000], 5e-13);
}

#[test]
fn games_for_one_at_their_best() {
    for (game, wins) in [("shut-the-box", "466473281/6530347008"), ("yacht", "347897/7558272")] {
        assert_eq!(json(&format!("{game} --agent best --fractions"))["seats"][0]["win_fraction"], wins);
    }
    assert_wins(&json("shut-the-box --agent random"), &[0.0203934956], 5e-11);
}

#[test]
fn nim_is_won_by_one_move() {
    for misere in [false, true] {
        let report = json(&format!("nim --agent best --set misere={misere}"));
        assert_wins(&report, &[1.0], 0.0);
        let options = report["first_choice"]["options"].as_array().unwrap();
        assert_eq!(options.iter().filter(|option| option["best"] == true).count(), 1);
        let ones = json(&format!("nim --agent best --set misere={misere} --set heaps=[1,1,1]"));
        assert_wins(&ones, &[if misere { 0.0 } else { 1.0 }], 0.0);
    }
}

#[test]
fn kalah_on_a_small_board() {
    assert_near(&json("kalah --set pits=3 --set seeds=3 --agent best")["seats"][0]["payoff"], 2.0, 1e-9);
    let random = json("kalah --set pits=3 --set seeds=3 --agent random");
    assert_wins(&random, &[0.4499645010, 0.4545772011], 5e-11);
    assert_near(&random["turns"]["mean"], 12.07403181, 5e-9);
}

#[test]
fn tic_tac_toe_in_fractions() {
    let random = json("tic-tac-toe --fractions");
    let wins = [0, 1].map(|seat| random["seats"][seat]["win_fraction"].as_str().unwrap());
    assert_eq!((wins, random["turns"]["mean_fraction"].as_str()), (["737/1260", "121/420"], Some("3203/420")));
    assert_near(&json("tic-tac-toe --agent best")["draw_rate"], 1.0, 1e-12);
    assert_wins(&json("tic-tac-toe --agent best --agent random"), &[191.0 / 192.0], 1e-15);
}

#[test]
fn reversi_on_a_small_board() {
    let random = json("reversi --set size=4");
    assert_wins(&random, &[0.3520500400, 0.5513176599], 5e-11);
    assert_near(&random["turns"]["mean"], 11.77997550, 5e-9);
}

#[test]
fn ur_with_like_pieces() {
    let random = json("ur --set pieces_each=2");
    assert_wins(&random, &[0.5242568799], 5e-11);
    assert_near(&random["turns"]["mean"], 37.20405441, 5e-9);
    // Pieces that were told apart would make over twice as many.
    assert!(number(&random["states"]) < 40_000.0);
}
