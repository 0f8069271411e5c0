//! Users' labels stay text.

use knotwork_plot::{Figure, Panel, Series, effects, report, summary_html};
use roxmltree::Document;

use crate::models::fit;
use crate::picture::{texts, wave};

/// Labels, and how they should read.
const LABELS: [(&str, &str); 6] = [
    ("it's", "it's"),
    ("<b>", "<b>"),
    ("]]>", "]]>"),
    ("\"&amp;", "\"&amp;"),
    ("a\0\n\u{1b}", r"a\u{0}\n\u{1b}"),
    ("\u{ffff}\u{202e}", r"\u{ffff}\u{202e}"),
];

#[test]
fn in_every_place_in_a_figure() {
    for (label, shown) in LABELS {
        let panel = Panel::new().title(label).note(label).x_label(label).y_label(label);
        let figure = Figure::new([panel.with(Series::horizontal(0.0).label(label))]);
        let texts = texts(&figure.title(label).caption(label).to_svg());
        assert_eq!(texts.iter().filter(|text| *text == shown).count(), 7, "{texts:?}");
    }
}

#[test]
fn in_a_models_pictures_and_tables() {
    let levels: Vec<&str> =
        (0..70).map(|row| LABELS.get(row % 7).map_or(" ", |label| label.0)).collect();
    let data = wave(70).with("</title><b>", levels).unwrap();
    let model = fit("y ~ `</title><b>`", &data);

    let drawn = texts(&effects(&model, Some(&data)).unwrap().to_svg());
    let summary = summary_html(&model);
    let summary = Document::parse(&summary).unwrap();
    let cells: Vec<&str> = summary.descendants().filter_map(|node| node.text()).collect();
    for (_, shown) in LABELS {
        assert!(drawn.iter().any(|text| text == shown), "{shown}");
        assert!(cells.iter().any(|cell| cell.ends_with(shown)), "{shown}");
    }
    let page = report(&model, Some(&data)).unwrap();
    assert!(!page.contains("<b>") && !page.contains("]]>"));
    assert_eq!(page.matches("</title>").count(), 1);
    assert!(page.chars().all(|character| character == '\n' || !character.is_control()));
}
