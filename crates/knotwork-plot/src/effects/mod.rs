//! A panel for each term.

mod curves;
mod dots;
mod input;
mod lattice;
mod levels;
mod surfaces;

use knotwork_core::{Source, Table};
use knotwork_inference::FittedRows;
use knotwork_model::anatomy::{Term, TermKind};
use knotwork_model::{Model, Note};

use crate::drawing::Extent;
use crate::html::decimal;
use crate::sample::{self, quantile, sorted};
use crate::{Figure, Panel, PlotError};
use dots::Dots;
use lattice::{Estimate, Lattice};

/// No curve's axis spans less than this share of the widest effect's, or a term that was shrunk to
/// nothing would be magnified until it looked real.
const LEAST_SHARE: f64 = 0.02;

/// Each term's effect on the scale of the link, with its 95% interval.
///
/// With data, curves get a rug and partial residuals, and surfaces are blank far from any row.
pub fn effects(model: &Model, data: Option<&dyn Source>) -> Result<Figure, PlotError> {
    figure(model, data.map(|data| sample::draw(model, data)).transpose()?.as_ref())
}

/// One term, with all that its panels need.
struct Subject<'m> {
    model: &'m Model,
    term: &'m Term,
    lattice: Lattice<'m>,
    /// For some of the data, the lattice's inputs and then the partial residual.
    rows: Option<Table<'static>>,
    dots: Option<Dots>,
}

/// A term's panels.
struct Picture {
    panels: Vec<Panel>,
    /// What their vertical axes must span, if they hold curves.
    heights: Option<Extent>,
    has_dots: bool,
}

impl Picture {
    fn of(panels: Vec<Panel>) -> Self {
        Self { panels, heights: None, has_dots: false }
    }
}

pub(crate) fn figure(model: &Model, rows: Option<&FittedRows<'_>>) -> Result<Figure, PlotError> {
    let terms: Vec<&Term> =
        model.terms().iter().filter(|term| term.kind != TermKind::Intercept).collect();
    if terms.is_empty() {
        return Err(PlotError::NoTerms);
    }
    let dots = rows.map(|rows| Dots::new(model, rows)).transpose()?;
    let picture = |term| -> Result<Picture, PlotError> {
        let Some(lattice) = Lattice::new(model, term)? else {
            let panel = Panel::new().title(&term.label).note("too many levels to draw");
            return Ok(Picture::of(vec![panel]));
        };
        let rows = rows.map(|rows| rows.partial_residuals(&term.label)).transpose()?;
        let subject = Subject { model, term, lattice, rows, dots };
        match *subject.lattice.continuous() {
            [] => levels::picture(&subject),
            [x] => curves::picture(&subject, x),
            [x, y, ..] => surfaces::picture(&subject, [x, y]),
        }
    };
    let pictures = terms.iter().copied().map(picture).collect::<Result<Vec<_>, _>>()?;

    let mut caption = caption(model);
    if let Some((rows, dots)) = rows.zip(dots).filter(|_| pictures.iter().any(|p| p.has_dots)) {
        caption += &dots.caption(rows);
    }
    let heights = shared_heights(&terms, &pictures);
    let panels = pictures.into_iter().zip(heights).flat_map(|(picture, heights)| {
        picture.panels.into_iter().map(move |panel| match heights {
            Some(Extent { low, high }) => panel.y_range(low..=high),
            None => panel,
        })
    });
    Ok(Figure::new(panels).caption(caption))
}

/// The vertical extent of each term's curves. The levels of a `by` factor share one.
fn shared_heights(terms: &[&Term], pictures: &[Picture]) -> Vec<Option<Extent>> {
    let by_level =
        |term: &Term| term.smooth()?.by.and_then(|(variable, level)| Some((variable, level?)));
    let are_siblings = |a: &(&&Term, _), b: &(&&Term, _)| {
        by_level(a.0).zip(by_level(b.0)).is_some_and(|(a, b)| a.0 == b.0 && a.1 < b.1)
    };
    let own: Vec<_> = terms.iter().zip(pictures.iter().map(|picture| picture.heights)).collect();
    let widest =
        own.iter().filter_map(|(_, heights)| *heights).map(Extent::length).fold(0.0, f64::max);
    let shared = own.chunk_by(are_siblings).flat_map(|family| {
        let all = family.iter().filter_map(|(_, heights)| *heights).reduce(Extent::union);
        let widened = all.map(|all| {
            let lack = (LEAST_SHARE * widest - all.length()).max(0.0) / 2.0;
            Extent { low: all.low - lack, high: all.high + lack }
        });
        std::iter::repeat_n(widened, family.len())
    });
    shared.collect()
}

fn caption(model: &Model) -> String {
    let frame = &model.record().frame;
    let response = frame.response.map(|index| frame.variables[index].name()).unwrap_or_default();
    let scale = match model.family().link().name() {
        _ if model.classes().is_some() => {
            ", on each class's log probability less the classes' mean".into()
        }
        "identity" => String::new(),
        link => format!(", on the {link} scale"),
    };
    format!("Effects on {response}{scale}. Bands and bars are 95% intervals.")
}

impl Subject<'_> {
    /// An empty panel for the part of the term that some words, if any, single out.
    fn panel(&self, qualifiers: impl IntoIterator<Item = String>) -> Panel {
        let title: Vec<String> = [self.term.label.clone()].into_iter().chain(qualifiers).collect();
        let edf = self.term.smooth().map(|_| format!("edf {}", decimal(self.term.edf, 1)));
        let is_separated = |note: &Note| matches!(note, Note::Separation(terms) if terms.contains(&self.term.label));
        let warning = self.model.notes().iter().any(is_separated).then(|| "separation".to_owned());
        Panel::new().title(title.join(", ")).note(warning.or(edf).unwrap_or_default())
    }

    /// The words that single out a class of a multinomial model.
    fn class(&self, index: usize) -> Option<String> {
        self.model.classes().map(|classes| format!("class {}", classes[index]))
    }

    fn effect_label(&self) -> String {
        match self.term.smooth().and_then(|smooth| smooth.by) {
            Some((by, None)) => {
                format!("Effect per unit of {}", self.model.record().frame.variables[by].name())
            }
            _ => "Effect".into(),
        }
    }
}

/// The extent of some estimates and their intervals. The few intervals that dwarf the rest, as
/// under separation, are left to run off the axis.
fn reach<'e>(estimates: impl Iterator<Item = &'e Estimate> + Clone) -> Extent {
    let fits = Extent::of(estimates.clone().map(|estimate| estimate.fit));
    let widths = sorted(estimates.clone().map(|estimate| estimate.upper - estimate.lower));
    let allowed = fits.length() + 3.0 * quantile(&widths, 0.5);
    let ends =
        estimates.flat_map(|e| [e.lower.max(fits.low - allowed), e.upper.min(fits.high + allowed)]);
    fits.union(Extent::of(ends))
}
