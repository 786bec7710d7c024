//! The report for a terminal of 80 columns.

use super::charts::charts;
use super::rows::{Line, side_by_side};
use super::{Answers, sentences};
use crate::report::balance::charts::Room;
use crate::report::balance::text::{Page, padded};

const ROOM: Room = Room { bars: 16, squares: 8, bins: 12 };
const LABEL: usize = 30;
const CELL: usize = 12;
/// Variants in one table.
const COLUMNS: usize = 4;

pub fn text(answers: &Answers<'_>) -> String {
    let (mut page, first) = (Page::default(), &answers.variants[0]);
    page.paragraph(0, &if answers.compares() { sentences::verdict(answers) } else { sentences::headline(first) });
    if !answers.compares() {
        page.paragraph(0, &sentences::remarks(first).join(" "));
    }
    page.paragraph(0, &format!("{}: {}", sentences::title(answers), sentences::extent(answers)));
    page.paragraph(0, &answers.who_played());
    if !answers.compares() {
        charts(first, ROOM).iter().for_each(|chart| page.chart(chart));
        return page.text;
    }
    let lines = side_by_side(&answers.variants);
    for start in (0..answers.variants.len()).step_by(COLUMNS) {
        let shown = start..answers.variants.len().min(start + COLUMNS);
        page.line("");
        for index in shown.clone() {
            let solved = &answers.variants[index];
            page.paragraph(0, &format!("{}. {}", index + 1, solved.origin.label));
            page.paragraph(
                3,
                &[vec![sentences::headline(solved) + "."], sentences::remarks(solved)].concat().join(" "),
            );
        }
        for section in lines.chunk_by(|a, b| a.section == b.section) {
            let numbers: String = shown.clone().map(|index| format!("{:>CELL$}", index + 1)).collect();
            page.line("");
            page.line(&(padded(section[0].section.names().1, LABEL + 2) + &numbers));
            let present =
                section.iter().take(ROOM.bars).filter(|line| line.rows[shown.clone()].iter().any(Option::is_some));
            present.for_each(|line| page.line(&row(line, shown.clone())));
            if section.len() > ROOM.bars {
                page.paragraph(2, &format!("The first {} of {}; --csv and --json have all.", ROOM.bars, section.len()));
            }
        }
    }
    page.text
}

fn row(line: &Line, shown: std::ops::Range<usize>) -> String {
    let cells = line.rows[shown].iter().map(|row| row.as_ref().map_or("-".to_owned(), |row| row.figure()));
    format!(
        "  {}{}",
        padded(&line.label, LABEL),
        cells.map(|cell| format!(" {cell:>0$}", CELL - 1)).collect::<String>()
    )
}
