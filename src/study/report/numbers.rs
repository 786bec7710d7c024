//! Numbers as people read them.

use crate::study::simulate::{Figure, Rate};

/// The most camps, causes or the like that are spelt out.
pub const FEW: usize = 3;

/// "1,234,567"
pub fn grouped(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// "1 game", "10,000 games"
pub fn counted(count: u64, noun: &str) -> String {
    crate::lang::diagnostics::plural(grouped(count), noun)
}

/// "a, b and c"
pub fn listed(items: &[String], left_out: u64) -> String {
    let more = (left_out > 0).then(|| format!("{} more", grouped(left_out)));
    let all: Vec<&str> = items.iter().chain(&more).map(String::as_str).collect();
    match all.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => all.concat(),
    }
}

/// With one decimal. What is rare never reads as impossible, nor what is likely as certain.
pub fn percent(share: f64) -> String {
    match share {
        _ if share > 0.0 && share < 0.0005 => "<0.1%".to_owned(),
        _ if (0.9995..1.0).contains(&share) => ">99.9%".to_owned(),
        _ => format!("{:.1}%", share * 100.0),
    }
}

/// For sentences: "25%", "39.9%".
pub fn short_percent(share: f64) -> String {
    percent(share).replace(".0%", "%")
}

pub fn interval(rate: Rate) -> String {
    let [low, high] = rate.interval().map(|end| end * 100.0);
    format!("{low:.1}-{high:.1}")
}

/// A mean, with at least three digits that count.
pub fn amount(value: f64) -> String {
    match value {
        0.0 => "0".to_owned(),
        ..0.001 => "<0.001".to_owned(),
        ..1.0 => format!("{value:.3}"),
        ..10.0 => format!("{value:.2}"),
        ..1000.0 => format!("{value:.1}"),
        _ => grouped(value.round() as u64),
    }
}

/// A mean that may be below 0.
pub fn signed(value: f64) -> String {
    format!("{}{}", if value < 0.0 { "-" } else { "" }, amount(value.abs()).replace("<0.001", "0.000"))
}

/// With four decimals. What is rare never reads as impossible, nor what is likely as certain.
pub fn exact_chance(share: f64) -> String {
    match share {
        _ if share <= 0.0 => "0%".to_owned(),
        _ if share >= 1.0 - 1e-12 => "100%".to_owned(),
        _ if share < 1e-5 => format!("{:.2e}%", share * 100.0),
        _ if share > 1.0 - 5e-7 => ">99.9999%".to_owned(),
        _ => format!("{:.4}%", share * 100.0),
    }
}

/// With up to six decimals.
pub fn exact_mean(value: f64) -> String {
    let text = format!("{:.*}", if value.abs() < 10.0 { 6 } else { 4 }, value);
    let text = text.trim_end_matches('0').trim_end_matches('.');
    if text == "-0" { "0" } else { text }.to_owned()
}

pub fn figure(figure: Figure) -> String {
    match figure {
        Figure::Rate(rate) => percent(rate.value()),
        Figure::Mean(mean) => signed(mean.value),
        Figure::PerGame { mean, .. } => amount(mean),
        Figure::Share { share, .. } => percent(share),
        Figure::Exact { value, is_chance: true, .. } => exact_chance(value),
        Figure::Exact { value, .. } => exact_mean(value),
    }
}

/// Its interval, if it has one.
pub fn range(figure: Figure) -> String {
    match (figure, figure.interval()) {
        (Figure::Rate(rate), _) => interval(rate),
        (_, Some([low, high])) => format!("{} to {}", signed(low), signed(high)),
        (_, None) => String::new(),
    }
}
