//! Figures of plain numbers and of bases.

use knotwork_basis::PiecewisePolynomial;
use knotwork_core::Basis;
use knotwork_plot::{Figure, Panel, PlotError, Series, basis_functions, basis_functions_over};
use resvg::tiny_skia::Pixmap;
use roxmltree::Document;

use crate::picture::{Axes, elements, number, texts};

#[test]
fn a_curve_passes_through_its_points_and_breaks_at_a_gap() {
    let points = [(0.0, -3.0), (1.0, 5.0), (2.0, f64::NAN), (3.0, 1.0), (4.0, 2.0)];
    let svg = Figure::new([Panel::new().with(Series::curve(points))]).to_svg();
    let svg = Document::parse(&svg).unwrap();
    let lines = Axes::read(&svg).blue_lines(&svg);
    assert_eq!(lines.len(), 2);
    for (drawn, given) in lines.concat().iter().zip([0, 1, 3, 4].map(|index| points[index])) {
        assert!((drawn.0 - given.0).abs() < 0.01 && (drawn.1 - given.1).abs() < 0.01, "{drawn:?}");
    }
}

#[test]
fn any_numbers_give_a_picture_that_stays_on_its_page() {
    let awkward = [
        0.0,
        1.0,
        1.0 + 1e-15,
        1.0 + 1e-11,
        -1e-320,
        1e-299,
        -1e299,
        f64::MAX,
        f64::INFINITY,
        f64::NAN,
    ];
    for (a, b) in awkward.into_iter().flat_map(|a| awkward.map(|b| (a, b))) {
        let points = [(a, b), (b, a)];
        let mut panel =
            Panel::new().with(Series::curve(points).dashed()).with(Series::points(points));
        panel.extend([
            Series::band([(a, a, b), (b, b, a)]),
            Series::rug([a, b]),
            Series::horizontal(a),
        ]);
        let svg =
            Figure::new([panel.clone().dates(), panel.y_range(b..=a)]).panel_size(0, 0).to_svg();
        let svg = Document::parse(&svg).unwrap();
        let on_page = |text| {
            (0.0..4000.0).contains(&number(text, "x")) && (0.0..2000.0).contains(&number(text, "y"))
        };
        assert!(elements(&svg, "text").all(on_page), "{a} and {b}");
    }
    assert!(texts(&Figure::new([]).to_svg()).is_empty());
}

#[test]
fn a_png_has_smooth_text_from_the_embedded_font() {
    let greys_in_title = |title: &str| {
        let png = Figure::new([Panel::new()]).panel_size(200, 200).title(title).to_png().unwrap();
        let image = Pixmap::decode_png(&png).unwrap();
        assert_eq!(image.width(), 600);
        let mut greys: Vec<u8> =
            image.pixels()[..600 * 80].iter().map(|pixel| pixel.red()).collect();
        greys.sort_unstable();
        greys.dedup();
        greys.len()
    };
    assert!(greys_in_title("Größe λ") > 8);
    assert_eq!(greys_in_title("\u{a0}\u{200b}"), 1);
}

#[test]
fn a_vast_png_is_refused() {
    let figure = Figure::new(vec![Panel::new(); 9]).panel_size(4000, 4000);
    assert!(figure.to_png().unwrap_err().to_string().contains("limit"));
}

#[test]
fn a_step_function_is_drawn_on_its_own_piece_alone() {
    let steps = PiecewisePolynomial::new(0.0..=3.0, [1.0, 2.0], 0).unwrap();
    let svg = basis_functions(&steps).unwrap().to_svg();
    let svg = Document::parse(&svg).unwrap();
    let first = Axes::read(&svg).blue_lines(&svg).pop().unwrap();
    assert!(first.iter().all(|point| (point.1 - 1.0).abs() < 0.01));
    assert!(first[0].0.abs() < 0.01 && (first[first.len() - 1].0 - 1.0).abs() < 0.01);
}

/// Each of some inputs, as a function.
struct Coordinates(usize);

impl Basis for Coordinates {
    fn dimension(&self) -> usize {
        self.0
    }

    fn values(&self, point: &[f64], out: &mut [f64]) {
        out.copy_from_slice(point);
    }

    fn inputs(&self) -> usize {
        self.0
    }
}

#[test]
fn bases_of_two_inputs_are_drawn_and_of_three_refused() {
    let labels = texts(&basis_functions(&Coordinates(2)).unwrap().to_svg());
    assert!(["h1", "h2", "x1", "x2"].iter().all(|label| labels.iter().any(|text| text == label)));
    assert!(matches!(basis_functions(&Coordinates(3)), Err(PlotError::Inputs(3))));
    assert!(matches!(
        basis_functions_over(&Coordinates(1), &[0.0..=f64::NAN]),
        Err(PlotError::Ranges(1))
    ));
}
