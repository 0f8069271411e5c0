//! A fit's options by name.

use knotwork_additive::{Gam, Method};

use crate::Error;

/// A fit's options as text, the way that a command line or a settings file gives them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FitOptions {
    /// The family, as [`by_name`](knotwork_family::by_name) reads it; `gaussian` if unset.
    pub family: Option<String>,
    /// The link; the family's default if unset.
    pub link: Option<String>,
    /// The column of prior weights.
    pub weights: Option<String>,
    /// The criterion for smoothness: `reml` if unset, `ml` or `gcv`.
    pub method: Option<String>,
    /// Whether to penalize each smooth's null space too, so that a term can vanish.
    pub select: bool,
}

impl FitOptions {
    /// The model with a formula and these options.
    pub fn gam(&self, formula: &str) -> Result<Gam, Error> {
        let family = self.family.as_deref().unwrap_or("gaussian");
        let gam = Gam::formula(formula)?
            .shared_family(knotwork_family::by_name(family, self.link.as_deref())?)
            .method(self.method.as_deref().map_or(Ok(Method::Reml), method_by_name)?)
            .select(self.select);
        Ok(match &self.weights {
            Some(column) => gam.weights(column),
            None => gam,
        })
    }
}

fn method_by_name(name: &str) -> Result<Method, Error> {
    match name.to_ascii_lowercase().as_str() {
        "reml" => Ok(Method::Reml),
        "ml" => Ok(Method::Ml),
        "gcv" | "gcv.cp" | "ubre" => Ok(Method::Gcv),
        _ => Err(Error::UnknownMethod(name.to_owned())),
    }
}
