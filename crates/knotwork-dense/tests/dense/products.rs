use knotwork_dense::{add_lower_outer_product, add_product, cross_product, outer_product, product};

use crate::{SHAPES, assert_close, random};

#[test]
fn products_equal_nalgebras() {
    for ((rows, inner), columns) in SHAPES.into_iter().flat_map(|shape| [(shape, 0), (shape, 5)]) {
        let (a, b) = (random(rows, inner), random(inner, columns));
        assert_close(&product(&a, &b), &(&a * &b));
        assert_close(&cross_product(&a.transpose(), &b), &(&a * &b));
        assert_close(&outer_product(&a, &b.transpose()), &(&a * &b));
    }
}

#[test]
fn sums_into_a_view_touch_nothing_else() {
    let (a, b, start) = (random(80, 60), random(81, 75), random(90, 90));
    for (rows, inner) in SHAPES {
        let (a, b) = (a.view((2, 1), (rows, inner)), b.view((1, 3), (rows, inner)));
        let transposed = b.transpose();
        let mut expected = start.clone() * 0.0;

        let mut out = start.clone();
        add_product(out.view_mut((4, 5), (rows, rows)), a, transposed.view((0, 0), (inner, rows)));
        expected.view_mut((4, 5), (rows, rows)).copy_from(&(a * &transposed));
        assert_close(&out, &(&start + &expected));

        let mut out = start.clone();
        add_lower_outer_product(out.view_mut((4, 5), (rows, rows)), a, b);
        expected.view_mut((4, 5), (rows, rows)).fill_upper_triangle(0.0, 1);
        assert_close(&out, &(&start + &expected));
    }
}
