//! Solving f(x) = y. A function is given by its derivatives: `function(x, order)`.

/// Looks between the outermost of two or more `edges`, then between neighbouring ones, then ever
/// further outside them.
pub(crate) fn search(function: impl Fn(f64, usize) -> f64, y: f64, edges: &[f64]) -> Option<f64> {
    let (low, high) = (edges[0], edges[edges.len() - 1]);
    let reaches = (0..64).map(|doublings| (high - low) * 2f64.powi(doublings));
    let outside = reaches.flat_map(|reach| [(high, high + reach), (low - reach, low)]);
    let spans = edges.windows(2).map(|ends| (ends[0], ends[1].next_down()));
    let mut brackets = [(low, high)].into_iter().chain(spans).chain(outside);
    brackets.find_map(|(low, high)| solve(&function, y, low, high))
}

/// Newton's method inside a shrinking bracket. It bisects when a step would leave the bracket or
/// fails to halve.
fn solve(function: impl Fn(f64, usize) -> f64, y: f64, mut low: f64, mut high: f64) -> Option<f64> {
    let (below, above) = (function(low, 0) - y, function(high, 0) - y);
    let rounding = 8.0 * f64::EPSILON * y.abs();
    if below.abs().min(above.abs()) <= rounding {
        return Some(if below.abs() <= rounding { low } else { high });
    }
    if (below < 0.0) == (above < 0.0) || !(above - below).is_finite() {
        return None;
    }
    let mut x = low + (high - low) * (below / (below - above));
    let mut last_step = high - low;
    loop {
        let (miss, slope) = (function(x, 0) - y, function(x, 1));
        *(if (miss < 0.0) == (below < 0.0) { &mut low } else { &mut high }) = x;
        let (newton, middle) = (x - miss / slope, low.midpoint(high));
        if miss == 0.0 || newton == x {
            return Some(x);
        }
        if middle <= low || middle >= high {
            // A bracket also closes on a jump, which is no solution.
            let allowed = 1e-10 * (above - below).abs() + (slope * (high - low)).abs() + rounding;
            return (miss.abs() <= allowed).then_some(x);
        }
        let converges = low < newton && newton < high && (newton - x).abs() <= last_step / 2.0;
        let next = if converges { newton } else { middle };
        (last_step, x) = ((next - x).abs(), next);
    }
}
