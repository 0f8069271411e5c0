//! The binomial distribution.

use knotwork_core::{Observations, ResponseKind, Scale, SecondOrder};

use crate::coordinate::Domain;
use crate::distribution::{Distribution, Loss, of_scale, weighted, whole};
use crate::special::elementary::{Chance, divergence, underflow};
use crate::special::gamma::saturated_count;
use crate::special::incomplete::beta_below;
use crate::{Linked, Logit};

/// The share of successes among as many trials as the row's weight.
pub type Binomial = Linked<BinomialLaw>;

impl Binomial {
    /// Logistic regression.
    pub fn logit() -> Self {
        Self::new(Logit)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct BinomialLaw;

impl Distribution for BinomialLaw {
    const NAME: &'static str = "binomial";
    const DOMAIN: Domain = Domain::Unit;
    const SCALE: Scale = Scale::Known;
    const RESPONSE: ResponseKind = ResponseKind::Proportion;
    const CANONICAL_LINK: Option<&'static str> = Some("logit");

    fn new(_: [f64; 2]) -> Self {
        Self
    }

    fn fault(y: f64) -> Option<&'static str> {
        if y < 0.0 {
            return Some("is negative, and a proportion cannot be");
        }
        (y > 1.0).then_some(
            "is above 1, and a proportion cannot be; for counts write cbind(successes, failures)",
        )
    }

    #[inline(always)]
    fn loss(self, y: f64, log_odds: f64, odds: f64) -> Loss {
        let (binary, chance) =
            (self.binary_loss(y, log_odds, odds), Chance::with_odds(log_odds, odds));
        let successes = divergence(y, chance.yes) + y * underflow(log_odds);
        let failures = divergence(1.0 - y, chance.no) + (1.0 - y) * underflow(-log_odds);
        let value = if (y == 0.0) | (y == 1.0) { binary.value } else { successes + failures };
        Loss { value, ..binary }
    }

    #[inline(always)]
    fn binary_loss(self, y: f64, log_odds: f64, odds: f64) -> Loss {
        let chance = Chance::with_odds(log_odds, odds);
        let against = if log_odds < 0.0 { y } else { 1.0 - y };
        let second = chance.yes * chance.no;
        let third = second * (chance.no - chance.yes);
        Loss {
            value: against * log_odds.abs() + chance.least_surprise(),
            first: (1.0 - y) * chance.yes - y * chance.no,
            second,
            third,
            information: second,
            information_slope: third,
            ..Loss::default()
        }
    }

    fn saturated(self, rows: Observations<'_>, _scale: f64) -> SecondOrder {
        let row = |(y, trials): (f64, f64)| {
            saturated_count(y * trials) + saturated_count((1.0 - y) * trials)
                - saturated_count(trials)
        };
        let mixed = weighted(rows).filter(|&(y, _)| y * (1.0 - y) != 0.0);
        of_scale([mixed.map(row).sum(), 0.0, 0.0])
    }

    fn variance(self, mean: f64) -> [f64; 2] {
        [mean * (1.0 - mean), 1.0 - 2.0 * mean]
    }

    fn below(self, y: f64, log_odds: f64, trials: f64, _scale: f64) -> f64 {
        let (successes, chance) = (whole(y * trials), Chance::from_log_odds(log_odds));
        if y >= 1.0 || successes >= trials {
            return 1.0;
        }
        beta_below([trials - successes, successes + 1.0], [chance.no, chance.yes])
    }
}
