//! The loops over a tile's rows. Each picks a version for the widths at hand once per tile; with
//! the widths known at compile time, the work on a row unrolls into vector instructions.

use std::array;

use knotwork_core::RowBlock;
use multiversion::multiversion;

use crate::layout::Group;
use crate::pairs::Pair;

/// The rows of two groups, and the first line of each row in their pair's storage.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub pair: &'a Pair,
    pub left: &'a RowBlock,
    pub right: &'a RowBlock,
    pub slots: &'a [u32],
}

#[inline(always)]
fn fixed<const WIDTH: usize>(block: &RowBlock) -> &[[f64; WIDTH]] {
    block.values().as_chunks().0
}

#[inline(always)]
fn add_scaled_fixed<const WIDTH: usize>(out: &mut [f64; WIDTH], scale: f64, values: [f64; WIDTH]) {
    let before = *out;
    *out = array::from_fn(|j| before[j] + scale * values[j]);
}

/// The same, in one instruction where the machine has one. Elsewhere `mul_add` is a slow call.
#[inline(always)]
fn add_line<const FUSED: bool, const WIDTH: usize>(
    out: &mut [f64; WIDTH],
    scale: f64,
    values: [f64; WIDTH],
) {
    if FUSED {
        *out = array::from_fn(|j| scale.mul_add(values[j], out[j]));
    } else {
        add_scaled_fixed(out, scale, values);
    }
}

#[inline(always)]
fn add_scaled(out: &mut [f64], scale: f64, values: &[f64]) {
    let (out_fours, out_rest) = out[..values.len()].as_chunks_mut::<4>();
    let (fours, rest) = values.as_chunks::<4>();
    out_fours.iter_mut().zip(fours).for_each(|(out, &v)| add_scaled_fixed(out, scale, v));
    out_rest.iter_mut().zip(rest).take(3).for_each(|(out, v)| *out += scale * v);
}

/// Four partial sums of a dot product.
#[inline(always)]
fn dot_lanes(a: &[f64], b: &[f64]) -> [f64; 4] {
    let ((a_fours, a_rest), (b_fours, b_rest)) =
        (a.as_chunks::<4>(), b[..a.len()].as_chunks::<4>());
    let mut lanes = [0.0; 4];
    for (a, b) in a_fours.iter().zip(b_fours) {
        lanes = array::from_fn(|j| lanes[j] + a[j] * b[j]);
    }
    let rest: f64 = a_rest.iter().zip(b_rest).take(3).map(|(a, b)| a * b).sum();
    [lanes[0] + rest, lanes[1], lanes[2], lanes[3]]
}

#[inline(always)]
fn total(lanes: [f64; 4]) -> f64 {
    (lanes[0] + lanes[2]) + (lanes[1] + lanes[3])
}

#[multiversion(targets("x86_64+avx2+fma"))]
pub(crate) fn add(out: &mut [f64], values: &[f64]) {
    out.iter_mut().zip(values).for_each(|(out, value)| *out += value);
}

#[multiversion(targets("x86_64+avx2+fma"))]
pub(crate) fn scale_and_add(a: &[u32], scale: u32, b: &[u32], out: &mut [u32]) {
    for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
        *out = a.wrapping_mul(scale).wrapping_add(*b);
    }
}

/// Σ w·v².
#[multiversion(targets("x86_64+avx2+fma"))]
pub(crate) fn weighted_squares(values: &[f64], weights: &[f64]) -> f64 {
    let ((fours, rest), (weight_fours, weight_rest)) =
        (values.as_chunks::<4>(), weights.as_chunks::<4>());
    let mut lanes = [0.0; 4];
    for (v, w) in fours.iter().zip(weight_fours) {
        lanes = array::from_fn(|j| lanes[j] + w[j] * v[j] * v[j]);
    }
    total(lanes) + rest.iter().zip(weight_rest).map(|(v, w)| w * v * v).sum::<f64>()
}

/// Copies a block's rows to the start of each `stride` values of `out`.
#[multiversion(targets("x86_64+avx2+fma"))]
pub(crate) fn copy_columns(block: &RowBlock, out: &mut [f64], stride: usize) {
    let rows = out.chunks_mut(stride);
    match block.width() {
        1 => rows.zip(block.values()).for_each(|(out, &value)| out[0] = value),
        width => {
            rows.zip(block.iter()).for_each(|(out, (_, row))| out[..width].copy_from_slice(row))
        }
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
pub(crate) fn scale_rows(block: &RowBlock, scales: &[f64], out: &mut [f64]) {
    for ((out, (_, row)), scale) in
        out.chunks_exact_mut(block.width()).zip(block.iter()).zip(scales)
    {
        let ((out_fours, out_rest), (fours, rest)) =
            (out.as_chunks_mut::<4>(), row.as_chunks::<4>());
        out_fours.iter_mut().zip(fours).for_each(|(out, v)| *out = v.map(|v| scale * v));
        out_rest.iter_mut().zip(rest).take(3).for_each(|(out, v)| *out = scale * v);
    }
}

/// Adds each row's dot product with the coefficients of its columns.
#[multiversion(targets("x86_64+avx2+fma"))]
pub(crate) fn add_dots(block: &RowBlock, group: &Group, coefficients: &[f64], out: &mut [f64]) {
    let rows = out.iter_mut().zip(block.starts().iter().map(|&start| start as usize));
    match (block.width(), group.is_contiguous()) {
        (1, true) => {
            rows.zip(block.values()).for_each(|((out, at), v)| *out += v * coefficients[at])
        }
        (4, true) => {
            for ((out, at), row) in rows.zip(fixed::<4>(block)) {
                let beta = &coefficients[at..at + 4];
                *out += total(array::from_fn(|j| row[j] * beta[j]));
            }
        }
        (_, true) => {
            for (out, (at, row)) in out.iter_mut().zip(block.iter()) {
                *out += total(dot_lanes(row, &coefficients[at..]));
            }
        }
        (_, false) => {
            for (out, (at, row)) in out.iter_mut().zip(block.iter()) {
                *out += row
                    .iter()
                    .zip(&group.offsets)
                    .map(|(v, j)| v * coefficients[at + j])
                    .sum::<f64>();
            }
        }
    }
}

/// Adds each row, times its scale, to its cell's line.
#[multiversion(targets("x86_64+avx2+fma"))]
pub(crate) fn add_scaled_rows(block: &RowBlock, cells: &[u32], scales: &[f64], lines: &mut [f64]) {
    let rows = cells.iter().map(|&cell| cell as usize).zip(scales);
    match block.width() {
        1 if lines.len() == 1 => lines[0] += total(dot_lanes(block.values(), scales)),
        1 => rows.zip(block.values()).for_each(|((cell, scale), v)| lines[cell] += scale * v),
        4 => {
            let lines = lines.as_chunks_mut::<4>().0;
            for ((cell, &scale), &row) in rows.zip(fixed::<4>(block)) {
                add_scaled_fixed(&mut lines[cell], scale, row);
            }
        }
        width => {
            for ((cell, &scale), (_, row)) in rows.zip(block.iter()) {
                add_scaled(&mut lines[cell * width..], scale, row);
            }
        }
    }
}

/// Adds w·a·bᵀ for each row's left values a and right values b.
#[multiversion(targets("x86_64+avx2+fma"))]
pub(crate) fn add_outer_products(rows: Rows<'_>, weights: &[f64], store: &mut [f64]) {
    const FUSED: bool =
        multiversion::target::target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
    match (rows.left.width(), rows.right.width(), rows.pair.is_contiguous()) {
        (4, 4, true) => add_outer_fixed::<FUSED, 4, 4>(rows, weights, store),
        (1, 4, true) => add_outer_fixed::<FUSED, 1, 4>(rows, weights, store),
        (4, 1, true) => add_outer_fixed::<FUSED, 4, 1>(rows, weights, store),
        (1, 1, true) => add_outer_fixed::<FUSED, 1, 1>(rows, weights, store),
        (_, 1, _) => add_outer_lines::<FUSED, 1>(rows, weights, store),
        (_, 2, _) => add_outer_lines::<FUSED, 2>(rows, weights, store),
        (_, 3, _) => add_outer_lines::<FUSED, 3>(rows, weights, store),
        (_, 4, _) => add_outer_lines::<FUSED, 4>(rows, weights, store),
        (_, 16, _) => add_outer_lines::<FUSED, 16>(rows, weights, store),
        (_, width, _) => {
            let values = rows.left.iter().zip(rows.right.iter());
            for ((((_, a), (_, b)), &slot), w) in values.zip(rows.slots).zip(weights) {
                for (a, line) in a.iter().zip(&rows.pair.lines) {
                    add_scaled(&mut store[(slot as usize + line) * width..], w * a, b);
                }
            }
        }
    }
}

#[inline(always)]
fn add_outer_fixed<const FUSED: bool, const LEFT: usize, const RIGHT: usize>(
    rows: Rows<'_>,
    weights: &[f64],
    store: &mut [f64],
) {
    let lines = store.as_chunks_mut::<RIGHT>().0;
    let values = fixed::<LEFT>(rows.left).iter().zip(fixed::<RIGHT>(rows.right));
    for (((&a, b), &slot), w) in values.zip(rows.slots).zip(weights) {
        let weighted = b.map(|b| w * b);
        for (line, a) in lines[slot as usize..slot as usize + LEFT].iter_mut().zip(a) {
            add_line::<FUSED, _>(line, a, weighted);
        }
    }
}

#[inline(always)]
fn add_outer_lines<const FUSED: bool, const RIGHT: usize>(
    rows: Rows<'_>,
    weights: &[f64],
    store: &mut [f64],
) {
    let lines = store.as_chunks_mut::<RIGHT>().0;
    let values = rows.left.iter().zip(fixed::<RIGHT>(rows.right));
    for ((((_, a), &b), &slot), w) in values.zip(rows.slots).zip(weights) {
        for (a, line) in a.iter().zip(&rows.pair.lines) {
            add_line::<FUSED, _>(&mut lines[slot as usize + line], w * a, b);
        }
    }
}

/// Adds the dot product of each row with the same row of `other`.
#[multiversion(targets("x86_64+avx2+fma"))]
pub(crate) fn add_row_dots(block: &RowBlock, other: &[f64], lanes: &mut [[f64; 4]]) {
    for (((_, row), other), lanes) in block.iter().zip(other.chunks_exact(block.width())).zip(lanes)
    {
        add_scaled_fixed(lanes, 1.0, dot_lanes(row, other));
    }
}

/// Adds aᵀMb for each row's left values a and right values b.
#[multiversion(targets("x86_64+avx2+fma"))]
pub(crate) fn add_bilinear(rows: Rows<'_>, store: &[f64], lanes: &mut [[f64; 4]]) {
    const FUSED: bool =
        multiversion::target::target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
    match (rows.left.width(), rows.right.width(), rows.pair.is_contiguous()) {
        (4, 4, true) => add_bilinear_fixed::<FUSED, 4>(rows, store, lanes),
        (1, 4, true) => add_bilinear_fixed::<FUSED, 1>(rows, store, lanes),
        (_, 1, true) => {
            let values = rows.left.iter().zip(rows.right.values());
            for ((((_, a), &b), &slot), lanes) in values.zip(rows.slots).zip(lanes) {
                add_scaled_fixed(lanes, b, dot_lanes(a, &store[slot as usize..]));
            }
        }
        (_, 1, _) => add_bilinear_lines::<FUSED, 1>(rows, store, lanes),
        (_, 2, _) => add_bilinear_lines::<FUSED, 2>(rows, store, lanes),
        (_, 3, _) => add_bilinear_lines::<FUSED, 3>(rows, store, lanes),
        (_, 4, _) => add_bilinear_lines::<FUSED, 4>(rows, store, lanes),
        (_, 16, _) => add_bilinear_lines::<FUSED, 16>(rows, store, lanes),
        (_, width, _) => {
            let values = rows.left.iter().zip(rows.right.iter());
            for ((((_, a), (_, b)), &slot), lanes) in values.zip(rows.slots).zip(lanes) {
                for (&a, line) in a.iter().zip(&rows.pair.lines) {
                    add_scaled_fixed(
                        lanes,
                        a,
                        dot_lanes(b, &store[(slot as usize + line) * width..]),
                    );
                }
            }
        }
    }
}

#[inline(always)]
fn add_bilinear_fixed<const FUSED: bool, const LEFT: usize>(
    rows: Rows<'_>,
    store: &[f64],
    lanes: &mut [[f64; 4]],
) {
    let lines = store.as_chunks::<4>().0;
    let values = fixed::<LEFT>(rows.left).iter().zip(fixed::<4>(rows.right));
    for (((a, b), &slot), lanes) in values.zip(rows.slots).zip(lanes) {
        let lines = &lines[slot as usize..slot as usize + LEFT];
        let mut combined = lines[0].map(|m| a[0] * m);
        (1..LEFT).for_each(|i| add_line::<FUSED, _>(&mut combined, a[i], lines[i]));
        add_scaled_fixed(lanes, 1.0, array::from_fn(|j| combined[j] * b[j]));
    }
}

#[inline(always)]
fn add_bilinear_lines<const FUSED: bool, const RIGHT: usize>(
    rows: Rows<'_>,
    store: &[f64],
    lanes: &mut [[f64; 4]],
) {
    let lines = store.as_chunks::<RIGHT>().0;
    let values = rows.left.iter().zip(fixed::<RIGHT>(rows.right));
    for ((((_, a), b), &slot), lanes) in values.zip(rows.slots).zip(lanes) {
        let mut combined = [0.0; RIGHT];
        for (&a, line) in a.iter().zip(&rows.pair.lines) {
            add_line::<FUSED, _>(&mut combined, a, lines[slot as usize + line]);
        }
        add_scaled_fixed(lanes, 1.0, dot_lanes(&combined, b));
    }
}
