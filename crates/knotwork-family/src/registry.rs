//! Families and links by name.

use std::sync::Arc;

use knotwork_core::Family;

use crate::coordinate::Domain;
use crate::distribution::Distribution;
use crate::*;

type Maker = fn(link: Option<&str>) -> Result<Arc<dyn Family>, FamilyError>;

/// Each family's own name, its other spellings, and how to make it.
const FAMILIES: &[(&str, &[&str], Maker)] = &[
    ("gaussian", &["normal"], Gaussian::named),
    ("binomial", &[], Binomial::named),
    ("poisson", &[], Poisson::named),
    ("gamma", &[], Gamma::named),
    ("inverse-gaussian", &[], InverseGaussian::named),
    ("quasipoisson", &[], QuasiPoisson::named),
    ("quasibinomial", &[], QuasiBinomial::named),
    ("nb", &["negbin", "negative-binomial"], NegativeBinomial::named),
    ("tweedie", &["tw"], Tweedie::named),
    ("beta", &["betar"], Beta::named),
    ("scaled-t", &["scat"], ScaledT::named),
    ("multinomial", &["multinom"], multinomial),
];

/// The family with a name, and its default link unless another is given.
///
/// Case and punctuation do not count, R's spellings are known, and the link may be written as in
/// R: `Gamma(link = log)`. `"multinomial"` has two classes; see [`Multinomial::new`] for more.
pub fn by_name(family: &str, link: Option<&str>) -> Result<Arc<dyn Family>, FamilyError> {
    let call = family.trim().strip_suffix(')').and_then(|call| call.split_once('('));
    let (name, argument) = call.unwrap_or((family, ""));
    let name = name.rsplit("::").next().unwrap_or(name);
    let wanted = folded(name);
    let found = FAMILIES.iter().find(|(own, others, _)| {
        std::iter::once(own).chain(*others).any(|spelling| folded(spelling) == wanted)
    });
    let Some((_, _, make)) = found else {
        let known = FAMILIES.iter().map(|family| family.0).collect();
        return Err(FamilyError::UnknownFamily { name: name.to_owned(), known });
    };
    match (link_argument(argument)?, link) {
        (Some(a), Some(b)) if folded(a) != folded(b) => {
            Err(FamilyError::TwoLinks(a.into(), b.into()))
        }
        (inside, outside) => make(inside.or(outside)),
    }
}

fn folded(name: &str) -> String {
    let letters: String = name.chars().filter(|c| c.is_alphanumeric()).collect();
    letters.to_lowercase().replace("1mu2", "inversesquare")
}

/// The link in what a family's parentheses hold.
fn link_argument(argument: &str) -> Result<Option<&str>, FamilyError> {
    let (name, value) = argument.split_once('=').unwrap_or(("link", argument));
    let value = value.trim().trim_matches(['"', '\'', '“', '”', '‘', '’']);
    if name.trim() != "link" || value.contains(',') || value.parse::<f64>().is_ok() {
        return Err(FamilyError::Argument(argument.trim().to_owned()));
    }
    Ok(Some(value).filter(|value| !value.is_empty()))
}

/// Each link's name, the domains of the mean that it suits, and how to join it to a distribution.
type LinkEntry<D> = (&'static str, &'static [Domain], fn() -> Linked<D>);

impl<D: Distribution> Linked<D> {
    /// A domain's default is the first link that lists that domain first.
    const LINKS: [LinkEntry<D>; 9] = {
        use Domain::{Positive, Real, Unit};
        [
            ("identity", &[Real, Positive, Unit], || Self::new(Identity)),
            ("log", &[Positive, Real, Unit], || Self::new(Log)),
            ("logit", &[Unit], || Self::new(Logit)),
            ("probit", &[Unit], || Self::new(Probit)),
            ("cloglog", &[Unit], || Self::new(Cloglog)),
            ("cauchit", &[Unit], || Self::new(Cauchit)),
            ("inverse", &[Positive, Real], || Self::new(Inverse)),
            ("sqrt", &[Positive, Real], || Self::new(Sqrt)),
            ("inverse-square", &[Positive, Real], || Self::new(InverseSquare)),
        ]
    };

    fn named(link: Option<&str>) -> Result<Arc<dyn Family>, FamilyError> {
        let suits = |entry: &LinkEntry<D>| entry.1.contains(&D::DOMAIN);
        let found = Self::LINKS.into_iter().find(|(name, domains, _)| match link {
            Some(link) => folded(link) == folded(name),
            None => domains[0] == D::DOMAIN,
        });
        let name = link.unwrap_or_default().to_owned();
        let known = Self::LINKS.into_iter().filter(suits).map(|entry| entry.0).collect();
        match found {
            Some(entry) if suits(&entry) => Ok(Arc::new(entry.2())),
            Some(_) => Err(FamilyError::UnsuitableLink { family: D::NAME, link: name, known }),
            None => Err(FamilyError::UnknownLink { name, known }),
        }
    }
}

fn multinomial(link: Option<&str>) -> Result<Arc<dyn Family>, FamilyError> {
    match link.filter(|link| folded(link) != "logit").map(str::to_owned) {
        Some(link) => {
            Err(FamilyError::UnsuitableLink { family: "multinomial", link, known: vec!["logit"] })
        }
        None => Ok(Arc::new(Multinomial::new(2)?)),
    }
}
