//! `houserules manual`

use clap::Args;

use super::{Verdict, streams};
use crate::lang::diagnostics::{Diagnostic, Problem, Sources, Span};

/// Each page with its name and its text.
macro_rules! pages {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../docs/", $name, ".md")))),*] };
}

type Page = (&'static str, &'static str);

const GROUPS: &[(&str, &[Page])] = &[
    (
        "Start here",
        &[("readme", include_str!("../../README.md")), ("tutorial", include_str!("../../docs/tutorial.md"))],
    ),
    (
        "Guides",
        pages![
            "variants", "writing", "recipes", "editors", "choices", "serve", "simulate", "learn", "solve", "checking"
        ],
    ),
    ("Reference", pages!["commands", "reference", "expressions", "formats", "limits"]),
    ("Games", pages!["estates", "chutes", "eggy", "library"]),
    ("The project", pages!["architecture", "performance"]),
    ("Upgrading", &[("changelog", include_str!("../../CHANGELOG.md"))]),
];

#[derive(Args)]
#[command(after_help = "Examples:
  houserules manual tutorial | less
  houserules manual reference#rules")]
pub struct Manual {
    /// A page, or a section as a link names it. Without one, lists the pages
    page: Option<String>,
}

impl Manual {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        streams::print(&match &self.page {
            Some(link) => linked(link)?,
            None => contents(),
        })?;
        Ok(Verdict::Good)
    }
}

fn contents() -> String {
    let mut text = "Read a page with `houserules manual PAGE`.\n".to_owned();
    for (heading, pages) in GROUPS {
        text += &format!("\n{heading}\n");
        for (name, page) in *pages {
            text += &format!("  {name:<13} {}\n", page.lines().next().unwrap_or_default().trim_start_matches("# "));
        }
    }
    text
}

fn unknown(what: &str, name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Diagnostic {
    let problem = Problem::unknown(Span::default(), what, name, known);
    problem.or_help("`houserules manual` lists the pages").locate(&Sources::default())
}

/// As pages link to each other: `choices.md#agents`.
fn linked(link: &str) -> Result<String, Diagnostic> {
    let link = link.to_lowercase();
    let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
    let name = file.trim_start_matches("../").trim_start_matches("docs/").trim_end_matches(".md");
    let pages = || GROUPS.iter().flat_map(|(_, pages)| *pages);
    let (_, page) =
        pages().find(|(own, _)| *own == name).ok_or_else(|| unknown("page", name, pages().map(|page| page.0)))?;
    if anchor.is_empty() {
        return Ok((*page).to_owned());
    }
    let (lines, headings) = (Vec::from_iter(page.lines()), headings(page));
    let Some(index) = headings.iter().position(|heading| heading.anchor == anchor) else {
        return Err(unknown("section", anchor, headings.iter().map(|heading| &heading.anchor)));
    };
    let next = headings[index + 1..].iter().find(|later| later.level <= headings[index].level);
    Ok(lines[headings[index].line..next.map_or(lines.len(), |next| next.line)].join("\n").trim_end().to_owned() + "\n")
}

struct Heading {
    line: usize,
    level: usize,
    anchor: String,
}

fn headings(page: &str) -> Vec<Heading> {
    let (mut found, mut is_in_a_block) = (Vec::new(), false);
    for (line, text) in page.lines().enumerate() {
        is_in_a_block ^= text.starts_with("```");
        if !is_in_a_block && text.starts_with('#') {
            let title = text.trim_start_matches('#');
            let anchor = title
                .trim()
                .to_lowercase()
                .replace(' ', "-")
                .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "");
            found.push(Heading { line, level: text.len() - title.len(), anchor });
        }
    }
    found
}
