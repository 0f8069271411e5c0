//! Pictures of the residuals.

use knotwork_core::Source;
use knotwork_inference::{Autocorrelation, CheckOptions, FittedRows, check};
use knotwork_model::Model;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::drawing::Extent;
use crate::sample::{self, MOST_DOTS, group_means, last_columns, quantile, sorted, thinned};
use crate::{Colour, Figure, Panel, PlotError, Series};

const RESIDUAL: &str = "Deviance residual";
const OUTLIERS: usize = 10;
const MOST_GROUPS: usize = 20;

/// The residuals' distribution, their course along the fit and the rows, and their autocorrelation.
///
/// A response of yes or no, or of classes, gets only the panels that mean something for it.
pub fn diagnostics(model: &Model, data: &dyn Source) -> Result<Figure, PlotError> {
    let checked = check(model, data, &CheckOptions::default())?;
    figure(model, &sample::draw(model, data)?, &checked.autocorrelation)
}

pub(crate) fn figure(
    model: &Model,
    rows: &FittedRows<'_>,
    autocorrelation: &Autocorrelation,
) -> Result<Figure, PlotError> {
    let table = rows.table()?;
    let [row, response, fit, link, raw, deviance, pearson] = last_columns(&table);
    let against = |title: &str, (x_label, x): (&str, &[f64]), (y_label, y): (&str, &[f64])| {
        scatter(x, y).title(title).x_label(x_label).y_label(y_label)
    };
    let zero = || Series::horizontal(0.0).colour(Colour::Black);
    let agreement = || {
        let Extent { low, high } = Extent::of(fit.iter().copied());
        let panel = against("Response against fit", ("Fitted value", fit), ("Response", response));
        panel.with(Series::curve([(low, low), (high, high)]).colour(Colour::Black).thin())
    };
    // Unlike deviance residuals, these have a mean of zero under any family.
    let is_yes_or_no = sample::is_yes_or_no(model, &table);
    let centred =
        if is_yes_or_no { ("Response less fit", raw) } else { ("Pearson residual", pearson) };
    let along_fit =
        || against("Residuals against fit", ("Linear predictor", link), centred).with(zero());
    let along_rows =
        |residuals| against("Residuals in row order", ("Row", row), residuals).with(zero());

    let mut panels = if model.classes().is_some() {
        let own =
            histogram(fit).title("Probability of the true class").x_label("Fitted probability");
        vec![own, along_rows((RESIDUAL, deviance))]
    } else if is_yes_or_no {
        vec![agreement(), along_fit(), along_rows(centred)]
    } else {
        let distribution = histogram(deviance).title("Histogram of residuals").x_label(RESIDUAL);
        vec![
            normal_quantiles(deviance),
            distribution,
            agreement(),
            along_fit(),
            along_rows(centred),
        ]
    };
    panels.push(correlogram(autocorrelation));
    let caption = "Red lines join the means of groups of neighbouring rows. Dashed lines bound \
                   95% of the autocorrelations of independent residuals.";
    Ok(Figure::new(panels).caption(caption.to_owned() + &sample::thinning_note(rows, MOST_DOTS)))
}

/// Dots, and a line through the means of groups of neighbours, which shows a trend that dots hide.
fn scatter(x: &[f64], y: &[f64]) -> Panel {
    let mut points: Vec<(f64, f64)> = x.iter().copied().zip(y.iter().copied()).collect();
    let trend = Series::curve(group_means(points.clone(), MOST_GROUPS)).colour(Colour::Red);

    // Thinning spares the highest and lowest, which are what a reader looks for.
    points.sort_by(|a, b| a.1.total_cmp(&b.1));
    let tail = (points.len() / 2).min(OUTLIERS);
    let (lowest, rest) = points.split_at(tail);
    let (middle, highest) = rest.split_at(rest.len() - tail);
    let dots = lowest.iter().chain(thinned(middle.iter(), MOST_DOTS)).chain(highest);
    Panel::new().with(Series::points(dots.copied())).with(trend)
}

/// The ordered residuals against a normal sample's, with a line through their quartiles.
fn normal_quantiles(residuals: &[f64]) -> Panel {
    let (ordered, normal) = (sorted(residuals.iter().copied()), Normal::standard());
    let expected = |rank: usize| normal.inverse_cdf((rank as f64 + 0.5) / ordered.len() as f64);
    let mut points: Vec<(f64, f64)> =
        (0..ordered.len()).map(expected).zip(ordered.iter().copied()).collect();
    // Only the crowded middle loses dots.
    points.dedup_by(|next, kept| next.0 - kept.0 < 0.01);

    let (lower, upper) = (quantile(&ordered, 0.25), quantile(&ordered, 0.75));
    let slope = (upper - lower) / (2.0 * normal.inverse_cdf(0.75));
    let ends = points.first().into_iter().chain(points.last());
    let line = Series::curve(ends.map(|&(x, _)| (x, (lower + upper) / 2.0 + slope * x)));
    Panel::new()
        .title("Normal quantile plot")
        .x_label("Normal quantile")
        .y_label(RESIDUAL)
        .with(Series::points(points).colour(Colour::Blue))
        .with(line.colour(Colour::Black).thin())
}

fn histogram(values: &[f64]) -> Panel {
    let extent = Extent::of(values.iter().copied()).padded(0.0);
    // Rice's rule.
    let bins = (2.0 * (values.len() as f64).cbrt()).clamp(5.0, 40.0) as usize;
    let mut counts = vec![0.0; bins];
    for &value in values.iter().filter(|&&value| extent.contains(value)) {
        counts[((extent.share(value) * bins as f64) as usize).min(bins - 1)] +=
            100.0 / values.len() as f64;
    }
    let width = extent.length() / bins as f64;
    let bar =
        |(left, percent): (f64, f64)| [(left + 0.04 * width, 0.0), (left + 0.96 * width, percent)];
    Panel::new()
        .y_label("Percent of rows")
        .with(Series::bars(extent.spaced(bins + 1).zip(counts).map(bar)))
}

fn correlogram(autocorrelation: &Autocorrelation) -> Panel {
    let lags = || (1..).map(f64::from).zip(autocorrelation.lags.iter().copied());
    let bound = Normal::standard().inverse_cdf(0.975) / (autocorrelation.rows as f64).sqrt();
    // Correlations too small to matter should look small.
    let heights = Extent::of(lags().map(|(_, r)| r).chain([-bound, bound, -0.1, 0.1]));
    Panel::new()
        .title("Autocorrelation of residuals")
        .x_label("Lag in rows")
        .y_label("Correlation")
        .x_range(0.0..=autocorrelation.lags.len().max(10) as f64)
        .y_range(heights.low..=heights.high)
        .with(Series::horizontal(0.0).colour(Colour::Black))
        .with(Series::horizontal(bound).dashed())
        .with(Series::horizontal(-bound).dashed())
        .with(Series::segments(lags().map(|(lag, r)| [(lag, 0.0), (lag, r)])))
        .with(Series::estimates(lags()))
}
