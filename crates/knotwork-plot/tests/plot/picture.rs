//! Reading a figure as a person would: by its tick labels.

use knotwork_core::Table;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use roxmltree::{Document, Node};

pub const BLUE: &str = "#0072B2";

pub fn elements<'a>(svg: &'a Document<'_>, tag: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    svg.descendants().filter(move |node| node.has_tag_name(tag))
}

pub fn number(node: Node<'_, '_>, attribute: &str) -> f64 {
    node.attribute(attribute).unwrap().parse().unwrap()
}

/// Every line of text in a well-formed SVG.
pub fn texts(svg: &str) -> Vec<String> {
    let svg = Document::parse(svg).unwrap();
    elements(&svg, "text").map(|node| node.text().unwrap().trim().to_owned()).collect()
}

/// Converts the page's coordinates to the data's, for a figure of one panel.
pub struct Axes([[(f64, f64); 2]; 2]);

impl Axes {
    pub fn read(svg: &Document<'_>) -> Self {
        let ticks = |anchor: &str, attribute: &str| {
            let own =
                elements(svg, "text").filter(|node| node.attribute("text-anchor") == Some(anchor));
            let value = |node: Node<'_, '_>| node.text()?.trim().replace('−', "-").parse().ok();
            let ticks: Vec<(f64, f64)> =
                own.filter_map(|node| Some((number(node, attribute), value(node)?))).collect();
            [ticks[0], ticks[ticks.len() - 1]]
        };
        Self([ticks("middle", "x"), ticks("end", "y")])
    }

    pub fn point(&self, x: f64, y: f64) -> (f64, f64) {
        let along = |[a, b]: [(f64, f64); 2], at: f64| a.1 + (at - a.0) * (b.1 - a.1) / (b.0 - a.0);
        (along(self.0[0], x), along(self.0[1], y))
    }

    pub fn path(&self, node: Node<'_, '_>) -> Vec<(f64, f64)> {
        let pairs = node
            .attribute("points")
            .unwrap()
            .split_whitespace()
            .map(|pair| pair.split_once(',').unwrap());
        pairs.map(|(x, y)| self.point(x.parse().unwrap(), y.parse().unwrap())).collect()
    }

    pub fn blue_lines(&self, svg: &Document<'_>) -> Vec<Vec<(f64, f64)>> {
        let blue = elements(svg, "polyline").filter(|node| node.attribute("stroke") == Some(BLUE));
        blue.map(|node| self.path(node)).collect()
    }

    pub fn dots(&self, svg: &Document<'_>) -> Vec<(f64, f64)> {
        elements(svg, "circle")
            .map(|dot| self.point(number(dot, "cx"), number(dot, "cy")))
            .collect()
    }
}

/// `y` is sin 2πx plus a little noise; `z`, `w` and the factor `g` have no effect.
pub fn wave(rows: usize) -> Table<'static> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut uniform = || (0..rows).map(|_| random.random()).collect::<Vec<f64>>();
    let [x, z, w, noise] = [uniform(), uniform(), uniform(), uniform()];
    let y = x
        .iter()
        .zip(&noise)
        .map(|(x, noise)| (std::f64::consts::TAU * x).sin() + 0.2 * (noise - 0.5))
        .collect();
    let g: Vec<&str> = (0..rows).map(|row| ["a", "b", "c"][row % 3]).collect();
    let named = [("y", y), ("x", x), ("z", z), ("w", w)].into_iter();
    named.fold(Table::new().with("g", g).unwrap(), |table, (name, values)| {
        table.with(name, values).unwrap()
    })
}
