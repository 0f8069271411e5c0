use knotwork_formula::{Expr, Formula, FormulaError};

/// The intercept as 0 or 1, then the terms' labels, then the offsets.
fn expand(right: &str) -> Result<String, FormulaError> {
    let columns = ["a", "Y", "size", "exposure"].map(String::from);
    let model = Formula::parse(&format!("y ~ {right}"))?.expand(&columns)?;
    let label = |term: &Vec<Expr>| term.iter().map(Expr::to_string).collect::<Vec<_>>().join(":");
    let mut words = vec![u8::from(model.intercept).to_string()];
    words.extend(model.terms.iter().map(label));
    words.extend(model.offsets.iter().map(|offset| format!("[{offset}]")));
    Ok(words.join(" "))
}

#[test]
fn terms_are_those_of_r() {
    for (right, expected) in [
        ("(a+b+c)^2", "1 a b c a:b a:c b:c"),
        ("a*b*c - a:b", "1 a b c a:c b:c a:b:c"),
        ("a/b/c", "1 a a:b a:b:c"),
        ("(a+b)/c", "1 a b a:b:c"),
        ("b:a + a", "1 a b:a"),
        ("a + b %in% (c+d)", "1 a b:c:d"),
        ("(a+b):(c+d)", "1 a:c a:d b:c b:d"),
        ("(a+b+c+d)^3 - b", "1 a c d a:b a:c a:d b:c b:d c:d a:b:c a:b:d a:c:d b:c:d"),
        ("a*(b+c) - 1", "0 a b c a:b a:c"),
        ("0 + a + 1", "1 a"),
        ("a - (b - 1)", "1 a"),
        ("-a + b:a", "1 a:b"),
    ] {
        assert_eq!(expand(right).unwrap(), expected);
    }
}

#[test]
fn a_dot_leaves_out_the_response_and_offsets() {
    assert_eq!(expand(".^2 + offset(log(exposure))").unwrap(), "1 a size a:size [log(exposure)]");
    assert_eq!(expand(". - SIZE").unwrap(), "1 a exposure");
}

#[test]
fn faults_get_advice() {
    let alphabet = ('a'..='z').map(String::from).collect::<Vec<_>>().join("+");
    for (right, advice) in [
        ("a + (1|g)", "s(g, bs=\"re\")"),
        ("a + (b < 2)", "I(b < 2)"),
        ("2 * a", "I()"),
        (". - sise", "`size`"),
        ("a:offset(b)", "interaction"),
        (&format!("({alphabet})^26"), "limit"),
    ] {
        assert!(expand(right).unwrap_err().message().contains(advice), "{right}");
    }
}

#[test]
fn two_thousand_terms_expand() {
    let terms: Vec<_> = (0..2000).map(|index| format!("s(x{index})")).collect();
    assert_eq!(expand(&terms.join("+")).unwrap(), format!("1 {}", terms.join(" ")));
}
