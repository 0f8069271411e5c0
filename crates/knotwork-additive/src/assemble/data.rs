//! A model's variables, and what the survey found of them.

use std::sync::Arc;

use knotwork_core::{Family, Field, Kind, ResponseKind, ResponseMoments};
use knotwork_family::Multinomial;
use knotwork_formula::Expr;
use knotwork_model::anatomy::{Domain, Frame, NamedFamily, Variable};

use crate::engine::{Engine, Numbers, Profile, Setting, Survey, Surveying, Task};
use crate::error::{InTerm, Result};
use crate::limits::{MAX_MAGNITUDE, MIN_MAGNITUDE};
use crate::spec::{ExpansionKind, MarginSpec, Spec};
use crate::{Gam, GamError, SmoothBasis};

/// How a term uses an expression.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Number,
    Factor,
    /// A factor if it holds text or booleans, and otherwise a number.
    Natural,
}

/// The rows of a fit, with their variables known.
pub(crate) struct Data<'a> {
    engine: &'a dyn Engine,
    pub setting: Setting,
    pub rows: usize,
    pub dropped: usize,
    /// For each variable that is not a factor.
    numbers: Vec<Option<Numbers>>,
    /// Each class's share of the weight, if the response is a factor.
    shares: Vec<f64>,
    points: Vec<(Vec<usize>, Vec<Vec<f64>>)>,
}

/// Collects the variables, and what the survey must find of them.
struct Registry<'a> {
    fields: &'a [Field],
    frame: Frame,
    survey: Surveying,
}

fn is_factor(expression: &Expr, role: Role, fields: &[Field]) -> Result<bool> {
    Ok(match (role, expression.kind(fields)?) {
        (Role::Number, Kind::Label) => {
            let advice = "holds text where numbers are needed; as a factor it can be a term of its own, \
                          a `by=` or a random effect";
            return Err(GamError::term(&format!("`{expression}`"), advice));
        }
        (Role::Factor, _) | (Role::Natural, Kind::Label | Kind::Boolean) => true,
        _ => false,
    })
}

fn check_magnitude(name: &str, largest: f64) -> Result<()> {
    let problem = if largest > MAX_MAGNITUDE {
        format!("has values past the limit of {MAX_MAGNITUDE:e}")
    } else if largest > 0.0 && largest < MIN_MAGNITUDE {
        format!("has only values smaller than the limit of {MIN_MAGNITUDE:e}")
    } else {
        return Ok(());
    };
    Err(GamError::term(name, format!("{problem}; rescale it")))
}

/// The last variable with an expression, so that a term's comes before the response's.
fn position(frame: &Frame, expression: &Expr, factor: Option<bool>) -> Option<usize> {
    frame.variables.iter().rposition(|variable| {
        variable.expression == *expression
            && factor.is_none_or(|factor| factor == variable.levels().is_some())
    })
}

impl Registry<'_> {
    fn add(&mut self, expression: &Expr, role: Role) -> Result<usize> {
        let factor = is_factor(expression, role, self.fields)?;
        let known = position(&self.frame, expression, Some(factor));
        if let Some(index) = known.filter(|&index| Some(index) != self.frame.response) {
            return Ok(index);
        }
        let domain = match factor {
            true => Domain::Levels(Vec::new()),
            false => Domain::Numbers { kind: expression.kind(self.fields)?, low: 0.0, high: 0.0 },
        };
        self.frame.variables.push(Variable { expression: expression.clone(), domain });
        Ok(self.frame.variables.len() - 1)
    }

    fn add_margin(&mut self, margin: &MarginSpec) -> Result<()> {
        let random = margin.basis() == Some(SmoothBasis::RandomEffect);
        let role = if random { Role::Natural } else { Role::Number };
        let inputs =
            margin.inputs.iter().map(|input| self.add(input, role)).collect::<Result<Vec<_>>>()?;
        match inputs[..] {
            [_, _, ..] if margin.basis() == Some(SmoothBasis::ThinPlate) => {
                self.survey.points.push(inputs)
            }
            _ => self.survey.distinct.extend(inputs),
        }
        Ok(())
    }

    fn add_all(&mut self, gam: &Gam, spec: &Spec) -> Result<()> {
        if let Some(response) = &spec.response {
            let role = match (gam.family.response_kind(), response.kind(self.fields)?) {
                (ResponseKind::Class, _) => Role::Factor,
                (ResponseKind::Proportion, Kind::Label) if spec.failures.is_none() => Role::Factor,
                (_, Kind::Label) => {
                    let advice = "holds text; for classes, use the binomial or multinomial family";
                    return Err(GamError::term(&format!("the response `{response}`"), advice));
                }
                _ => Role::Number,
            };
            self.frame.response = Some(self.add(response, role)?);
        }
        for factor in spec.parametric.iter().flatten() {
            let role = if matches!(factor.kind, ExpansionKind::Variable) {
                Role::Natural
            } else {
                Role::Number
            };
            for input in &factor.inputs {
                let index = self.add(input, role)?;
                if matches!(
                    factor.kind,
                    ExpansionKind::Splines { .. } | ExpansionKind::Piecewise { .. }
                ) {
                    self.survey.distinct.push(index);
                }
            }
        }
        for smooth in &spec.smooths {
            smooth.margins.iter().try_for_each(|margin| self.add_margin(margin))?;
            smooth.group.iter().try_for_each(|group| self.add(group, Role::Factor).map(drop))?;
            smooth.by.iter().try_for_each(|by| self.add(by, Role::Natural).map(drop))?;
        }
        self.frame.offsets =
            spec.offsets.iter().map(|o| self.add(o, Role::Number)).collect::<Result<_>>()?;
        self.frame.failures =
            spec.failures.as_ref().map(|f| self.add(f, Role::Number)).transpose()?;
        self.frame.weights = gam.weights.as_ref().map(|w| self.add(w, Role::Number)).transpose()?;

        for name in self.frame.variables.iter().flat_map(|variable| variable.expression.columns()) {
            if self.frame.fields.iter().all(|field| field.name != name) {
                let kind = Expr::column(name).kind(self.fields)?;
                self.frame.fields.push(Field { name: name.to_owned(), kind });
            }
        }
        Ok(())
    }
}

impl<'a> Data<'a> {
    /// Finds the variables of a model, and makes the first pass over them.
    pub fn survey(
        gam: &Gam,
        spec: &Spec,
        engine: &'a dyn Engine,
        fields: &[Field],
    ) -> Result<Self> {
        let mut registry =
            Registry { fields, frame: Frame::default(), survey: Surveying::default() };
        registry.add_all(gam, spec)?;
        let Registry { frame, survey: request, .. } = registry;
        let setting = Setting { frame: Arc::new(frame), family: NamedFamily(gam.family.clone()) };
        let Survey { rows, dropped, profiles, points } = setting.ask(engine, request.clone())?;
        if rows == 0 {
            let columns = setting.frame.fields.iter().map(|field| field.name.clone()).collect();
            return Err(GamError::NoRows { dropped, columns });
        }

        let points = request.points.into_iter().zip(points.into_iter().map(|p| p.coordinates));
        let mut data = Self {
            engine,
            setting,
            rows,
            dropped,
            numbers: Vec::new(),
            shares: Vec::new(),
            points: points.collect(),
        };
        profiles.into_iter().try_for_each(|profile| data.record(profile))?;
        data.settle_classes()?;
        Ok(data)
    }

    /// Takes in the profile of the next variable.
    fn record(&mut self, profile: Profile) -> Result<()> {
        let (frame, index) = (Arc::make_mut(&mut self.setting.frame), self.numbers.len());
        let variable = &mut frame.variables[index];
        let name = format!("`{}`", variable.expression);
        let is_relevelled = variable.expression.call().is_some_and(|call| call.name == "relevel");
        self.numbers.push(match (profile, &mut variable.domain) {
            (Profile::Numbers(mut numbers), Domain::Numbers { low, high, .. }) => {
                numbers.distinct = numbers.distinct.trimmed();
                (*low, *high) = numbers.range();
                check_magnitude(&name, low.abs().max(high.abs()))?;
                Some(numbers)
            }
            (Profile::Levels(found), Domain::Levels(levels)) => {
                if let Some(reference) = found.absent_reference().filter(|_| is_relevelled) {
                    return Err(GamError::term(
                        &name,
                        format!("has no rows of its reference level \"{reference}\""),
                    ));
                }
                let weights;
                (*levels, weights) = found.into_sorted();
                if frame.response == Some(index) {
                    let total: f64 = weights.iter().sum();
                    self.shares = weights.iter().map(|weight| weight / total).collect();
                }
                None
            }
            _ => {
                return Err(GamError::term(&name, "holds numbers in some rows and text in others"));
            }
        });
        Ok(())
    }

    fn settle_classes(&mut self) -> Result<()> {
        let Some(response) = self.frame().response.map(|index| &self.frame().variables[index])
        else {
            return Ok(());
        };
        let (name, Some(levels)) =
            (format!("the response `{}`", response.name()), response.levels())
        else {
            return Ok(());
        };
        match (self.family().response_kind(), levels) {
            (_, [only]) => {
                return Err(GamError::term(&name, format!("has only one class, \"{only}\"")));
            }
            (ResponseKind::Class, _) if self.family().predictors() + 1 != levels.len() => {
                self.setting.family =
                    NamedFamily(Arc::new(Multinomial::new(levels.len()).in_term(&name)?));
            }
            (ResponseKind::Proportion, [a, b, c, ..]) => {
                let count = levels.len();
                let problem = format!(
                    "has {count} classes (\"{a}\", \"{b}\", \"{c}\"); use the multinomial family"
                );
                return Err(GamError::term(&name, problem));
            }
            _ => {}
        }
        Ok(())
    }

    pub fn frame(&self) -> &Frame {
        &self.setting.frame
    }

    pub fn family(&self) -> &dyn Family {
        &*self.setting.family
    }

    pub fn ask<T: Task>(&self, task: T) -> Result<T::Reply> {
        self.setting.ask(self.engine, task)
    }

    fn index(&self, expression: &Expr, role: Role) -> usize {
        let factor = is_factor(expression, role, &self.frame().fields).ok();
        position(self.frame(), expression, factor)
            .expect("every expression of the spec is registered")
    }

    /// The variable of an expression that a basis reads as a number.
    pub fn number(&self, expression: &Expr) -> usize {
        self.index(expression, Role::Number)
    }

    /// The variable of an expression that is a factor whatever it holds.
    pub fn factor(&self, expression: &Expr) -> usize {
        self.index(expression, Role::Factor)
    }

    /// The variable of an expression that may be a number or a factor.
    pub fn variable(&self, expression: &Expr) -> usize {
        self.index(expression, Role::Natural)
    }

    pub fn levels(&self, variable: usize) -> Option<&[String]> {
        self.frame().variables[variable].levels()
    }

    /// What the survey found of a variable that is not a factor.
    pub fn numbers(&self, variable: usize) -> &Numbers {
        self.numbers[variable].as_ref().expect("the variable was registered as a number")
    }

    /// The distinct points of a thin plate margin, as a vector per input.
    pub fn points(&self, variables: &[usize]) -> &[Vec<f64>] {
        self.points.iter().find(|(own, _)| own == variables).map_or(&[], |(_, points)| points)
    }

    /// The response's mean and spread, or the shares of its classes.
    pub fn response_moments(&self) -> ResponseMoments {
        let frame = self.frame();
        let (mean, variance) = match frame.response.and_then(|index| self.numbers[index].as_ref()) {
            Some(numbers) => (numbers.centre(), numbers.variance()),
            None => (self.shares[1], self.shares[0] * self.shares[1]),
        };
        let mean =
            frame.failures.map_or(mean, |failures| mean / (mean + self.numbers(failures).mean));
        let variance = if frame.failures.is_some() { mean * (1.0 - mean) } else { variance };
        ResponseMoments { mean, variance, shares: self.shares.clone() }
    }
}
