use knotwork_family::{Multinomial, by_name};

use crate::families;

#[test]
fn spellings_from_r_are_known() {
    for (text, family, link) in [
        ("Gamma", "gamma", "log"),
        ("Gamma(link=inverse)", "gamma", "inverse"),
        (" binomial(link = \"probit\")", "binomial", "probit"),
        ("inverse.gaussian('1/mu^2')", "inverse-gaussian", "inverse-square"),
        ("mgcv::nb()", "nb", "log"),
        ("tw", "tweedie", "log"),
        ("betar", "beta", "logit"),
        ("SCAT", "scaled-t", "identity"),
        ("multinomial", "multinomial", "logit"),
    ] {
        let found = by_name(text, None).unwrap();
        assert_eq!((found.name(), found.link().name()), (family, link));
    }
}

#[test]
fn a_family_is_found_again_by_its_own_names() {
    for family in families() {
        let again = by_name(family.name(), Some(family.link().name())).unwrap();
        assert_eq!(format!("{again:?}"), format!("{family:?}"));
    }
}

#[test]
fn faults_get_advice() {
    for (family, link, advice) in [
        ("poison", None, "`poisson`?"),
        ("binomial", Some("probt"), "`probit`?"),
        ("poisson", Some("logit"), "no link `logit`"),
        ("binomial(probit)", Some("logit"), "two links"),
        ("nb(theta = 2)", None, "always estimated"),
    ] {
        let message = by_name(family, link).unwrap_err().to_string();
        assert!(message.contains(advice), "{message}");
    }
    assert!(Multinomial::new(101).unwrap_err().to_string().contains("limit"));
}

#[test]
fn bad_responses_are_found() {
    for (family, bad, fault) in [
        ("poisson", -1.0, "negative"),
        ("binomial", -1.0, "negative"),
        ("binomial", 2.0, "above 1"),
        ("gamma", 0.0, "zero"),
        ("beta", 1.0, "strictly between"),
    ] {
        let (row, message) = by_name(family, None).unwrap().check(&[0.5, bad]).unwrap_err();
        assert!(row == 1 && message.contains(fault), "{family}: {message}");
    }
}
