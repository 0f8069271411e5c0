//! What cannot be exported is named.

use knotwork_additive::{Expansion, Gam};
use knotwork_basis::Closures;
use knotwork_core::Table;
use knotwork_model::export::{ExportError, Target};

use crate::cases::CASES;
use crate::data::training;

fn refusal(formula: &str, target: Target) -> String {
    let model = Gam::formula(formula).unwrap().fit(&training(200)).unwrap();
    model.export(target).unwrap_err().to_string()
}

#[test]
fn targets_are_read_by_name() {
    Target::ALL.iter().for_each(|&target| assert_eq!(target.name().parse(), Ok(target)));
    assert_eq!("cobol".parse::<Target>(), Err(ExportError::UnknownTarget("cobol".into())));
}

#[test]
fn a_formula_fits_in_a_cell_or_is_refused() {
    for case in CASES.iter() {
        match case.model.export(Target::Excel) {
            Ok(formulas) => {
                assert!(formulas.split('\t').all(|f| f.len() <= 8192 && !f.contains('\n')))
            }
            Err(error) => assert!(case.is_large(), "{}: {error}", case.model.formula()),
        }
    }
    let message = refusal("y ~ z + s(x) + g", Target::Excel);
    assert!(message.contains("limit of 8192") && message.contains("s(x)"), "{message}");
}

#[test]
fn deep_nesting_is_refused_for_a_spreadsheet() {
    let formula = format!("y ~ {}x{}", "sin(".repeat(70), ")".repeat(70));
    assert!(refusal(&formula, Target::Excel).contains("limit of 64"));
}

#[test]
fn an_expression_that_doubles_at_each_level_is_refused() {
    let formula = format!("y ~ {}z{}", "trunc(".repeat(60), ")".repeat(60));
    assert!(refusal(&formula, Target::Sql).contains("limit"));
}

#[test]
fn what_has_no_translation_is_named() {
    assert!(refusal("y ~ x + I(g < 'b')", Target::Sql).contains("I(g < \"b\")"));
    assert!(refusal("y ~ is.na(n / floor(z))", Target::Excel).contains("is.na(n/floor(z))"));
    assert!(refusal("y ~ s(x, z, e, k=15)", Target::Rust).contains("s(x,z,e)"));
}

#[test]
fn a_users_own_basis_is_named() {
    let own = Expansion::custom("bump", ["x"], Closures::new(1).with(|x| (-x[0] * x[0]).exp()));
    let model = Gam::new("y").term(own).fit(&training(50)).unwrap();
    for &target in Target::ALL {
        assert!(model.export(target).unwrap_err().to_string().contains("bump(x)"));
    }
}

#[test]
fn a_nul_cannot_cut_a_query_short() {
    let table = Table::new().with("y", vec![1.0, 2.0, 4.0, 3.0]).unwrap();
    let table = table.with("g", vec!["a", "ab\0c", "ab\0c", "a"]).unwrap();
    let model = Gam::formula("y ~ g").unwrap().fit(&table).unwrap();
    assert!(model.export(Target::Sql).unwrap_err().to_string().contains("\"ab\""));
}
