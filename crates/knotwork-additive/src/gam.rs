//! A model that is yet to be fitted.

use std::fmt;
use std::sync::Arc;

use knotwork_basis::PenalizedBasis;
use knotwork_core::{Basis, Family, Field, Source, Wanted};
use knotwork_family::Gaussian;
use knotwork_formula::{Expr, Formula};
use knotwork_model::Model;
use knotwork_model::anatomy::Method;

use crate::engine::{self, Engine, Observer, Progress};
use crate::error::Result;
use crate::spec::{Custom, Spec};
use crate::{DesignBasis, GamError, TypedTerm};

/// An additive model's formula, family and options. It is Gaussian, by REML, until told otherwise.
#[derive(Clone)]
pub struct Gam {
    pub(crate) formula: String,
    /// The formula's tree, unless typed terms have been added since it was parsed.
    pub(crate) parsed: Option<Formula>,
    pub(crate) family: Arc<dyn Family>,
    pub(crate) weights: Option<Expr>,
    pub(crate) method: Method,
    pub(crate) select: bool,
    pub(crate) customs: Vec<Custom>,
    pub(crate) left_out: Vec<String>,
    observer: Option<Arc<Observer>>,
}

impl fmt::Debug for Gam {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut gam = f.debug_struct("Gam");
        gam.field("formula", &self.formula).field("family", &self.family).finish_non_exhaustive()
    }
}

impl Gam {
    fn of_text(formula: String) -> Self {
        Self {
            formula,
            parsed: None,
            family: Arc::new(Gaussian::identity()),
            weights: None,
            method: Method::Reml,
            select: false,
            customs: Vec::new(),
            left_out: Vec::new(),
            observer: None,
        }
    }

    /// A model from a formula in R's syntax.
    pub fn formula(text: &str) -> Result<Self> {
        Ok(Self { parsed: Some(Formula::parse(text)?), ..Self::of_text(text.to_owned()) })
    }

    /// A model of a response with only an intercept, to which [`term`](Self::term) adds.
    pub fn new(response: impl Into<Expr>) -> Self {
        Self::of_text(format!("{} ~ 1", response.into()))
    }

    /// The formula and options of a fitted model.
    pub fn like(model: &Model) -> Result<Self> {
        let record = model.record();
        let weights =
            record.frame.weights.map(|index| record.frame.variables[index].expression.clone());
        let (method, select) = (record.smoothing.method, record.smoothing.select);
        let family = record.family.0.clone();
        Ok(Self { family, weights, method, select, ..Self::formula(&record.formula)? })
    }

    /// Adds a term.
    pub fn term(mut self, term: impl Into<TypedTerm>) -> Self {
        let TypedTerm { text, customs } = term.into();
        self.formula = match self.formula.strip_suffix("~ 1") {
            Some(response) => format!("{response}~ {text}"),
            None => format!("{} + {text}", self.formula),
        };
        self.customs.extend(customs);
        Self { parsed: None, ..self }
    }

    /// Leaves out the term with a label. The label of one `by` level stands for them all. It serves
    /// `drop1`: the fitted model's formula still names the term.
    #[doc(hidden)]
    pub fn without(mut self, label: &str) -> Self {
        self.left_out.push(label.to_owned());
        self
    }

    /// Lets the formula call a basis of your own by name, as in `y ~ wave(x)`.
    pub fn define(mut self, name: &str, basis: impl Basis + 'static) -> Self {
        self.customs.push(Custom::unpenalized(name, basis));
        self
    }

    /// Lets smooths use a penalized basis of your own by name, as in `s(x, bs="wave")`.
    pub fn define_smooth<B: Basis + 'static>(
        mut self,
        name: &str,
        basis: PenalizedBasis<B>,
    ) -> Self {
        self.customs.push(Custom::penalized(name, basis));
        self
    }

    /// Sets the family and link.
    pub fn family(self, family: impl Family + 'static) -> Self {
        self.shared_family(Arc::new(family))
    }

    /// Sets a family that is already shared, such as one found by name.
    pub fn shared_family(self, family: Arc<dyn Family>) -> Self {
        Self { family, ..self }
    }

    /// Names the column of prior weights. A row of weight zero counts for nothing.
    pub fn weights(self, column: &str) -> Self {
        Self { weights: Some(Expr::column(column)), ..self }
    }

    /// Sets the criterion for smoothness.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Whether to penalize each smooth's null space too, so that a term can vanish.
    pub fn select(self, select: bool) -> Self {
        Self { select, ..self }
    }

    /// Sets a function that [`fit`](Self::fit) calls, on its own thread, as it goes over the rows.
    /// If it returns false, the fit ends with [`GamError::Stopped`].
    pub fn on_progress(self, observer: impl Fn(Progress) -> bool + Send + Sync + 'static) -> Self {
        Self { observer: Some(Arc::new(observer)), ..self }
    }

    /// Checks the formula against a file's column names, and lists the columns to read.
    pub fn wanted(&self, names: &[String]) -> Result<Vec<Wanted>> {
        Ok(Spec::new(self, names)?.wanted(self))
    }

    /// Fits the model to a table, or to any other source of rows.
    pub fn fit(&self, source: &dyn Source) -> Result<Model> {
        engine::in_process(source, self.observer.as_deref(), |engine| self.fit_with(engine))
    }

    /// Fits the model to rows that an engine holds, wherever they are.
    pub fn fit_with(&self, engine: &dyn Engine) -> Result<Model> {
        let fields = engine.fields();
        crate::fit::fit(self, &self.spec(&fields)?, engine, &fields).map_err(|e| self.locate(e))
    }

    /// Places the knots and finds the levels of the terms, with no fit. It needs no response.
    pub fn basis(&self, source: &dyn Source) -> Result<DesignBasis> {
        let fields = source.fields();
        let spec = self.spec(&fields)?;
        let build = |engine: &dyn Engine| DesignBasis::new(self, &spec, engine, &fields);
        engine::in_process(source, self.observer.as_deref(), build).map_err(|e| self.locate(e))
    }

    fn spec(&self, fields: &[Field]) -> Result<Spec> {
        Spec::new(self, &fields.iter().map(|field| field.name.clone()).collect::<Vec<_>>())
    }

    /// Lets an error in the formula show its place.
    pub(crate) fn locate(&self, error: GamError) -> GamError {
        match error {
            GamError::Formula(error) => error.in_text(&self.formula).into(),
            other => other,
        }
    }
}
