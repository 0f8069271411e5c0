//! Quadratic pieces on two knots have 9 dimensions. Continuity is two constraints, and leaves 7.

use knotwork::basis::Side;
use knotwork::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let knots = [1.0, 2.0];
    let pieces = PiecewisePolynomial::new(0.0..=3.0, knots, 2)?;
    let constraints = Constraints::on(&pieces).continuous(0);

    // A row is the jump at a knot, in terms of the pieces' coefficients. It must be zero.
    let (rows, _) = constraints.matrix();
    println!("Cβ = 0, where C is{rows:.2}");

    // The null space of C gives the combinations of pieces that join up.
    let joined = constraints.apply()?;
    println!("{} dimensions leave {}.", pieces.dimension(), joined.dimension());
    assert_eq!((pieces.dimension(), rows.nrows(), joined.dimension()), (9, 2, 7));

    // Any coefficients now give a continuous curve, which may still have kinks.
    let curve = joined.curve(&[3.0, -1.0, 4.0, 1.0, -5.0, 9.0, 2.0]);
    for knot in knots {
        let jump = |order| {
            curve.derivative(knot, order, Side::Right) - curve.derivative(knot, order, Side::Left)
        };
        println!("At {knot} the value jumps by {:.2} and the slope by {:.2}.", jump(0), jump(1));
        assert!(jump(0).abs() < 1e-12 && jump(1).abs() > 0.1);
    }
    Ok(())
}
