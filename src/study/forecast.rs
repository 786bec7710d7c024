//! A forecast's shares, with their noise.

use super::simulate::Rate;
use crate::game::forecast::Forecast;

/// One line, so that nobody takes a prediction for a fact.
pub fn shares(forecast: &Forecast) -> String {
    const SHOWN: usize = 8;
    let mut counts: Vec<_> = forecast.counts.iter().collect();
    if counts.len() > SHOWN {
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    }
    let share = |(output, count): &(&String, &u64)| {
        format!("{} {:.1}%", output.replace('\n', " / "), 100.0 * **count as f64 / forecast.playouts as f64)
    };
    let shares: Vec<String> = counts.iter().take(SHOWN).map(share).collect();
    format!(
        "forecast from {} playouts, as the input leaves the game open: {} (margin {:.1} points){}",
        forecast.playouts,
        shares.join(", "),
        100.0 * margin(forecast),
        if is_too_close(forecast) { "; too close to call" } else { "" }
    )
}

/// Each output, with its share of the playouts.
pub fn rates(forecast: &Forecast) -> impl Iterator<Item = (&String, Rate)> {
    forecast.counts.iter().map(|(output, count)| (output, Rate::new(*count, forecast.playouts)))
}

/// The furthest that any share's interval reaches from it.
fn margin(forecast: &Forecast) -> f64 {
    let reaches = rates(forecast).flat_map(|(_, rate)| rate.interval().map(|end| (end - rate.value()).abs()));
    reaches.fold(0.0, f64::max)
}

/// The two best shares come from one sample, so the test is whether the playouts that gave either could be an even split.
pub fn is_too_close(forecast: &Forecast) -> bool {
    let mut counts: Vec<u64> = forecast.counts.values().copied().collect();
    counts.sort_unstable();
    let [best, second] = [counts.pop(), counts.pop()].map(Option::unwrap_or_default);
    let [lowest, _] = Rate::new(best, best + second).interval();
    lowest <= 0.5
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(counts: [u64; 3]) -> String {
        let outputs = ["a", "b", "c"].map(str::to_owned);
        shares(&Forecast { playouts: counts.iter().sum(), counts: outputs.into_iter().zip(counts).collect(), steps: 0 })
    }

    #[test]
    fn the_margin_is_that_of_the_widest_interval() {
        assert!(line([50, 25, 25]).ends_with("a 50.0%, b 25.0%, c 25.0% (margin 9.6 points)"));
    }

    /// A lead is noise up to 1.96 times the root of the two counts together, which is 58.8 here.
    #[test]
    fn a_lead_within_noise_is_too_close_to_call() {
        assert!(line([421, 100, 479]).ends_with("; too close to call"));
        assert!(line([420, 100, 480]).ends_with("points)"));
        assert!(line([100, 800, 100]).ends_with("points)"));
    }
}
