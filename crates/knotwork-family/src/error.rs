//! Why a family cannot be made.

use knotwork_core::near_miss;

use crate::Multinomial;

/// Why a family cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FamilyError {
    /// No family has the name.
    #[error("there is no family `{name}`; {}", advice(name, known))]
    UnknownFamily {
        /// The name that was asked for.
        name: String,
        /// The families that there are.
        known: Vec<&'static str>,
    },
    /// The link makes no sense for the family.
    #[error("the {family} family has no link `{link}`; its links are {}", known.join(", "))]
    UnsuitableLink {
        /// The family.
        family: &'static str,
        /// The link that was asked for.
        link: String,
        /// The links that suit the family.
        known: Vec<&'static str>,
    },
    /// No link has the name.
    #[error("there is no link `{name}`; {}", advice(name, known))]
    UnknownLink {
        /// The name that was asked for.
        name: String,
        /// The links that suit the family.
        known: Vec<&'static str>,
    },
    /// The family's text names one link and the option another.
    #[error("two links are given, `{0}` and `{1}`; keep one")]
    TwoLinks(String, String),
    /// The family's parentheses hold something other than a link.
    #[error("a family takes only a link, not `{0}`; its own parameters are always estimated")]
    Argument(String),
    /// There are too few classes, or too many.
    #[error(
        "a multinomial response needs from 2 classes to the limit of {limit}, but this has {0}",
        limit = Multinomial::MAX_CLASSES
    )]
    Classes(usize),
}

fn advice(name: &str, known: &[&str]) -> String {
    match near_miss(name, known) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("choose from {}", known.join(", ")),
    }
}
