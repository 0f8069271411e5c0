//! Undoing the centring and scaling of numeric terms, so that coefficients are R's.

use knotwork_basis::Powers;
use knotwork_model::anatomy::{Map, MarginBasis};
use nalgebra::{DMatrix, DVector};

use super::Assembly;

/// The change from standardized dense columns Z to plain ones: X = Z·`columns`, and so the plain
/// coefficients are `coefficients` times the standardized ones. Both are upper triangular.
pub(crate) struct Change {
    pub columns: DMatrix<f64>,
    pub coefficients: DMatrix<f64>,
}

/// The coefficients of (constant + slope·t)ʲ in powers of t, a column for each j up to `degree`.
fn binomial_expansions(constant: f64, slope: f64, degree: usize) -> DMatrix<f64> {
    let mut table = DMatrix::identity(degree + 1, degree + 1);
    for j in 1..=degree {
        for i in 0..=j {
            table[(i, j)] = constant * table[(i, j - 1)]
                + if i > 0 { slope * table[(i - 1, j - 1)] } else { 0.0 };
        }
    }
    table
}

fn standardized(basis: &MarginBasis) -> Option<&Powers> {
    match basis {
        MarginBasis::Powers(powers) if powers.centre() != 0.0 || powers.scale() != 1.0 => {
            Some(powers)
        }
        _ => None,
    }
}

impl Assembly {
    /// Whether each standardized term still has all its powers up to some degree. If a lower one was
    /// dropped, the rest do not span the plain powers that they are named for.
    pub fn can_unstandardize(&self) -> bool {
        self.terms.iter().flat_map(|built| &built.term.parts).all(|part| {
            let margin = self.blocks[part.block].margins.first();
            margin.and_then(|margin| standardized(&margin.basis)).is_none()
                || !matches!(&part.map, Map::Columns(kept) if part.map.columns() > kept.len())
        })
    }

    /// Makes every term plain, and returns the change if there was one.
    pub fn unstandardize(&mut self) -> Option<Change> {
        let (intercept, size) = (self.intercept()?, self.sizes().0);
        let mut change = None;
        for part in self.terms.iter_mut().flat_map(|built| &mut built.term.parts) {
            let Some(margin) = self.blocks[part.block].margins.first_mut() else { continue };
            let Some(powers) = standardized(&margin.basis) else { continue };
            let (centre, scale, degree) =
                (powers.centre(), powers.scale(), part.map.coefficients());
            let plain = binomial_expansions(centre, scale, degree);
            let back = binomial_expansions(-centre / scale, 1.0 / scale, degree);

            let identity = || DMatrix::identity(size, size);
            let change = change
                .get_or_insert_with(|| Change { columns: identity(), coefficients: identity() });
            let indices: Vec<usize> = [intercept].into_iter().chain(part.coefficients()).collect();
            for (j, &column) in indices.iter().enumerate() {
                for (i, &row) in indices.iter().enumerate() {
                    change.columns[(row, column)] = plain[(i, j)];
                    change.coefficients[(row, column)] = back[(i, j)];
                }
            }
            let means = DVector::from_column_slice(&part.means).insert_row(0, 1.0);
            part.means = plain.tr_mul(&means).remove_row(0).data.into();
            margin.basis = MarginBasis::Powers(Powers::new(powers.degrees()));
        }
        change
    }
}
