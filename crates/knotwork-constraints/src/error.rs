//! Why constraints could not be applied.

/// Why constraints could not be applied.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ConstraintError {
    /// No coefficients meet all of these constraints.
    #[error("{}", contradiction(names))]
    Contradictory {
        /// The rows of the constraint matrix that clash, counted from 0.
        rows: Vec<usize>,
        /// The constraints in words, such as `value(0.2) == 1`.
        names: Vec<String>,
    },
    /// A constraint cannot be put on this basis.
    #[error("the constraint {name} {problem}")]
    Invalid {
        /// The constraint in words.
        name: String,
        /// What is wrong with it.
        problem: String,
    },
    /// The numbers of rows and of right-hand sides differ.
    #[error("there are {rows} constraint rows but {right} right-hand sides")]
    Shape {
        /// The number of rows.
        rows: usize,
        /// The number of right-hand sides.
        right: usize,
    },
}

fn contradiction(names: &[String]) -> String {
    const MOST_LISTED: usize = 8;
    let Some((last, others)) = names.split_last().filter(|(_, others)| !others.is_empty()) else {
        return format!("no function of the basis can meet the constraint {}", names.concat());
    };
    let mut listed = others[..others.len().min(MOST_LISTED)].join(", ");
    if others.len() > MOST_LISTED {
        listed += &format!(", {} more", others.len() - MOST_LISTED);
    }
    format!("the constraints {listed} and {last} contradict each other; remove or change one")
}
