//! A family that is saved as its name.

use std::ops::Deref;
use std::sync::Arc;

use knotwork_core::{Family, ResponseKind};
use knotwork_family::{FamilyError, Multinomial};
use serde::{Deserialize, Serialize};

/// A family that serializes as its name, its link and its number of linear predictors.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Name", try_from = "Name")]
pub struct NamedFamily(pub Arc<dyn Family>);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Name {
    name: String,
    link: String,
    predictors: usize,
}

impl NamedFamily {
    /// Whether the name is enough to get the family back, as it is not for a user's own.
    pub(crate) fn is_registered(&self) -> bool {
        let again = Self::try_from(Name::from(self.clone()));
        again.is_ok_and(|again| format!("{again:?}") == format!("{self:?}"))
    }
}

impl Deref for NamedFamily {
    type Target = dyn Family;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl From<NamedFamily> for Name {
    fn from(family: NamedFamily) -> Self {
        let (name, link) = (family.name().to_owned(), family.link().name().to_owned());
        Self { name, link, predictors: family.predictors() }
    }
}

impl TryFrom<Name> for NamedFamily {
    type Error = FamilyError;

    fn try_from(Name { name, link, predictors }: Name) -> Result<Self, FamilyError> {
        let family = knotwork_family::by_name(&name, Some(&link))?;
        Ok(Self(match family.response_kind() {
            ResponseKind::Class => Arc::new(Multinomial::new(predictors.saturating_add(1))?),
            _ => family,
        }))
    }
}
