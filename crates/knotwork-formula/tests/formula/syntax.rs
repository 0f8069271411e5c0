use knotwork_formula::{BinaryOperator, Expr, Formula, MAX_CHAIN, MAX_NESTING, Node};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn parse(text: &str) -> Expr {
    Expr::parse(text).unwrap()
}

#[test]
fn display_is_what_r_deparses() {
    for (text, deparsed) in [
        ("splines::ns(age,4L)", "ns(age, 4)"),
        ("I(humidity / 100)", "I(humidity/100)"),
        ("poly(x,3,raw=T)", "poly(x, 3, raw = TRUE)"),
        ("s(T,by=`F`,fx=`F`)", "s(T, by = F, fx = `F`)"),
        ("a %% b%in%c(1,2)", "a%%b %in% c(1, 2)"),
        ("100000+.0001+123456+1e-3", "1e+05 + 1e-04 + 123456 + 0.001"),
        ("`a b`*`größe`**2*pi*`pi`", "`a b` * größe^2 * pi * `pi`"),
        ("s(x,\n bs=“cr”) − 1 # note", "s(x, bs = \"cr\") - 1"),
    ] {
        assert_eq!(parse(text).to_string(), deparsed);
    }
}

#[test]
fn a_built_tree_is_given_the_parentheses_it_needs() {
    let (sum, difference) = (Box::new(parse("a + b")), Box::new(parse("c - d")));
    let product =
        Expr { node: Node::Binary(BinaryOperator::Multiply, sum, difference), span: 0..0 };
    assert_eq!(product.to_string(), "(a + b) * (c - d)");
}

#[test]
fn errors_point_at_the_place() {
    let error = Formula::parse("größe ~ s(x, k=) + z").unwrap_err().to_string();
    let expected =
        "expected a name or a value, not `)`\n  größe ~ s(x, k=) + z\n                 ^";
    assert_eq!(error, expected);
    for (text, advice) in [
        ("y + x", "needs a `~`"),
        ("y ~ s(x", "never closed"),
        ("y ~ d$x", "without the table"),
        ("y ~ body mass", "backticks"),
        ("y ~ I(1 < x < 2)", "do not chain"),
    ] {
        assert!(Formula::parse(text).unwrap_err().message().contains(advice), "{text}");
    }
}

#[test]
fn arguments_match_by_name_then_position() {
    let expr = parse("bs(deg = 2, 5, x = age)");
    let bound = expr.call().unwrap().bind(&["x", "df"], &["degree"]).unwrap();
    let given = ["x", "df", "degree"].map(|name| bound.get(name).unwrap().to_string());
    assert_eq!(given, ["age", "5", "2"]);

    let fault = |text, positional: &[&str]| {
        parse(text).call().unwrap().bind(positional, &["k", "bs"]).unwrap_err().to_string()
    };
    assert_eq!(fault("s(x, kk=5)", &["..."]), "s() has no argument `kk`; did you mean `k`?");
    assert!(fault("s(x, k=5, k=6)", &["..."]).contains("`k` twice"));
    assert!(fault("s(x, z)", &["x"]).contains("too many, `z`"));
}

#[test]
fn the_largest_expressions_work_and_larger_ones_are_refused() {
    let nested = |depth| format!("{}x{}", "abs(".repeat(depth), ")".repeat(depth));
    let chain = |length| vec!["x"; length].join("+");
    let table = knotwork_core::Table::new().with("x", vec![1.0]).unwrap();
    for (text, value) in [(nested(MAX_NESTING - 1), 1.0), (chain(MAX_CHAIN), MAX_CHAIN as f64)] {
        let expr = parse(&text);
        assert_eq!(parse(&expr.to_string()), expr.clone());
        assert_eq!(expr.evaluate(&table).unwrap().numbers(), Some(&[value][..]));
    }
    let stacked = (0..9).fold("x".to_owned(), |inner, _| format!("({inner})+{}", chain(1000)));
    let (powers, signs) = ("x^".repeat(30_000) + "x", "-".repeat(30_000) + "x");
    for text in [nested(30_000), chain(30_000), stacked, powers, signs, "x".repeat(2_000_000)] {
        let message = Expr::parse(&text).unwrap_err().to_string();
        assert!(message.contains("limit") && message.len() < 400, "{message}");
    }
}

fn expressions() -> impl Strategy<Value = String> {
    let number = any::<f64>().prop_map(|x| format!("{x:e}"));
    let leaf = prop_oneof![
        number,
        "x|T|NA|pi|`T`|'a\"b'|`\\PL{0,2}x`"
            .prop_filter("escape", |t| { !t.contains('\\') && t.matches('`').count() < 3 })
    ];
    leaf.prop_recursive(4, 24, 2, |inner| {
        let pair = (inner.clone(), "[-+*/^:&|]|%%|%in%", inner.clone());
        prop_oneof![
            pair.prop_map(|(a, operator, b)| format!("{a}{operator}{b}")),
            ("[-+!]", inner.clone()).prop_map(|(operator, a)| operator + &a),
            (inner.clone(), inner.clone()).prop_map(|(a, b)| format!("({a}=={b})")),
            ("c|seq|rep|cut|round|pmax|factor", inner.clone(), "|by=|levels=", inner)
                .prop_map(|(function, a, name, b)| format!("{function}({a},{name}{b})")),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn expressions_survive_saving(text in expressions()) {
        let expr = parse(&text);
        let saved = serde_json::to_string(&expr).unwrap();
        prop_assert_eq!(&serde_json::from_str::<Expr>(&saved).unwrap(), &expr);
        let table = knotwork_core::Table::new().with("x", vec![1.0, f64::NAN]).unwrap();
        prop_assert_eq!(expr.evaluate(&table).map_or(2, |column| column.rows()), 2);
    }

    #[test]
    fn any_name_survives(name in "(?s).{0,6}|pi|NA|TRUE|\\.5|a::b") {
        let column = Expr::column(&name);
        prop_assert_eq!(parse(&column.to_string()), column);
    }
}
